#include "facespace/shape/surface.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/render/render.hpp"

namespace facespace {
namespace {

Camera camera_for_view(const Surface& surface, const ViewOptions& view) {
  if (!(std::abs(view.yaw) <= 90 && std::abs(view.pitch) <= 90)) {
    throw OptionError(
        std::format("yaw is {} and pitch {}; a relief has no back, so use -90 to 90", view.yaw, view.pitch));
  }
  const Size own = surface.size();
  const Size size = view.size.value_or(own);
  const bool on_the_pixels = size == own && view.yaw == 0 && view.pitch == 0 && view.roll == 0;
  return {.size = size,
          .scale = std::min(static_cast<float>(size.width) / static_cast<float>(own.width),
                            static_cast<float>(size.height) / static_cast<float>(own.height)),
          .pose = {static_cast<float>(view.yaw), static_cast<float>(view.pitch), static_cast<float>(view.roll)},
          .supersampling = on_the_pixels ? 1U : 2U,
          .gamma = static_cast<float>(surface.gamma)};
}

Lighting lighting_for_view(const ViewOptions& view) {
  if (view.strength < 0 || view.ambient < 0)
    throw OptionError(std::format("strength is {} and ambient {}; use 0 or more", view.strength, view.ambient));
  return {.azimuth = static_cast<float>(view.azimuth),
          .elevation = static_cast<float>(view.elevation),
          .strength = static_cast<float>(view.strength),
          .ambient = static_cast<float>(view.ambient),
          .cast_shadows = !view.no_shadows && view.strength > 0};
}

}  // namespace

Mesh mesh_of(const Surface& surface, std::size_t margin) {
  const auto [size, channels] = surface.albedo_shape();
  const auto inside = [&](std::size_t at, std::size_t count) {
    return std::clamp(at, margin, margin + count - 1) - margin;
  };
  Matrix<float> heights(size.height + 2 * margin, size.width + 2 * margin);
  Matrix<float> albedo(heights.rows(), heights.cols() * channels);
  std::vector<Vec3> normals;
  for (std::size_t row = 0; row < heights.rows(); ++row) {
    for (std::size_t column = 0; column < heights.cols(); ++column) {
      const std::size_t x = inside(column, size.width);
      const std::size_t y = inside(row, size.height);
      heights(row, column) = surface.depth(y, x);
      std::copy_n(&surface.albedo(y, x * channels), channels, &albedo(row, column * channels));
      normals.push_back(surface.normal(x, y));
    }
  }
  Mesh mesh = height_field(heights, albedo);
  for (std::size_t i = 0; i < normals.size(); ++i) mesh.vertices[i].normal = normals[i];
  return mesh;
}

std::vector<Option> options_of(ViewOptions& o) {
  return {
      {"azimuth", "DEGREES", o.azimuth, "The lamp's angle from the camera toward the picture's right"},
      {"elevation", "DEGREES", o.elevation, "The lamp's angle upward"},
      {"strength", "S", o.strength, "The lamp's strength; 1 is as in the pictures"},
      {"ambient", "S", o.ambient, "The strength of the light from all sides"},
      {"no-shadows", o.no_shadows, "Leave out cast shadows"},
      {"yaw", "DEGREES", o.yaw, "Turn the nose to the picture's right; good up to about 45"},
      {"pitch", "DEGREES", o.pitch, "Lift the nose"},
      {"roll", "DEGREES", o.roll, "Turn the picture counter-clockwise"},
      {"size", "WxH", o.size, "The picture's size. By default the surface's"},
  };
}

std::vector<Image> render_views(const Surface& surface, std::span<const ViewOptions> views, std::size_t margin) {
  const Mesh mesh = mesh_of(surface, margin);
  std::vector<Image> pictures(views.size());
  parallel_for(views.size(), [&](std::size_t i) {
    const Image picture = render(mesh, camera_for_view(surface, views[i]), lighting_for_view(views[i]));
    pictures[i] = conform(picture, {picture.shape.size, surface.albedo_shape().channels});
  });
  return pictures;
}

}  // namespace facespace
