#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "facespace/base/shape.hpp"

namespace facespace {

/// The columns from x to x + width - 1 of the rows from y to y + height - 1.
struct Box {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;

  bool operator==(const Box&) const = default;
};

/// One face or other object, in the pixels of the picture that was searched.
struct Face {
  /// Always inside the picture. The built-in detector's is a square of about 2.4 eye distances, from
  /// mid-forehead to chin, less what an edge cuts off.
  Box box;
  double score = 0;  ///< Higher is surer. A Detector's calibrated threshold lies at 0.
  /// The pupils, the left one first if the face is seen upright. Unset if the detector has no eye finder.
  std::optional<std::array<Point, 2>> eyes;
  std::optional<Point> mouth;  ///< Midway between its corners. Set whenever `eyes` is.

  bool operator==(const Face&) const = default;
};

}  // namespace facespace
