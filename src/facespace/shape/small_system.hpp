#pragma once

#include <array>
#include <cstddef>

namespace facespace {

/// The normal equations of a least-squares problem with a few unknowns.
template <std::size_t N>
struct SmallSystem {
  std::array<std::array<double, N>, N> gram{};  ///< Only the lower triangle is read.
  std::array<double, N> right{};

  SmallSystem& operator+=(const SmallSystem& other) {
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t j = 0; j <= i; ++j) gram[i][j] += other.gram[i][j];
      right[i] += other.right[i];
    }
    return *this;
  }

  /// The sum of squares that `x` leaves, less that which zeros would.
  [[nodiscard]] double misfit(const std::array<double, N>& x) const {
    double sum = 0;
    for (std::size_t i = 0; i < N; ++i) {
      sum += x[i] * (gram[i][i] * x[i] - 2 * right[i]);
      for (std::size_t j = 0; j < i; ++j) sum += 2 * x[i] * gram[i][j] * x[j];
    }
    return sum;
  }

  /// A slight ridge leaves an unknown that nothing decides at zero.
  [[nodiscard]] std::array<double, N> solve() const {
    auto [a, x] = *this;
    double trace = 0;
    for (std::size_t i = 0; i < N; ++i) trace += a[i][i];
    if (!(trace > 0)) return {};
    for (std::size_t i = 0; i < N; ++i) a[i][i] += 1e-6 * trace;
    for (std::size_t k = 0; k < N; ++k) {
      for (std::size_t i = k + 1; i < N; ++i) {
        const double factor = a[i][k] / a[k][k];
        for (std::size_t j = k + 1; j <= i; ++j) a[i][j] -= factor * a[j][k];
        x[i] -= factor * x[k];
      }
    }
    for (std::size_t k = N; k-- > 0;) {
      for (std::size_t i = k + 1; i < N; ++i) x[k] -= a[i][k] * x[i];
      x[k] /= a[k][k];
    }
    return x;
  }
};

}  // namespace facespace
