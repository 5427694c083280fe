#include "facespace/shape/synthetic.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/shape/relief.hpp"

namespace facespace {
namespace {

constexpr std::string_view kSyntheticMark = " (synthetic: ";

std::vector<ViewOptions> other_lights() {
  std::vector<ViewOptions> views;
  for (const double elevation : {-40, -20, 20, 40, 60, 85}) views.push_back({0, elevation});
  for (const double azimuth : {-105, -80, -60, -40, -20, 20, 40, 60, 80, 105}) {
    for (const double elevation : {-35, -10, 15, 45}) views.push_back({azimuth, elevation});
  }
  return views;
}

/// Lit evenly, since the picture keeps its own shading.
std::vector<ViewOptions> other_poses() {
  std::vector<ViewOptions> views;
  for (const double yaw : {-40, -20, 0, 20, 40}) {
    for (const double pitch : {-20, 0, 20}) {
      if (yaw != 0 || pitch != 0) views.push_back({.strength = 0, .ambient = 1, .yaw = yaw, .pitch = pitch});
    }
  }
  return views;
}

/// Which crop, and its fit.
std::optional<std::pair<std::size_t, SurfaceFit>> best_explained(SamplesView crops, Shape shape,
                                                                 const MorphableModel& model) {
  constexpr std::size_t kMostTried = 8;
  std::optional<std::pair<std::size_t, SurfaceFit>> best;
  for (std::size_t row = 0; row < std::min(crops.rows(), kMostTried); ++row) {
    try {
      SurfaceFit fit = model.fit(as_image(crops.middle_rows(row, 1), shape));
      if (!best || fit.misfit < best->second.misfit) best.emplace(row, std::move(fit));
    } catch (const DataError&) {  // A black picture has no other views.
    }
  }
  return best;
}

void paint_with(const Image& picture, Surface& surface) {
  surface.albedo = conform(picture, surface.albedo_shape()).pixels.to<float>();
  for (float& level : surface.albedo.values()) level /= 255;
  surface.gamma = 1;
}

}  // namespace

std::span<const std::string_view> names_of(Synthesis /*unused*/) {
  static constexpr std::array<std::string_view, 2> kNames{"light", "pose"};
  return kNames;
}

SyntheticViews synthetic_views(SamplesView crops, Shape shape, const MorphableModel& model,
                               std::span<const Synthesis> kinds) {
  check_face_size(shape.size);
  auto best = best_explained(crops, shape, model);
  if (!best) return {};
  SyntheticViews made{best->first};
  Surface& surface = best->second.surface;
  const auto wanted = [&](Synthesis kind) { return kinds.empty() || std::ranges::count(kinds, kind) != 0; };
  std::vector<Image> pictures;
  if (wanted(Synthesis::light)) {
    pictures = render_views(surface, other_lights());
    for (const ViewOptions& view : other_lights())
      made.marks.push_back(std::format("{}azimuth {}, elevation {})", kSyntheticMark, view.azimuth, view.elevation));
  }
  if (wanted(Synthesis::pose)) {
    paint_with(as_image(crops.middle_rows(made.origin, 1), shape), surface);
    std::ranges::move(render_views(surface, other_poses(), surface.size().width / 2), std::back_inserter(pictures));
    for (const ViewOptions& view : other_poses())
      made.marks.push_back(std::format("{}yaw {}, pitch {})", kSyntheticMark, view.yaw, view.pitch));
  }
  Matrix<std::uint8_t> rows(pictures.size(), shape.values());
  for (std::size_t i = 0; i < pictures.size(); ++i) conform_into(pictures[i], shape, rows.row(i));
  made.crops = std::move(rows);
  return made;
}

std::optional<std::string_view> origin_of_view(std::string_view source) {
  const std::size_t mark = source.rfind(kSyntheticMark);
  if (mark == std::string_view::npos || !source.ends_with(')')) return {};
  return source.substr(0, mark);
}

}  // namespace facespace
