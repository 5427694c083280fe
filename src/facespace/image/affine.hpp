#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "facespace/base/shape.hpp"

namespace facespace {

[[nodiscard]] inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
[[nodiscard]] inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
[[nodiscard]] inline Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
[[nodiscard]] inline double inner(Point a, Point b) { return a.x * b.x + a.y * b.y; }
[[nodiscard]] inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
[[nodiscard]] Point centroid(std::span<const Point> points);

/// A map of the plane that keeps lines straight.
struct Affine {
  Point x_axis{1, 0};  ///< Where a step along x leads.
  Point y_axis{0, 1};
  Point origin;

  /// Turns by `angle` radians and scales about (0, 0), then shifts.
  [[nodiscard]] static Affine similarity(double scale, double angle = 0, Point shift = {});
  /// Takes (0, 0), (1, 0) and (0, 1) to the three corners.
  [[nodiscard]] static Affine onto(Point a, Point b, Point c) { return {b - a, c - a, a}; }

  [[nodiscard]] Point step(Point by) const { return by.x * x_axis + by.y * y_axis; }
  [[nodiscard]] Point operator()(Point point) const { return step(point) + origin; }
  [[nodiscard]] std::vector<Point> operator()(std::span<const Point> points) const;
  /// `first`, then this.
  [[nodiscard]] Affine operator*(const Affine& first) const;
  /// Not finite if the map is flat.
  [[nodiscard]] Affine inverse() const;
  /// The root of the factor by which areas grow.
  [[nodiscard]] double scale() const;
};

/// The shift, turn and scale that bring `from` nearest to `to` by least squares. Nothing if the points of
/// either coincide or are not finite.
[[nodiscard]] std::optional<Affine> similarity_between(std::span<const Point> from, std::span<const Point> to);

/// The map that takes one triangle to the other. Nothing if either is flat or not finite, or if the map would
/// mirror.
[[nodiscard]] std::optional<Affine> affine_between(const std::array<Point, 3>& from, const std::array<Point, 3>& to);

}  // namespace facespace
