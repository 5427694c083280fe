#include "facespace/appearance/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/imgproc.hpp>

namespace facespace::appearance {
namespace {

/// Maps (0, 0), (1, 0) and (0, 1) to the triangle's corners.
Affine triangle_frame(std::span<const Point> points, const Triangle& triangle) {
  return Affine::onto(points[triangle[0]], points[triangle[1]], points[triangle[2]]);
}

/// The whole numbers from `low` to `high` that are below `count`, as a half-open range.
std::array<std::size_t, 2> pixel_range(double low, double high, std::size_t count) {
  const auto within = [&](double at) {
    return static_cast<std::size_t>(std::clamp(at, 0.0, static_cast<double>(count)));
  };
  return {within(std::ceil(low - 1e-6)), within(std::floor(high + 1e-6) + 1)};
}

}  // namespace

std::vector<Triangle> triangulate(std::span<const Point> points) {
  // Subdiv2D loses outer triangles unless its rectangle is far larger than the points.
  constexpr int kReach = 20'000;
  const Bounds bounds = bounds_of(points);
  const Affine spread = Window(bounds, 1000 / bounds.extent()).to_pixels;
  cv::Subdiv2D subdivision({-kReach, -kReach, 2 * kReach, 2 * kReach});
  std::map<std::pair<float, float>, std::uint32_t> numbers;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const cv::Point2f at = cv::Point2d(std::round(spread(points[i]).x), std::round(spread(points[i]).y));
    if (numbers.try_emplace({at.x, at.y}, i).second) subdivision.insert(at);
  }
  std::vector<cv::Vec6f> found;
  subdivision.getTriangleList(found);
  std::vector<Triangle> triangles;
  for (const cv::Vec6f& at : found) {
    triangles.push_back({numbers.at({at[0], at[1]}), numbers.at({at[2], at[3]}), numbers.at({at[4], at[5]})});
  }
  return triangles;
}

std::vector<MeshRun> runs_of(std::span<const Point> points, std::span<const Triangle> triangles, Size size) {
  constexpr double kOnEdge = 1e-6;
  std::vector<MeshRun> runs;
  for (const Triangle& triangle : triangles) {
    const Affine frame = triangle_frame(points, triangle);
    if (frame.scale() < 1e-4) continue;
    const Affine to_weights = frame.inverse();
    const Point step = to_weights.step({1, 0});
    const Bounds bounds = bounds_of(std::array{points[triangle[0]], points[triangle[1]], points[triangle[2]]});
    const auto [top, bottom] = pixel_range(bounds.low.y, bounds.high.y, size.height);
    for (std::size_t y = top; y < bottom; ++y) {
      const Point start = to_weights({0, static_cast<double>(y)});
      double low = bounds.low.x, high = bounds.high.x;
      // No corner's weight may fall below 0 along the row.
      for (const auto& [weight, slope] : {std::pair(start.x, step.x), std::pair(start.y, step.y),
                                          std::pair(1 - start.x - start.y, -step.x - step.y)}) {
        if (slope > 0) low = std::max(low, -(weight + kOnEdge) / slope);
        if (slope < 0) high = std::min(high, -(weight + kOnEdge) / slope);
      }
      const auto [left, right] = pixel_range(low, high, size.width);
      if (left < right)
        runs.push_back({triangle, y * size.width + left, right - left, start + 1.0 * left * step, step});
    }
  }
  return runs;
}

std::vector<MeshPixel> rasterize(std::span<const Point> points, std::span<const Triangle> triangles, Size size) {
  constexpr std::uint32_t kUncovered = UINT32_MAX;
  std::vector<MeshPixel> pixels(size.area(), {kUncovered});
  for (const MeshRun& run : runs_of(points, triangles, size)) {
    for (std::size_t i = 0; i < run.count; ++i) {
      const auto [u, v] = run.weights + static_cast<double>(i) * run.step;
      pixels[run.first + i] = {static_cast<std::uint32_t>(run.first + i),
                               run.corners,
                               {static_cast<float>(1 - u - v), static_cast<float>(u), static_cast<float>(v)}};
    }
  }
  std::erase_if(pixels, [](const MeshPixel& pixel) { return pixel.index == kUncovered; });
  return pixels;
}

Landmarks warp(std::span<const MeshPixel> pixels, std::span<const Point> points) {
  Landmarks places(pixels.size());
  std::ranges::transform(pixels, places.begin(), [&](const MeshPixel& pixel) { return pixel.in(points); });
  return places;
}

Landmarks carry_steps(std::span<const Point> steps, std::span<const Triangle> triangles, std::span<const Point> from,
                      std::span<const Point> to) {
  // Each point takes the mean of its triangles' maps, by area. The overall map serves a point that has none.
  std::vector<double> areas(steps.size(), 1e-9);
  Landmarks carried(steps.size());
  const Affine overall = fit_similarity(from, to);
  for (std::size_t i = 0; i < steps.size(); ++i) carried[i] = areas[i] * overall.step(steps[i]);
  for (const Triangle& triangle : triangles) {
    const Affine frame = triangle_frame(from, triangle);
    const double area = frame.scale() * frame.scale();
    if (area < 1e-9) continue;
    const Affine map = triangle_frame(to, triangle) * frame.inverse();
    for (const std::uint32_t corner : triangle) {
      carried[corner] = carried[corner] + area * map.step(steps[corner]);
      areas[corner] += area;
    }
  }
  for (std::size_t i = 0; i < steps.size(); ++i) carried[i] = 1 / areas[i] * carried[i];
  return carried;
}

}  // namespace facespace::appearance
