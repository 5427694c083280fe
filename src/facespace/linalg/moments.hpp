#pragma once

#include <vector>

#include "facespace/base/samples.hpp"

namespace facespace {

/// The mean of N samples and the second moments of X, the samples less that mean.
struct Moments {
  std::size_t count = 0;
  std::vector<double> mean;
  /// The Gram matrix X Xᵀ (N x N) or the scatter matrix Xᵀ X (D x D), both triangles filled.
  Matrix<double> matrix;
  bool is_gram = false;
};

/// Forms the Gram matrix if N < D, else the scatter matrix. Sums over 8-bit samples are exact, and are
/// rounded only by the centring; other samples are centred first and summed in double.
[[nodiscard]] Moments centred_moments(SamplesView samples);

/// Finishes moments of 8-bit rows, whose columns add up to `sums`, and whose matrix so far holds the lower
/// triangle of their products.
void centre_exact_sums(Moments& moments, std::span<const double> sums);

/// Turns X Xᵀ over 8-bit rows, with both triangles filled, into their centred Gram matrix.
void centre_exact_gram(MatrixView<double> gram);

/// Turns the lower triangle of Xᵀ X over `count` 8-bit rows, whose columns add up to `sums`, into their
/// scatter.
void centre_exact_scatter(MatrixView<double> scatter, std::span<const double> sums, double count);

[[nodiscard]] double trace(ConstView<double> square);

}  // namespace facespace
