#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "facespace/base/samples.hpp"

namespace facespace {

/// Points rounded to 8 bits, with what the rounding lost. A scan of them proves which groups of points are
/// too far from a query to need measuring.
class PointSketch {
 public:
  /// Group g holds this many points, from point g x kGroup on.
  static constexpr std::size_t kGroup = 16;
  static constexpr std::size_t kMostDimensions = 65536;
  /// Gives `count` float points from `first` on. It is called on any thread, for a few hundred at most.
  using Source = std::function<Samples(std::size_t first, std::size_t count)>;

  PointSketch(std::size_t size, std::size_t dimensions, const Source& source);

  [[nodiscard]] std::size_t groups() const { return groups_; }

  /// In the first groups() columns, a finite bound for each query and group: no point of the group has a
  /// smaller Euclidean distance, or one whose square is below the bound's, as measure_rows() computes them.
  [[nodiscard]] Matrix<float> lower_bounds(ConstView<float> queries) const;

 private:
  std::size_t groups_;
  std::vector<float> centre_;
  // A row of each holds a block of 16 groups.
  Matrix<std::uint8_t> codes_;
  Matrix<float> facts_;
};

}  // namespace facespace
