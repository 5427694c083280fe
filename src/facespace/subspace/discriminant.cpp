#include "facespace/subspace/discriminant.hpp"

#include <cmath>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/linalg/cholesky.hpp"
#include "facespace/linalg/eigensolver.hpp"
#include "facespace/linalg/moments.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/transpose.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace {
namespace {

/// Keeps a singular scatter factorable when no shrinkage is asked for.
constexpr double kLeastShrinkage = 1e-10;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

struct Ridge {
  double value = 0;
  bool within_class_variation = true;
};

/// What is added to the diagonal of the within-class scatter, given its trace and the total scatter's.
Ridge choose_ridge(double within, double total, double count, std::size_t dimensions, std::optional<double> shrinkage) {
  if (total - within <= 1e-13 * total) {
    throw DataError("all classes have the same mean, so nothing tells them apart; check the labels");
  }
  const double span = std::min(count - 1, static_cast<double>(dimensions));
  if (within <= 1e-13 * total) return {total / span, false};
  const double share = std::max(shrinkage.value_or(kUsualShrinkage), kLeastShrinkage);
  return {std::max(share / (1 - share) * within / span, 1e-14 * total), true};
}

/// Scales row c by the square root of class c's weight in the between-class scatter.
void weigh_classes(MatrixView<double> rows, std::span<const double> counts, ClassWeights weights) {
  const double equal = sum_of(counts) / static_cast<double>(counts.size());
  for (std::size_t c = 0; c < counts.size(); ++c) {
    scale(rows.row(c), std::sqrt(weights == ClassWeights::size ? counts[c] : equal));
  }
}

Eigenpairs leading_ratios(ConstView<double> between, std::size_t classes, const LdaOptions& options) {
  return leading_eigenpairs(between, {.count = std::min(options.components.value_or(classes), classes - 1)});
}

/// The mix of `rows` that each eigenvector gives, times sqrt(count / eigenvalue).
Matrix<double> mix(Eigenpairs& pairs, ConstView<double> rows, double count) {
  for (std::size_t i = 0; i < pairs.values.size(); ++i) {
    scale(pairs.vectors.row(i), std::sqrt(count / pairs.values[i]));
  }
  return product(pairs.vectors, rows);
}

/// Subtracts from each entry the mean of its row's entries in the same class.
void centre_within_classes(MatrixView<double> rows, std::span<const std::uint32_t> classes,
                           std::span<const double> counts) {
  std::vector<double> means(counts.size());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const std::span<double> row = rows.row(i);
    std::ranges::fill(means, 0);
    for (std::size_t j = 0; j < row.size(); ++j) means[classes[j]] += row[j];
    for (std::size_t c = 0; c < means.size(); ++c) means[c] /= counts[c];
    for (std::size_t j = 0; j < row.size(); ++j) row[j] -= means[classes[j]];
  }
}

void add_to_diagonal(MatrixView<double> square, double value) {
  for (std::size_t i = 0; i < square.rows(); ++i) square(i, i) += value;
}

}  // namespace

double between_scatter(ConstView<double> offsets, std::span<const double> counts) {
  double sum = 0;
  for (std::size_t c = 0; c < counts.size(); ++c) sum += counts[c] * dot(offsets.row(c), offsets.row(c));
  return sum;
}

void add_by_class(SamplesView samples, std::span<const std::uint32_t> classes, MatrixView<double> sums) {
  for (std::size_t begin = 0, end = 0; begin < classes.size(); begin = end) {
    while (end < classes.size() && classes[end] == classes[begin]) ++end;
    add_rows(samples.middle_rows(begin, end - begin), sums.row(classes[begin]));
  }
}

Matrix<double> means_of(Matrix<double> sums, std::span<const double> counts) {
  for (std::size_t c = 0; c < counts.size(); ++c) scale(sums.row(c), 1 / counts[c]);
  return sums;
}

Matrix<double> less_mean(Matrix<double> rows, std::span<const double> mean) {
  for (std::size_t i = 0; i < rows.rows(); ++i) add_scaled(mean, -1, rows.row(i));
  return rows;
}

Matrix<double> class_means(const RowSource& samples, std::span<const std::uint32_t> classes,
                           std::span<const double> counts) {
  Matrix<double> sums(counts.size(), samples.cols());
  samples.for_each(
      [&](std::size_t first, SamplesView batch) { add_by_class(batch, classes.subspan(first, batch.rows()), sums); });
  return means_of(std::move(sums), counts);
}

Discriminant discriminant_from_solver(const WithinSolver& solve, double within, ConstView<double> offsets,
                                      std::span<const double> counts, const LdaOptions& options) {
  if (options.textbook)
    throw OptionError("textbook needs the whole scatter matrix, which is not at hand; leave it out");
  const double count = sum_of(counts);
  const Ridge ridge =
      choose_ridge(within, within + between_scatter(offsets, counts), count, offsets.cols(), options.shrinkage);
  auto weighted = Matrix<double>::copy_of(offsets);
  weigh_classes(weighted, counts, options.weights);
  const Matrix<double> solved = solve(weighted, ridge.value);
  Matrix<double> between = product(solved, transposed(weighted));
  mirror_lower(between.view());
  Eigenpairs pairs = leading_ratios(between, counts.size(), options);
  Matrix<double> axes = mix(pairs, solved, count);
  return {std::move(axes), std::move(pairs.values), ridge.within_class_variation};
}

Discriminant discriminant_from_scatter(Matrix<double> within, ConstView<double> offsets, std::span<const double> counts,
                                       const LdaOptions& options) {
  const double count = sum_of(counts);
  const double total = trace(within) + between_scatter(offsets, counts);
  const Ridge ridge = choose_ridge(trace(within), total, count, within.rows(), options.shrinkage);
  add_to_diagonal(within, ridge.value);
  const Cholesky factor(std::move(within));

  auto whitened = Matrix<double>::copy_of(offsets);
  weigh_classes(whitened, counts, options.weights);
  factor.whiten(whitened);
  const bool few_classes = whitened.rows() < whitened.cols();
  Eigenpairs pairs =
      leading_ratios(few_classes ? product(whitened, transposed(whitened)) : product(transposed(whitened), whitened),
                     counts.size(), options);
  if (!few_classes) scale(pairs.vectors.values(), std::sqrt(count));
  Matrix<double> axes = few_classes ? mix(pairs, whitened, count) : std::move(pairs.vectors);
  factor.finish_solving(axes);
  return {std::move(axes), std::move(pairs.values), ridge.within_class_variation};
}

// With X the centred samples, P the matrix that centres within classes and B the one that gives the weighted
// class means, Woodbury's identity turns B X (Xᵀ P X + r I)⁻¹ into Z X, where Z = (B - B G P (P G P + r I)⁻¹)
// / r.
Discriminant discriminant_from_gram(ConstView<double> gram, std::size_t dimensions,
                                    std::span<const std::uint32_t> classes, std::span<const double> counts,
                                    const LdaOptions& options) {
  const std::size_t n = gram.rows();
  Matrix<double> bg = class_means(gram, classes, counts);
  auto within = Matrix<double>::copy_of(gram);
  for (std::size_t i = 0; i < n; ++i) add_scaled(bg.row(classes[i]), -1, within.row(i));
  centre_within_classes(within, classes, counts);
  const Ridge ridge = choose_ridge(trace(within), trace(gram), static_cast<double>(n), dimensions, options.shrinkage);
  add_to_diagonal(within, ridge.value);
  const Cholesky factor(std::move(within));

  Matrix<double> z(counts.size(), n);
  for (std::size_t i = 0; i < n; ++i) z(classes[i], i) = 1 / counts[classes[i]];
  weigh_classes(z, counts, options.weights);
  weigh_classes(bg, counts, options.weights);
  auto solved = Matrix<double>::copy_of(bg.view());
  centre_within_classes(solved, classes, counts);
  factor.whiten(solved);
  factor.finish_solving(solved);
  centre_within_classes(solved, classes, counts);  // Exact already, but a small ridge magnifies the rounding.
  add_scaled(solved.values(), -1, z.values());
  scale(z.values(), 1 / ridge.value);

  Matrix<double> between = product(z, transposed(bg));
  mirror_lower(between.view());
  Eigenpairs pairs = leading_ratios(between, counts.size(), options);
  Matrix<double> axes = mix(pairs, z, static_cast<double>(n));
  return {std::move(axes), std::move(pairs.values), ridge.within_class_variation};
}

}  // namespace facespace
