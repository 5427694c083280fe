#pragma once

#include <cstdint>

#include "facespace/appearance/cutout.hpp"

namespace facespace::appearance {

/// How much edge runs in each of eight directions, around every second pixel of a view.
class EdgeMap {
 public:
  static constexpr std::size_t kDirections = 8;
  static constexpr std::size_t kPatchSide = 4;
  /// A gradient of one grey level. The strongest edge then just fits into 16 bits.
  static constexpr float kUnit = 8;

  /// A patch is kPatchSide x kPatchSide cells, four pixels apart.
  enum class Reach { cell, patch };

  /// Covers `shapes` (points in the picture), seen upright by `pose` with `scale` pixels to its unit.
  EdgeMap(const Cutout& cutout, const Affine& pose, double scale, std::span<const Point> shapes);

  /// For each place in the picture, writes kDirections values for each cell, as the roots of their shares.
  void describe(std::span<const Point> places, Reach reach, std::uint8_t* out) const;

 private:
  Matrix<std::uint16_t> cells_;
  Affine from_picture_;
  float faint_ = 0;  ///< A cell with less edge than this counts as nearly blank.
};

/// The window of `scale` that shows `points` and `margin` pixels more, but never over three units across.
[[nodiscard]] Window window_around(std::span<const Point> points, double scale, double margin);

}  // namespace facespace::appearance
