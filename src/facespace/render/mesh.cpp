#include "facespace/render/mesh.hpp"

#include <format>
#include <span>

#include "facespace/base/error.hpp"

namespace facespace {

void Mesh::add_grid(ConstView<Vertex> grid) {
  const auto first = static_cast<std::uint32_t>(vertices.size());
  const auto columns = static_cast<std::uint32_t>(grid.cols());
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    vertices.append_range(grid.row(row));
  }
  const auto added = std::span(vertices).subspan(first);
  for (Vertex& vertex : added) vertex.normal = {};
  const auto add_triangle = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    const Vec3 corner = vertices[a].position;
    const Vec3 area = cross(vertices[b].position - corner, vertices[c].position - corner);
    if (!std::isfinite(dot(area, area))) return;
    triangles.push_back({a, b, c});
    for (const std::uint32_t index : {a, b, c}) vertices[index].normal = vertices[index].normal + area;
  };
  for (std::uint32_t row = 1; row < grid.rows(); ++row) {
    for (std::uint32_t column = 1; column < columns; ++column) {
      const std::uint32_t lower = first + row * columns + column;
      const std::uint32_t upper = lower - columns;
      add_triangle(upper - 1, lower - 1, lower);
      add_triangle(upper - 1, lower, upper);
    }
  }
  for (Vertex& vertex : added) vertex.normal = normalized(vertex.normal);
}

Mesh height_field(ConstView<float> heights, ConstView<float> albedo) {
  const std::size_t width = heights.cols();
  const bool grey = albedo.cols() == width;
  if (albedo.rows() != heights.rows() || (!grey && albedo.cols() != 3 * width)) {
    throw DataError(std::format("the heights are {}x{} but the albedo is {}x{}; give one or three values a height",
                                width, heights.rows(), albedo.cols(), albedo.rows()));
  }
  Matrix<Vertex> grid(heights.rows(), width);
  for (std::size_t y = 0; y < heights.rows(); ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const auto channel = [&](std::size_t c) { return albedo(y, grey ? x : 3 * x + c); };
      grid(y, x) = {{static_cast<float>(x) - static_cast<float>(width - 1) / 2,
                     static_cast<float>(heights.rows() - 1) / 2 - static_cast<float>(y), heights(y, x)},
                    {channel(0), channel(1), channel(2)}};
    }
  }
  Mesh mesh;
  mesh.add_grid(grid);
  return mesh;
}

}  // namespace facespace
