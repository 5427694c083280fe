#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "facespace/subspace/subspace.hpp"

namespace facespace {

/// How much each class counts in the between-class scatter: as its number of samples, or all alike.
enum class ClassWeights { size, equal };
[[nodiscard]] std::span<const std::string_view> names_of(ClassWeights);

inline constexpr double kUsualShrinkage = 0.05;

struct LdaOptions {
  std::optional<std::size_t> components;  ///< Unset keeps all: at most one fewer than the classes.
  /// The within-class scatter S becomes S + s / (1 - s) x (mean eigenvalue of S in the span of the data) x I.
  /// Unset is kUsualShrinkage. Then, and at 0, features of very unlike scales are first brought to one.
  std::optional<double> shrinkage;
  /// Belhumeur's form: PCA to N - C components, no shrinkage, axes of unit length.
  bool textbook = false;
  ClassWeights weights = ClassWeights::size;
  void validate() const;
};

template <class Real>
struct Lda {
  /// Unless `textbook`, the axes whiten the shrunk within-class covariance (divisor N).
  Subspace<Real> subspace;
  /// False if no class varies; the axes are then the principal axes of the class means.
  bool within_class_variation = true;
};

/// Fisher's discriminant axes of `samples` (N x D). `classes` gives each row's class, numbered from 0 without
/// gaps. Works in an N x N or a D x D matrix, whichever is smaller. Throws DataError with fewer than two
/// classes, or if the class means are all equal.
template <class Real = float>
[[nodiscard]] Lda<Real> fit_lda(SamplesView samples, std::span<const std::uint32_t> classes,
                                const LdaOptions& options = {});

}  // namespace facespace
