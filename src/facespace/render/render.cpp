#include "facespace/render/render.hpp"

#include <algorithm>
#include <format>
#include <memory>
#include <numbers>

#include "facespace/base/error.hpp"
#include "facespace/render/raster.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostSamplesASide = 4096;

/// The rows of a rotation matrix.
struct Axes {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  [[nodiscard]] Vec3 turn(Vec3 v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  [[nodiscard]] Vec3 turn_back(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

Axes rotation(const Pose& pose) {
  constexpr float kDegree = std::numbers::pi_v<float> / 180;
  const float cp = std::cos(pose.pitch * kDegree), sp = std::sin(pose.pitch * kDegree);
  const float cy = std::cos(pose.yaw * kDegree), sy = std::sin(pose.yaw * kDegree);
  const float cr = std::cos(pose.roll * kDegree), sr = std::sin(pose.roll * kDegree);
  const Axes pitch{{1, 0, 0}, {0, cp, sp}, {0, -sp, cp}};
  const Axes yaw{{cy, 0, sy}, {0, 1, 0}, {-sy, 0, cy}};
  const auto row = [&](Vec3 roll) { return pitch.turn_back(yaw.turn_back(roll)); };
  return {row({cr, -sr, 0}), row({sr, cr, 0}), row({0, 0, 1})};
}

/// Takes a point of the mesh to a canvas.
struct Projection {
  Axes axes;
  Vec3 scale;
  Vec3 offset;

  Vec3 operator()(Vec3 point) const { return axes.turn(point) * scale + offset; }
};

/// For a canvas with `samples` to each pixel's side.
Projection projection_of(const Camera& camera, std::size_t samples) {
  const Vec3 scale = Vec3{1, -1, 1} * (camera.scale * static_cast<float>(samples));
  const Vec3 middle{static_cast<float>(camera.size.width * samples - 1) / 2,
                    static_cast<float>(camera.size.height * samples - 1) / 2};
  return {rotation(camera.pose), scale, middle - camera.target * scale};
}

Matrix<Fragment> draw(const Mesh& mesh, const Projection& projection, Size size) {
  std::vector<Vec3> points(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, points.begin(), projection, &Vertex::position);
  Matrix<Fragment> canvas(size.height, size.width);
  rasterize(points, mesh.triangles, canvas);
  return canvas;
}

/// The mesh as the lamp sees it.
class ShadowMap {
 public:
  /// `lamp` points to the lamp in the mesh's frame. The map has `side` samples across the mesh.
  ShadowMap(const Mesh& mesh, Vec3 lamp, std::size_t side) {
    const Vec3 across = normalized(cross(std::abs(lamp.y) < 0.9F ? Vec3{0, 1, 0} : Vec3{1, 0, 0}, lamp));
    const Axes axes{across, cross(lamp, across), lamp};
    Vec3 low{HUGE_VALF, HUGE_VALF};
    Vec3 high = low * -1;
    for (const Vertex& vertex : mesh.vertices) {
      const Vec3 at = axes.turn(vertex.position);  // A hole's NaN loses each comparison.
      low = {std::min(low.x, at.x), std::min(low.y, at.y)};
      high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    }
    const float scale = static_cast<float>(side - 1) / std::max(high.x - low.x, high.y - low.y);
    projection_ = {axes, {scale, scale, scale}, low * -scale};
    nearest_ = draw(mesh, projection_, {side, side});
  }

  /// The share of the lamp's light that reaches `surface`.
  [[nodiscard]] float exposure(const Vertex& surface) const {
    // Lifting the point off its surface, by more than the filter's reach, keeps the surface from shading
    // itself.
    const Vec3 at = projection_(surface.position) + projection_.axes.turn(surface.normal) * kReach;
    const auto side = static_cast<float>(nearest_.rows());
    if (!(at.x > -1 && at.x < side && at.y > -1 && at.y < side)) return 1;
    const int last = static_cast<int>(nearest_.rows()) - 1;
    const int column = static_cast<int>(std::lrint(at.x));
    const int row = static_cast<int>(std::lrint(at.y));
    float lit = 0;
    float total = 0;
    for (int y = std::max(row - 1, 0); y <= std::min(row + 1, last); ++y) {
      for (int x = std::max(column - 1, 0); x <= std::min(column + 1, last); ++x) {
        const float weight = std::max(0.0F, 1.5F - std::abs(static_cast<float>(x) - at.x)) *
                             std::max(0.0F, 1.5F - std::abs(static_cast<float>(y) - at.y));
        total += weight;
        lit += nearest_(y, x).z <= at.z ? weight : 0;
      }
    }
    return lit / total;
  }

 private:
  static constexpr float kReach = 2.2F;

  Projection projection_;
  Matrix<Fragment> nearest_;
};

Vertex surface_at(const Mesh& mesh, const Fragment& fragment) {
  const auto& corners = mesh.triangles[fragment.triangle];
  const auto blend = [&](auto field) {
    return mesh.vertices[corners[0]].*field * (1 - fragment.second - fragment.third) +
           mesh.vertices[corners[1]].*field * fragment.second + mesh.vertices[corners[2]].*field * fragment.third;
  };
  return {blend(&Vertex::position), blend(&Vertex::albedo), blend(&Vertex::gloss), normalized(blend(&Vertex::normal))};
}

/// Works in the mesh's frame, so that no normal has to be turned.
class Shader {
 public:
  Shader(const Mesh& mesh, const Axes& view, const Lighting& lighting, std::size_t shadow_side)
      : lighting_(lighting),
        eye_(view.z),
        lamp_(view.turn_back(rotation({lighting.azimuth, lighting.elevation}).turn({0, 0, 1}))),
        halfway_(normalized(eye_ + lamp_)) {
    if (lighting.cast_shadows) shadows_ = std::make_unique<ShadowMap>(mesh, lamp_, shadow_side);
  }

  [[nodiscard]] Vec3 radiance(const Vertex& surface) const {
    const Vec3 soft = surface.albedo * (lighting_.ambient + lighting_.fill * std::max(0.0F, dot(surface.normal, eye_)));
    const float facing = dot(surface.normal, lamp_);
    if (facing <= 0) return soft;
    float highlight = std::max(0.1F, dot(surface.normal, halfway_));  // The floor keeps the power a normal float.
    for (int i = 0; i < 5; ++i) highlight *= highlight;
    const float light = lighting_.strength * facing * (shadows_ ? shadows_->exposure(surface) : 1);
    return soft + (surface.albedo + Vec3{1, 1, 1} * (surface.gloss * highlight)) * light;
  }

 private:
  Lighting lighting_;
  Vec3 eye_;
  Vec3 lamp_;
  Vec3 halfway_;
  std::unique_ptr<ShadowMap> shadows_;
};

void validate(const Mesh& mesh, const Camera& camera, const Lighting& lighting) {
  const auto [least, most] = std::minmax(camera.size.width, camera.size.height);
  if (least == 0 || camera.supersampling == 0 || most > kMostSamplesASide / camera.supersampling) {
    throw OptionError(std::format("the size is {} with supersampling {}; their product must be from 1 to {} a side",
                                  to_text(camera.size), camera.supersampling, kMostSamplesASide));
  }
  const float sum = camera.scale + camera.gamma + dot(camera.target, camera.target) + camera.pose.yaw +
                    camera.pose.pitch + camera.pose.roll + lighting.azimuth + lighting.elevation + lighting.strength +
                    lighting.fill + lighting.ambient;
  if (!std::isfinite(sum) || camera.scale <= 0 || camera.gamma <= 0) {
    throw OptionError("the camera and the lighting need finite numbers, with scale and gamma above 0");
  }
  for (const auto& triangle : mesh.triangles) {
    if (std::ranges::max(triangle) >= mesh.vertices.size()) {
      throw DataError(std::format("a triangle uses vertex {} but the mesh has {}", std::ranges::max(triangle),
                                  mesh.vertices.size()));
    }
  }
}

}  // namespace

Vec3 project(const Camera& camera, Vec3 point) { return projection_of(camera, 1)(point); }

Image render(const Mesh& mesh, const Camera& camera, const Lighting& lighting) {
  validate(mesh, camera, lighting);
  const std::size_t samples = camera.supersampling;
  const Size size{camera.size.width * samples, camera.size.height * samples};
  const Projection projection = projection_of(camera, samples);
  const Matrix<Fragment> canvas = draw(mesh, projection, size);
  const Shader shader(mesh, projection.axes, lighting, std::max({size.width, size.height, std::size_t{256}}));

  Matrix<float> pixels(camera.size.height, 3 * camera.size.width);
  for (std::size_t y = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x) {
      const Fragment& fragment = canvas(y, x);
      const Vec3 radiance =
          fragment.z == Fragment::kEmpty ? lighting.background : shader.radiance(surface_at(mesh, fragment));
      float* pixel = &pixels(y / samples, x / samples * 3);
      for (const float channel : {radiance.x, radiance.y, radiance.z}) *pixel++ += channel;
    }
  }
  for (float& value : pixels.values()) {
    const float radiance = std::max(0.0F, std::min(value / static_cast<float>(samples * samples), 1.0F));
    value = 255 * std::pow(radiance, 1 / camera.gamma);
  }
  return {{camera.size, 3}, std::move(pixels)};
}

}  // namespace facespace
