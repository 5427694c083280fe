#include "facespace/appearance/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"

namespace facespace::appearance {

double length(Point a) { return std::sqrt(inner(a, a)); }

Affine fit_similarity(std::span<const Point> from, std::span<const Point> to) {
  return similarity_between(from, to).value_or(Affine());
}

Bounds bounds_of(std::span<const Point> points) {
  Bounds bounds{points[0], points[0]};
  for (const Point& point : points) {
    bounds.low = {std::min(bounds.low.x, point.x), std::min(bounds.low.y, point.y)};
    bounds.high = {std::max(bounds.high.x, point.x), std::max(bounds.high.y, point.y)};
  }
  return bounds;
}

Bounds bounds_of(Size picture) {
  return {{}, {static_cast<double>(picture.width) - 1, static_cast<double>(picture.height) - 1}};
}

Window::Window(const Bounds& bounds, double scale)
    : to_pixels(Affine::similarity(scale, 0, -scale * bounds.low)),
      size{static_cast<std::size_t>(to_pixels(bounds.high).x) + 2,
           static_cast<std::size_t>(to_pixels(bounds.high).y) + 2} {}

double mean_distance(std::span<const Point> a, std::span<const Point> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += length(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

double share_inside(std::span<const Point> points, Size picture) {
  const Bounds bounds = bounds_of(picture).grown(0.5);
  const auto inside = std::ranges::count_if(points, [&](Point at) {
    return at.x >= bounds.low.x && at.x <= bounds.high.x && at.y >= bounds.low.y && at.y <= bounds.high.y;
  });
  return static_cast<double>(inside) / static_cast<double>(points.size());
}

void check_shape(std::span<const Point> points, std::size_t count, const std::string& source) {
  if (points.size() != count) {
    throw DataError(source, std::format("has {} points where {} are expected; mark the same points in every "
                                        "picture, or leave this one out",
                                        points.size(), count));
  }
  if (count < 3 || count > kMostLandmarks) {
    throw DataError(source, std::format("has {} points; mark 3 to {}", count, kMostLandmarks));
  }
  const Point centre = centroid(points);
  Affine scatter{{}, {}};
  for (const Point& point : points) {
    if (!(length(point) < 4 * limits::kImageSide)) {
      throw DataError(source, "has a point that is not a number, or is huge; give every point an x and a y");
    }
    const Point arm = point - centre;
    scatter = {scatter.x_axis + arm.x * arm, scatter.y_axis + arm.y * arm};
  }
  if (!(scatter.scale() > 0.01 * (scatter.x_axis.x + scatter.y_axis.y))) {
    throw DataError(source, "has all its points on one line; mark them again, or leave it out");
  }
  if (bounds_of(points).extent() < 4) {
    throw DataError(source, "has points that span under 4 pixels; give them in pixels, not as shares");
  }
}

void check_marked(std::span<const Point> points, std::size_t count, Size picture, const std::string& source) {
  check_shape(points, count, source);
  if (share_inside(points, picture) < 0.5) {
    throw DataError(source, "has most of its points outside the picture; check that the two belong together");
  }
}

}  // namespace facespace::appearance
