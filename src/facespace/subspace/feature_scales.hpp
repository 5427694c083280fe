#pragma once

#include <span>
#include <vector>

#include "facespace/subspace/decomposition.hpp"

// Shrinking towards a sphere drowns features that are small only because of their unit.
namespace facespace {

/// Whether to ask feature_scales(). `type` has the samples' length and type.
[[nodiscard]] bool may_rescale(const LdaOptions& options, SamplesView type, std::size_t count);

/// The factor that brings each feature to unit scatter, if the usual shrinkage would take much from the
/// features' power to tell the classes apart; else nothing. `scatters` is the diagonal of the total scatter,
/// and `offsets` are the class means less `mean`.
[[nodiscard]] std::vector<double> feature_scales(std::span<const double> scatters, std::span<const double> mean,
                                                 ConstView<double> offsets, std::span<const double> counts);
/// The same from the samples, in two passes.
[[nodiscard]] std::vector<double> feature_scales(const RowSource& samples, std::span<const double> mean,
                                                 std::span<const std::uint32_t> classes,
                                                 std::span<const double> counts);

/// Adds the square of each value, times `weight`, to its column's sum.
void add_squares(std::span<const double> row, double weight, std::span<double> sums);

template <class T>
void scale_columns(MatrixView<T> rows, std::span<const double> scales) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < scales.size(); ++j) rows(i, j) = static_cast<T>(rows(i, j) * scales[j]);
  }
}

/// A copy with each column multiplied by its scale.
[[nodiscard]] Matrix<double> rescaled(SamplesView rows, std::span<const double> scales);

}  // namespace facespace
