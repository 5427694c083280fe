#include "facespace/subspace/factors.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/feature_scales.hpp"

namespace facespace {
namespace {

double total_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The eigenpairs of Fᵀ F, by way of F Fᵀ if that is smaller.
Eigenpairs pairs_of_root(ConstView<double> root, const EigenRequest& request) {
  if (root.rows() == 0) return {{}, Matrix<double>(0, root.cols())};
  if (root.rows() >= root.cols()) return leading_eigenpairs(product(transposed(root), root), request);
  Eigenpairs pairs = leading_eigenpairs(product(root, transposed(root)), request);
  pairs.vectors = product(pairs.vectors, root);
  for (std::size_t i = 0; i < pairs.values.size(); ++i) normalize(pairs.vectors.row(i));
  return pairs;
}

/// The fewest eigenpairs of Fᵀ F that hold `share` of its trace plus `dropped`, which grows by the rest.
Eigenpairs truncated_pairs(ConstView<double> root, double share, double& dropped) {
  if (share == 1) return pairs_of_root(root, {});
  const double present = between_scatter(root, std::vector<double>(root.rows(), 1));
  Eigenpairs pairs = pairs_of_root(root, {.sum = share * (present + dropped)});
  dropped += std::max(0.0, present - total_of(pairs.values));
  return pairs;
}

/// rows x S⁻¹, where S has the given eigenpairs plus `ridge`, and the eigenvalue `rest` plus `ridge`
/// elsewhere.
Matrix<double> solve_by_pairs(const Eigenpairs& pairs, double rest, ConstView<double> rows, double ridge) {
  auto result = Matrix<double>::copy_of(rows);
  Matrix<double> inside = product(rows, transposed(pairs.vectors));
  multiply<double>(inside, pairs.vectors, result, Update::subtract);
  // Once more, since a small ridge magnifies what rounding has left.
  multiply<double>(product(result, transposed(pairs.vectors)), pairs.vectors, result, Update::subtract);
  scale(result.values(), 1 / (rest + ridge));
  for (std::size_t i = 0; i < inside.rows(); ++i) {
    for (std::size_t k = 0; k < inside.cols(); ++k) inside(i, k) /= pairs.values[k] + ridge;
  }
  multiply<double>(inside, pairs.vectors, result, Update::add);
  return result;
}

/// The same S without the ridge, as a matrix.
Matrix<double> matrix_of_pairs(const Eigenpairs& pairs, double rest) {
  auto scaled = Matrix<double>::copy_of(pairs.vectors.view());
  for (std::size_t k = 0; k < scaled.rows(); ++k) scale(scaled.row(k), pairs.values[k] - rest);
  Matrix<double> matrix = product(transposed(scaled), pairs.vectors);
  for (std::size_t j = 0; j < matrix.rows(); ++j) matrix(j, j) += rest;
  return matrix;
}

}  // namespace

Matrix<double> root_of(const Eigenpairs& pairs) {
  return between_root(Matrix<double>::copy_of(pairs.vectors.view()), pairs.values);
}

Matrix<double> between_root(Matrix<double> offsets, std::span<const double> sizes) {
  for (std::size_t c = 0; c < sizes.size(); ++c) scale(offsets.row(c), std::sqrt(sizes[c]));
  return offsets;
}

Factors Factors::of(ScatterRoots roots, std::span<const double> sizes, double share) {
  Factors factors{.mean = std::vector<double>(roots.means.cols()), .dropped = roots.dropped};
  const double count = total_of(sizes);
  for (std::size_t c = 0; c < sizes.size(); ++c) add_scaled(roots.means.row(c), sizes[c] / count, factors.mean);
  const Matrix<double> offsets = less_mean(std::move(roots.means), factors.mean);
  factors.within = truncated_pairs(*roots.within.as<double>(), share, factors.dropped.within);
  // A weak direction between classes may be all that parts two of them, so it goes only where that saves
  // much.
  const double between_share = sizes.size() <= factors.within.values.size() ? 1 : share;
  factors.between_axes = truncated_pairs(between_root(Matrix<double>::copy_of(offsets.view()), sizes), between_share,
                                         factors.dropped.between)
                             .vectors;
  factors.coordinates = product(offsets, transposed(factors.between_axes));
  return factors;
}

ScatterRoots Factors::roots() const {
  Matrix<double> means = offsets();
  for (std::size_t c = 0; c < means.rows(); ++c) add_scaled(mean, 1, means.row(c));
  return {root_of(within), std::move(means), dropped};
}

Matrix<double> Factors::offsets() const { return product(coordinates, between_axes); }

Loss Factors::traces(std::span<const double> sizes) const {
  return {total_of(within.values) + dropped.within, between_scatter(coordinates, sizes) + dropped.between};
}

Eigenpairs Factors::principal_pairs(std::span<const double> sizes, const EigenRequest& request) const {
  const Matrix<double> inside = root_of(within);
  const Matrix<double> between = between_root(offsets(), sizes);
  return pairs_of_root(*stack_rows(std::array<SamplesView, 2>{inside, between}).as<double>(), request);
}

std::vector<double> Factors::scales(std::span<const double> sizes) const {
  const Matrix<double> between = offsets();
  std::vector<double> scatters(mean.size(), dropped.within / static_cast<double>(mean.size()));
  for (std::size_t k = 0; k < within.values.size(); ++k) add_squares(within.vectors.row(k), within.values[k], scatters);
  for (std::size_t c = 0; c < sizes.size(); ++c) add_squares(between.row(c), sizes[c], scatters);
  // The axes spread their rounding over the constant features too.
  const double noise = 1e-24 * total_of(scatters);
  std::ranges::replace_if(scatters, [&](double scatter) { return scatter < noise; }, 0.0);
  return feature_scales(scatters, mean, between, sizes);
}

Factors Factors::scaled(std::span<const double> scales, std::span<const double> sizes) const {
  const ScatterRoots plain = roots();
  const double growth = dot(scales, scales) / static_cast<double>(scales.size());
  return of({rescaled(plain.within, scales), rescaled(plain.means, scales), {growth * dropped.within}}, sizes, 1);
}

Discriminant Factors::discriminant(std::span<const double> sizes, const LdaOptions& options) const {
  // What was dropped is spread evenly over the directions that it can have lain in, as in probabilistic PCA.
  const double span = std::min(total_of(sizes) - 1, static_cast<double>(mean.size()));
  const double rest = dropped.within / std::max(1.0, span - static_cast<double>(within.values.size()));
  if (sizes.size() > mean.size() && !options.textbook) {
    return discriminant_from_scatter(matrix_of_pairs(within, rest), offsets(), sizes, options);
  }
  return discriminant_from_solver(
      [&](ConstView<double> rows, double ridge) { return solve_by_pairs(within, rest, rows, ridge); },
      traces(sizes).within, offsets(), sizes, options);
}

}  // namespace facespace
