#pragma once

#include <array>
#include <cstdint>

#include "facespace/appearance/geometry.hpp"

// Internal: the piecewise-affine warp.
namespace facespace::appearance {

using Triangle = std::array<std::uint32_t, 3>;

/// Delaunay's triangles. Of points that coincide, the first is used.
[[nodiscard]] std::vector<Triangle> triangulate(std::span<const Point> points);

/// The pixels of one row that lie in a triangle.
struct MeshRun {
  Triangle corners{};
  std::size_t first = 0;  ///< In the picture, row by row.
  std::size_t count = 0;
  Point weights;  ///< Of the second and the third corner, at the first pixel.
  Point step;     ///< What they gain from one pixel to the next.
};

/// Where triangles overlap or share an edge, the later run counts.
[[nodiscard]] std::vector<MeshRun> runs_of(std::span<const Point> points, std::span<const Triangle> triangles,
                                           Size size);

/// A pixel as a weighted mean of its triangle's corners.
struct MeshPixel {
  std::uint32_t index = 0;  ///< In the picture, row by row.
  Triangle corners{};
  std::array<float, 3> weights{};

  /// Where it lies when the mesh's points are `points`. The warp is linear in them.
  [[nodiscard]] Point in(std::span<const Point> points) const {
    return weights[0] * points[corners[0]] + weights[1] * points[corners[1]] + weights[2] * points[corners[2]];
  }
};

/// Each pixel of a picture of `size` that a triangle covers, once and in order.
[[nodiscard]] std::vector<MeshPixel> rasterize(std::span<const Point> points, std::span<const Triangle> triangles,
                                               Size size);

/// Where each of `pixels` lies when the mesh's points are `points`.
[[nodiscard]] Landmarks warp(std::span<const MeshPixel> pixels, std::span<const Point> points);

/// Carries a small step at each point of `from` through the warp from `from` to `to`.
[[nodiscard]] Landmarks carry_steps(std::span<const Point> steps, std::span<const Triangle> triangles,
                                    std::span<const Point> from, std::span<const Point> to);

}  // namespace facespace::appearance
