#include "facespace/appearance/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "facespace/appearance/regression.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/linalg/cholesky.hpp"
#include "facespace/linalg/moments.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace::appearance {
namespace {

std::vector<double> column_means(SamplesView rows) {
  std::vector<double> means = column_sums(rows);
  scale(means, 1 / static_cast<double>(rows.rows()));
  return means;
}

/// Ridge regression. `scatter` is that of the inputs, in its lower triangle. `weights` comes with a row for each
/// output, which holds its products with the inputs.
Matrix<double> ridge_weights(Matrix<double> scatter, Matrix<double> weights, double ridge) {
  for (std::size_t i = 0; i < scatter.rows(); ++i) scatter(i, i) += ridge;
  const Cholesky factor(std::move(scatter));
  factor.whiten(weights);
  factor.finish_solving(weights);
  return weights;
}

/// The scatter of one point's features followed by its move, in levels of `unit`. As bytes the moves go into the
/// same fast sum, and no stray one can weigh much.
Matrix<double> expert_scatter(ConstView<std::uint8_t> features, ConstView<float> moves, float unit) {
  auto both = Matrix<std::uint8_t>::uninitialized(features.rows(), features.cols() + 2);
  for (std::size_t row = 0; row < both.rows(); ++row) {
    std::ranges::transform(
        moves.row(row), std::ranges::copy(features.row(row), both.row(row).begin()).out,
        [&](float move) { return static_cast<std::uint8_t>(std::clamp(128.5F + move / unit, 0.0F, 255.0F)); });
  }
  auto scatter = Matrix<double>::uninitialized(both.cols(), both.cols());
  exact_gram(both, true, scatter);
  centre_exact_scatter(scatter, column_sums(both), static_cast<double>(both.rows()));
  return scatter;
}

}  // namespace

std::vector<double> centre_columns(MatrixView<float> rows) {
  std::vector<double> means = column_means(rows);
  for (std::size_t i = 0; i < rows.rows(); ++i)
    std::ranges::transform(rows.row(i), means, rows.row(i).begin(), std::minus<float>());
  return means;
}

Matrix<float> learn_experts(ConstView<std::uint8_t> features, const Matrix<float>& moves,
                            std::span<const std::size_t> watched) {
  constexpr double kRidge = 300;
  constexpr double kLevelsPerDeviation = 80;
  constexpr std::size_t kEach = Regression::kFeatures;
  const auto count = static_cast<double>(features.rows());
  const double squares = std::inner_product(moves.values().begin(), moves.values().end(), moves.data(), 1e-9);
  const auto unit = static_cast<float>(std::sqrt(squares / static_cast<double>(moves.size())) / kLevelsPerDeviation);
  auto experts = Matrix<double>::uninitialized(2 * watched.size(), kEach);
  std::vector<double> explained(watched.size());
  parallel_for(watched.size(), [&](std::size_t i) {
    const Matrix<double> scatter =
        expert_scatter(features.middle_cols(i * kEach, kEach), moves.view().middle_cols(2 * watched[i], 2), unit);
    const ConstView<double> inputs = scatter.view().middle_cols(0, kEach);
    const auto crossed = [&] { return Matrix<double>::copy_of(inputs.middle_rows(kEach, 2)); };
    const Matrix<double> weights =
        ridge_weights(Matrix<double>::copy_of(inputs.middle_rows(0, kEach)), crossed(), kRidge * count);
    std::ranges::copy(weights.values(), experts.row(2 * i).data());
    explained[i] = dot(crossed().values(), weights.values());
  });
  const double variance =
      std::accumulate(explained.begin(), explained.end(), 0.0) / count / static_cast<double>(experts.rows());
  scale(experts.values(), 1 / std::sqrt(variance + 1e-3));
  return Matrix<float>::copy_of(experts.const_view());
}

Subspace<float> learn_joint(ConstView<float> clues, ConstView<float> moves, std::vector<double> mean_move) {
  constexpr double kRidge = 1;
  std::vector<double> mean = column_means(clues);
  const Factor centred(clues, mean);
  Matrix<float> scatter(mean.size(), mean.size());
  multiply(transposed(centred), centred, scatter.view(), Update::assign, Part::lower);
  const Matrix<double> weights =
      ridge_weights(Matrix<double>::copy_of(scatter.view()),
                    Matrix<double>::copy_of(product<float>(transposed(moves), centred).view()),
                    kRidge * static_cast<double>(clues.rows()));
  return {std::move(mean), Matrix<float>::copy_of(weights.view()), std::move(mean_move)};
}

}  // namespace facespace::appearance
