#pragma once

#include <span>

#include "facespace/dataset/landmarks.hpp"
#include "facespace/image/affine.hpp"

// Internal: shapes and the boxes around them.
namespace facespace::appearance {

[[nodiscard]] double length(Point a);

/// similarity_between(), or the identity where there is none.
[[nodiscard]] Affine fit_similarity(std::span<const Point> from, std::span<const Point> to);

struct Bounds {
  Point low;
  Point high;

  [[nodiscard]] Point centre() const { return 0.5 * (low + high); }
  /// The mean of width and height.
  [[nodiscard]] double extent() const { return (high.x - low.x + high.y - low.y) / 2; }
  [[nodiscard]] Bounds grown(double margin) const {
    return {low - Point{margin, margin}, high + Point{margin, margin}};
  }
  [[nodiscard]] Landmarks corners() const { return {low, {high.x, low.y}, high, {low.x, high.y}}; }
};
[[nodiscard]] Bounds bounds_of(std::span<const Point> points);
/// From the first pixel's centre to the last one's.
[[nodiscard]] Bounds bounds_of(Size picture);

/// A picture that shows `bounds` with `scale` pixels to their unit.
struct Window {
  Window(const Bounds& bounds, double scale);

  Affine to_pixels;
  Size size;
};

[[nodiscard]] double mean_distance(std::span<const Point> a, std::span<const Point> b);
/// The share of the points that lie in the picture.
[[nodiscard]] double share_inside(std::span<const Point> points, Size picture);

/// Throws DataError, naming `source`, unless there are `count` finite points that span an area.
void check_shape(std::span<const Point> points, std::size_t count, const std::string& source);
/// Also if most of them lie outside the picture.
void check_marked(std::span<const Point> points, std::size_t count, Size picture, const std::string& source);

}  // namespace facespace::appearance
