#include "facespace/render/head.hpp"

#include <numbers>
#include <span>

#include "facespace/render/face.hpp"
#include "facespace/render/sculpt.hpp"

namespace facespace {
namespace {

using namespace sculpt;

constexpr float kPi = std::numbers::pi_v<float>;

/// A level slice through the body: a rounded oval that is widest at z = `middle`.
struct Ring {
  float y, half_width, front, middle, back;

  /// `angle` is 0 at the front and grows toward +x.
  [[nodiscard]] Vec3 at(float angle) const {
    const float across = std::sin(angle);
    const float depth = std::cos(angle);
    const float flattened = depth * (1 + 0.3F * square(across) * std::abs(depth));
    return {half_width * across, y, middle + flattened * (depth > 0 ? front - middle : middle - back)};
  }
};

/// A Catmull-Rom curve through `rings`, from top to bottom, in steps of about `spacing(y)`.
template <class Spacing>
std::vector<Ring> slices_through(std::span<const Ring> rings, Spacing spacing) {
  std::vector<Ring> slices;
  for (std::size_t i = 0; i + 1 < rings.size(); ++i) {
    const Ring &a = rings[i == 0 ? 0 : i - 1], &b = rings[i], &c = rings[i + 1],
               &d = rings[std::min(i + 2, rings.size() - 1)];
    const int steps = std::max(3, static_cast<int>((b.y - c.y) / spacing(b.y)));
    for (int step = 0; step < steps; ++step) {
      const float t = static_cast<float>(step) / static_cast<float>(steps);
      const auto curve = [&](float Ring::* f) {
        return b.*f +
               t / 2 *
                   (c.*f - a.*f + t * (2 * a.*f - 5 * b.*f + 4 * c.*f - d.*f + t * (3 * (b.*f - c.*f) + d.*f - a.*f)));
      };
      slices.push_back(
          {curve(&Ring::y), curve(&Ring::half_width), curve(&Ring::front), curve(&Ring::middle), curve(&Ring::back)});
    }
  }
  slices.push_back(rings.back());
  return slices;
}

/// Adds the sheet `vertex_at(row, across)`, where `across` runs from -1 to 1.
template <class VertexAt>
void add_sheet(Mesh& mesh, std::size_t rows, std::size_t columns, VertexAt vertex_at) {
  Matrix<Vertex> grid(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      grid(row, column) = vertex_at(row, 2 * static_cast<float>(column) / static_cast<float>(columns - 1) - 1);
    }
  }
  mesh.add_grid(grid);
}

std::vector<Ring> skull_slices(const Traits& traits) {
  std::array<Ring, 14> rings{{{110, 0, -8, -8, -8},
                              {106, 24, 22, -8, -38},
                              {94, 47, 52, -6, -66},
                              {76, 63, 73, -4, -85},
                              {53, 71, 85, 0, -95},
                              {27, 73, 90, 2, -98},
                              {0, 71.5F, 89, 6, -94},
                              {-27, 70, 90, 10, -80},
                              {-53, 65, 91, 13, -55},
                              {-78, 57, 90, 20, -22},
                              {-97, 44, 87, 36, 10},
                              {-110, 29, 85, 54, 36},
                              {-117, 15, 79, 64, 54},
                              {-119, 0, 68, 68, 68}}};
  const auto& skull = traits.skull;
  for (Ring& ring : rings) {
    ring.half_width *= skull.breadth * (1 + (skull.jaw_breadth - 1) * bump((ring.y + 80) / 40)) *
                       (1 + (skull.chin_breadth - 1) * ramp(ring.y, -85, -115));
    if (ring.y < 0) ring.y *= skull.length;
  }
  return slices_through(rings, [](float y) { return y > 35 ? 2.0F : y > -5 ? 1.0F : 1.3F; });
}

/// From -1 to 1: streaks that run away from the parting, or curls.
float strands(const Traits& traits, Vec3 at, float angle) {
  const std::uint32_t seed = traits.texture_seed;
  if (traits.hair.curly) return 0.6F * noise(angle * 13, at.y / 5, seed) + 0.4F * noise(angle * 26, at.y / 3, seed);
  const float side = at.x - traits.hair.parting;
  const float across = angle * 70 + 0.9F * std::copysign(ramp(std::abs(side), 0, 25), side) *
                                        std::max(0.0F, at.y - 20) * ramp(traits.hair.line, 40, 55);
  return 0.55F * noise(across / 2.6F, at.y / 45, seed) + 0.45F * noise(across / 7, at.y / 70, seed);
}

Vertex hair_at(const Traits& traits, Vec3 position, float strand) {
  return {position, traits.hair.colour * (1 + 0.55F * strand), 0.03F + 0.025F * strand};
}

/// The height above which hair grows, at a point of the skull.
float hairline(const Traits& traits, Vec3 at, float angle) {
  const auto& hair = traits.hair;
  const float around = std::abs(angle);
  const float swept = std::abs(at.x - hair.parting);
  const float front = hair.line + hair.temples * ramp(around, 0.1F, 0.7F) - hair.fringe * ramp(swept, 0, 55);
  if (hair.end_y < 0) return front + (-70 - front) * ramp(around, 0.7F, 1.75F);
  const float temple = front + (22 - front) * ramp(around, 0.72F, 1.1F);
  return temple - 38 * ramp(around, 1.1F, 1.36F) + 30 * bump((around - 1.68F) / 0.17F) - 45 * ramp(around, 1.85F, 2.4F);
}

Vertex skull_at(const Traits& traits, const Ring& ring, float angle) {
  const Vec3 bare = ring.at(angle);
  Vertex skin = face_at(traits, bare);
  const float frontal = ramp(std::abs(angle), 1.5F, 1.0F);
  skin.position = mix(bare, skin.position, frontal);
  skin.albedo = mix(skin.albedo, traits.skin.colour, ramp(std::abs(angle), 1.6F, 1.9F));

  const float above = bare.y - hairline(traits, bare, angle);
  if (above < -16) return skin;
  const float strand = strands(traits, bare, angle);
  const float cover = ramp(above + 4 * strand, -3, 4);
  const float thickness =
      traits.hair.volume * (0.35F + 0.65F * ramp(bare.y, -10, 70)) * ramp(above, -2, 26) *
          (1 - 0.25F * bump((bare.x - traits.hair.parting) / 6) * static_cast<float>(!traits.hair.curly)) +
      cover * (1.2F + (traits.hair.curly ? 2.2F : 0.8F) * strand);
  const Vertex hair =
      hair_at(traits, skin.position + normalized(bare - Vec3{0, std::min(bare.y, 20.0F), 0}) * thickness, strand);
  return {hair.position, mix(skin.albedo * (1 - 0.25F * ramp(above, -16, 0)), hair.albedo, cover),
          skin.gloss + (hair.gloss - skin.gloss) * cover};
}

void add_hanging_hair(Mesh& mesh, const Traits& traits) {
  constexpr std::size_t kRows = 44;
  add_sheet(mesh, kRows, 110, [&](std::size_t row, float across) {
    const float down = static_cast<float>(row) / (kRows - 1);
    const float y = 55 + (traits.hair.end_y - 55) * down;
    const float angle = kPi + across * (2.05F - 0.2F * ramp(y, 20, -90));  // Open at the face.
    const float strand = strands(traits, {0, y, 0}, angle);
    const float swell = 72 * traits.skull.breadth + traits.hair.volume * (0.6F + 0.5F * ramp(y, 60, -10)) +
                        2 * ramp(y, 60, 20) - 14 * square(ramp(down, 0.55F, 1.1F)) + 1.3F * strand -
                        9 * ramp(std::abs(across), 0.85F, 1.05F);
    const Ring ring{y + 9 * strand * square(down), swell, 1.15F * swell, 2, -1.25F * swell};
    return hair_at(traits, ring.at(angle), strand);
  });
}

/// A dished oval with a rim, swung out from the side of the skull. `side` is -1 or 1.
void add_ear(Mesh& mesh, const Traits& traits, float side) {
  constexpr std::size_t kRows = 24;
  const Vec3 root{side * 68 * traits.skull.breadth, -14, 8};
  const Vec3 backward{side * std::sin(traits.ear.flare), 0, -std::cos(traits.ear.flare)};
  const Vec3 outward{side * std::cos(traits.ear.flare), 0, std::sin(traits.ear.flare)};
  add_sheet(mesh, kRows, 16, [&](std::size_t row, float across) {
    const float latitude = kPi * static_cast<float>(row) / (kRows - 1);
    const float up = std::cos(latitude);
    const float back = side * across * std::sin(latitude);
    const float radius = std::hypot(up, back);
    const float hollow = bump((back + 0.2F) / 0.45F, (up + 0.1F) / 0.33F) +
                         0.5F * bump((radius - 0.68F) / 0.12F) * ramp(up, -0.6F, -0.1F);
    const Vec3 position = root + Vec3{side * 2.5F * up, 29 * traits.ear.length * up, 0} +
                          backward * (13 + 3 * up + back * (15 + 3 * up)) +
                          outward * (5 - 4 * hollow - 4 * ramp(radius, 0.85F, 1.05F));
    return Vertex{position, traits.skin.colour * Vec3{0.95F, 0.82F, 0.8F} * (1 - 0.5F * hollow), 0.03F};
  });
}

void add_neck(Mesh& mesh, const Traits& traits) {
  const float neck = 47 * traits.skull.breadth * traits.skull.jaw_breadth;
  const std::array<Ring, 6> rings{{{-30, neck + 6, 40, -10, -72},
                                   {-85, neck, 42, -10, -62},
                                   {-128, neck + 2, 36, -14, -66},
                                   {-152, neck + 26, 40, -20, -80},
                                   {-178, 150, 58, -22, -98},
                                   {-240, 190, 84, -20, -112}}};
  const std::vector<Ring> slices = slices_through(rings, [](float y) { return y > -80 || y < -170 ? 8.0F : 2.5F; });
  add_sheet(mesh, slices.size(), 61, [&](std::size_t row, float across) {
    const Vec3 at = slices[row].at(kPi * across);
    const float collar = -140 - 24 * bump(across / 0.35F);
    const Vec3 skin = traits.skin.colour * (0.55F + 0.33F * ramp(at.y, -95, -160));
    return Vertex{at, mix(skin, traits.shirt, ramp(at.y, collar + 2, collar - 2))};
  });
}

/// The point of the face's surface that lies in front of (x, y).
Vec3 front_point(const Mesh& face, float x, float y) {
  const auto distance = [&](const Vertex& vertex) {
    return vertex.position.z < 30 ? HUGE_VALF : square(vertex.position.x - x) + square(vertex.position.y - y);
  };
  return {x, y, std::ranges::min(face.vertices, {}, distance).position.z};
}

}  // namespace

Head make_head(std::uint64_t seed) {
  const Traits traits = draw_traits(seed);
  const std::vector<Ring> slices = skull_slices(traits);
  Head head;
  add_sheet(head.mesh, slices.size(), 181, [&](std::size_t row, float across) {
    // Columns crowd at the front, where the detail is.
    return skull_at(traits, slices[row], kPi * across * (0.42F + 0.58F * square(square(across))));
  });
  head.eyes = {front_point(head.mesh, -traits.eye.x, 0), front_point(head.mesh, traits.eye.x, 0)};
  add_neck(head.mesh, traits);
  if (traits.hair.end_y < 0) {
    add_hanging_hair(head.mesh, traits);
  } else {
    for (const float side : {-1.0F, 1.0F}) add_ear(head.mesh, traits, side);
  }
  return head;
}

Camera portrait_camera(Size size, Pose pose) {
  constexpr float kFrameHeight = 276;
  Camera camera{.size = size, .scale = 1, .pose = pose, .gamma = 2.2F};
  // Aim most of the way from the skull's centre to the face, as a photographer would.
  const Vec3 aim = project(camera, {0, -3, 55}) - project(camera, {});
  camera.target = {aim.x, -aim.y};
  camera.scale = static_cast<float>(size.height) / kFrameHeight;
  return camera;
}

}  // namespace facespace
