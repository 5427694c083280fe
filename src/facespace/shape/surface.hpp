#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/image/image.hpp"
#include "facespace/render/mesh.hpp"

namespace facespace {

/// A face in relief, pixel for pixel as the camera saw it. x runs to the right, y up and z toward the camera.
struct Surface {
  Matrix<float> depth;    ///< Toward the camera, in pixels; about 0 in the middle.
  Matrix<float> normals;  ///< x, y and z of each pixel, at unit length.
  /// One value a pixel or three. Facing a lamp of strength 1, a level is 255 albedo^(1 / gamma).
  Matrix<float> albedo;
  double gamma = 1;

  [[nodiscard]] Size size() const { return {depth.cols(), depth.rows()}; }
  [[nodiscard]] Shape albedo_shape() const { return {size(), albedo.cols() / depth.cols()}; }
  [[nodiscard]] Vec3 normal(std::size_t x, std::size_t y) const {
    return {normals(y, 3 * x), normals(y, 3 * x + 1), normals(y, 3 * x + 2)};
  }
  void set_normal(std::size_t x, std::size_t y, Vec3 normal) {
    std::ranges::copy(std::array{normal.x, normal.y, normal.z}, &normals(y, 3 * x));
  }
};

/// A vertex for each pixel, with the surface's own normals. The edge is repeated for `margin` more pixels.
[[nodiscard]] Mesh mesh_of(const Surface& surface, std::size_t margin = 0);

/// A light and a pose; options_of() describes each field.
struct ViewOptions {
  double azimuth = 0;
  double elevation = 0;
  double strength = 1;
  double ambient = 0.05;
  bool no_shadows = false;
  double yaw = 0;
  double pitch = 0;
  double roll = 0;
  std::optional<Size> size;
};
[[nodiscard]] std::vector<Option> options_of(ViewOptions& options);

/// A picture for each view, in float levels, and grey if the albedo is. Throws OptionError.
[[nodiscard]] std::vector<Image> render_views(const Surface& surface, std::span<const ViewOptions> views,
                                              std::size_t margin = 0);

/// Throw FileError and ModelError. The file is readable by its owner only.
void save_surface(const Surface& surface, const std::filesystem::path& path);
[[nodiscard]] Surface load_surface(const std::filesystem::path& path);
[[nodiscard]] std::string surface_to_bytes(const Surface& surface);
[[nodiscard]] Surface surface_from_bytes(std::string_view bytes);

/// A mesh with vertex colours, as PLY or OBJ by the extension. Throws OptionError for another, and FileError.
void write_mesh(const Surface& surface, const std::filesystem::path& path);

/// albedo.png, normals.png, depth.png, mesh.ply, mesh.obj and surface.fss in `folder`.
[[nodiscard]] std::vector<std::filesystem::path> surface_files(const std::filesystem::path& folder);
/// Writes those, making the folder if need be. Throws FileError.
void write_surface_files(const Surface& surface, const std::filesystem::path& folder);

}  // namespace facespace
