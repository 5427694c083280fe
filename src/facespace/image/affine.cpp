#include "facespace/image/affine.hpp"

#include <algorithm>
#include <cmath>

namespace facespace {
namespace {

std::optional<Affine> if_sound(const Affine& map) {
  const double squares = inner(map.x_axis, map.x_axis) + inner(map.y_axis, map.y_axis);
  const bool sound =
      cross(map.x_axis, map.y_axis) > 1e-6 * squares && std::isfinite(squares + map.origin.x + map.origin.y);
  return sound ? std::optional(map) : std::nullopt;
}

}  // namespace

Point centroid(std::span<const Point> points) {
  Point sum;
  for (const Point& point : points) sum = sum + point;
  const auto count = static_cast<double>(points.size());
  return {sum.x / count, sum.y / count};
}

Affine Affine::similarity(double scale, double angle, Point shift) {
  const Point axis{scale * std::cos(angle), scale * std::sin(angle)};
  return {axis, {-axis.y, axis.x}, shift};
}

std::vector<Point> Affine::operator()(std::span<const Point> points) const {
  std::vector<Point> moved(points.size());
  std::ranges::transform(points, moved.begin(), *this);
  return moved;
}

Affine Affine::operator*(const Affine& first) const {
  return {step(first.x_axis), step(first.y_axis), (*this)(first.origin)};
}

Affine Affine::inverse() const {
  const double factor = 1 / cross(x_axis, y_axis);
  Affine back{factor * Point{y_axis.y, -x_axis.y}, factor * Point{-y_axis.x, x_axis.x}};
  back.origin = -1 * back.step(origin);
  return back;
}

double Affine::scale() const { return std::sqrt(std::abs(cross(x_axis, y_axis))); }

std::optional<Affine> similarity_between(std::span<const Point> from, std::span<const Point> to) {
  const Point from_centre = centroid(from), to_centre = centroid(to);
  Point sum;
  double weight = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Point before = from[i] - from_centre, after = to[i] - to_centre;
    sum = sum + Point{inner(before, after), cross(before, after)};
    weight += inner(before, before);
  }
  const Point axis{sum.x / weight, sum.y / weight};
  Affine map{axis, {-axis.y, axis.x}};
  map.origin = to_centre - map.step(from_centre);
  return if_sound(map);
}

std::optional<Affine> affine_between(const std::array<Point, 3>& from, const std::array<Point, 3>& to) {
  return if_sound(Affine::onto(to[0], to[1], to[2]) * Affine::onto(from[0], from[1], from[2]).inverse());
}

}  // namespace facespace
