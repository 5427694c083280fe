#include "facespace/linalg/moments.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/transpose.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace {

// Both centrings cancel the large terms while they are still exact integers.

void centre_exact_gram(MatrixView<double> gram) {
  const std::size_t n = gram.rows();
  const auto count = static_cast<double>(n);
  const std::vector<double> sums = column_sums(gram);
  __extension__ __int128 total = 0;
  for (const double sum : sums) total += static_cast<std::int64_t>(sum);
  std::vector<double> excess(n);
  for (std::size_t j = 0; j < n; ++j) {
    excess[j] = static_cast<double>(total - static_cast<decltype(total)>(sums[j]) * n) / count;
  }
  parallel_ranges(n, grain_for(n), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      double* row = gram.row(i).data();
      const double sum = sums[i];
      for (std::size_t j = 0; j < n; ++j) row[j] = (count * row[j] - sum + excess[j]) * (1 / count);
    }
  });
}

void centre_exact_scatter(MatrixView<double> scatter, std::span<const double> sums, double count) {
  const std::size_t d = scatter.rows();
  std::vector<double> level(d), excess(d);
  for (std::size_t j = 0; j < d; ++j) {
    level[j] = std::round(sums[j] / count);
    excess[j] = sums[j] - count * level[j];
  }
  parallel_ranges(d, grain_for(d), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<double> row = scatter.row(i).first(i + 1);
      add_scaled(sums.first(i + 1), -level[i], row);
      add_scaled(std::span(level).first(i + 1), -excess[i], row);
      add_scaled(std::span(excess).first(i + 1), -excess[i] / count, row);
    }
  });
}

void centre_exact_sums(Moments& moments, std::span<const double> sums) {
  if (!moments.is_gram) centre_exact_scatter(moments.matrix, sums, static_cast<double>(moments.count));
  mirror_lower(moments.matrix.view());
  if (moments.is_gram) centre_exact_gram(moments.matrix);
}

Moments centred_moments(SamplesView samples) {
  const Stage stage("Summing");
  const std::size_t side = std::min(samples.rows(), samples.cols());
  const auto count = static_cast<double>(samples.rows());
  const std::vector<double> sums = column_sums(samples);
  Moments moments{.count = samples.rows(),
                  .mean = sums,
                  .matrix = Matrix<double>::uninitialized(side, side),
                  .is_gram = samples.rows() < samples.cols()};
  for (double& value : moments.mean) value /= count;
  const MatrixView<double> matrix = moments.matrix;

  if (const auto* bytes = samples.as<std::uint8_t>()) {
    exact_gram(*bytes, !moments.is_gram, matrix);
    centre_exact_sums(moments, sums);
  } else {
    const Factor centred(samples, moments.mean);
    const Factor left = moments.is_gram ? centred : transposed(centred);
    multiply(left, transposed(left), matrix, Update::assign, Part::lower);
    mirror_lower(matrix);
  }
  return moments;
}

double trace(ConstView<double> square) {
  double sum = 0;
  for (std::size_t i = 0; i < square.rows(); ++i) sum += square(i, i);
  return sum;
}

}  // namespace facespace
