#pragma once

#include "facespace/subspace/subspace.hpp"

// Internal: the ridge regressions that give a Regression its two parts. Each matrix has a row for each guess, and
// `moves` has an x and a y for each point.
namespace facespace::appearance {

/// Subtracts each column's mean, and returns the means.
std::vector<double> centre_columns(MatrixView<float> rows);

/// Regression::experts, scaled so that their guesses have a spread of about one. `moves` is centred.
[[nodiscard]] Matrix<float> learn_experts(ConstView<std::uint8_t> features, const Matrix<float>& moves,
                                          std::span<const std::size_t> watched);

/// Regression::joint. `mean_move` is what centring took from `moves`.
[[nodiscard]] Subspace<float> learn_joint(ConstView<float> clues, ConstView<float> moves,
                                          std::vector<double> mean_move);

}  // namespace facespace::appearance
