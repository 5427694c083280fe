#pragma once

#include <span>

#include "facespace/base/samples.hpp"

namespace facespace {

enum class Norm { squared_l2, l2, l1 };

/// Points laid out for measuring the distance from a query to every one of them. Distances come from the
/// differences themselves, so they lose no digits when points are close, and are 0 for equal points.
class PointSet {
 public:
  PointSet() = default;
  /// One point a row.
  explicit PointSet(ConstView<float> points);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t dimensions() const { return dimensions_; }
  /// The points, one a row.
  [[nodiscard]] Matrix<float> points() const;

  /// Fills `out` (queries x points).
  void measure(ConstView<float> queries, Norm norm, MatrixView<float> out) const;

 private:
  std::size_t size_ = 0;
  std::size_t dimensions_ = 0;
  Matrix<float> panels_;  ///< A row holds 16 points, coordinate by coordinate.
};

/// PointSet::measure() for points that are measured once, and so are not worth laying out. `norm` is not l1.
void measure_rows(ConstView<float> points, ConstView<float> queries, Norm norm, MatrixView<float> out);

/// The position of the first smallest value. `values` is not empty.
[[nodiscard]] std::size_t position_of_least(std::span<const float> values);

/// The position of the first value below `limit`, or the number of values.
[[nodiscard]] std::size_t position_of_first_below(std::span<const float> values, float limit);

/// least[g] = the smallest of `values` from starts[g] up to starts[g + 1]. No group is empty.
void least_in_groups(const float* values, std::span<const std::size_t> starts, float* least);

}  // namespace facespace
