#pragma once

#include <vector>

#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/statistics.hpp"

// The compact form of Statistics: each scatter by its leading eigenvectors (Hall, Marshall and Martin 2000;
// Kim, Stenger, Kittler and Cipolla 2011).
namespace facespace {

/// Statistics laid open for merging and compacting.
struct ScatterRoots {
  Samples within;        ///< Rows F, with Fᵀ F the within-class scatter.
  Matrix<double> means;  ///< Of each class.
  Loss dropped;          ///< In sums of squares, not shares.
};

struct Factors {
  std::vector<double> mean;
  Eigenpairs within;
  Matrix<double> between_axes;
  Matrix<double> coordinates;  ///< Of each class's mean less `mean`, on `between_axes`.
  Loss dropped;                ///< In sums of squares, not shares.

  /// Keeps at least `share` of each scatter, counting what was dropped before.
  [[nodiscard]] static Factors of(ScatterRoots roots, std::span<const double> sizes, double share);
  [[nodiscard]] ScatterRoots roots() const;
  /// Each class's mean less the mean of all.
  [[nodiscard]] Matrix<double> offsets() const;
  /// The traces of both scatters, with what was dropped.
  [[nodiscard]] Loss traces(std::span<const double> sizes) const;

  /// The eigenpairs of the total scatter.
  [[nodiscard]] Eigenpairs principal_pairs(std::span<const double> sizes, const EigenRequest& request) const;
  /// See feature_scales().
  [[nodiscard]] std::vector<double> scales(std::span<const double> sizes) const;
  /// Of the samples with each value multiplied by its scale.
  [[nodiscard]] Factors scaled(std::span<const double> scales, std::span<const double> sizes) const;
  [[nodiscard]] Discriminant discriminant(std::span<const double> sizes, const LdaOptions& options) const;
};

/// Each eigenvector times the square root of its eigenvalue.
[[nodiscard]] Matrix<double> root_of(const Eigenpairs& pairs);

/// Each class's offset times the square root of its size: a root of the between-class scatter.
[[nodiscard]] Matrix<double> between_root(Matrix<double> offsets, std::span<const double> sizes);

}  // namespace facespace
