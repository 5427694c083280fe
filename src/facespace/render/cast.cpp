#include "facespace/render/cast.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/folders.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/random.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/render/head.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostPeople = 10'000;
constexpr std::size_t kMostViews = 99;
// The face fills the frame, as in a crop.
constexpr float kZoom = 1.5F;
constexpr float kBelowCentre = 10;  ///< Millimetres.

/// The ranges from which a picture's light and pose are drawn.
struct Conditions {
  float least_azimuth, most_azimuth, elevation;
  float soft_light;  ///< Relative to a well-lit room.
  Pose turn;
  float shift;  ///< Millimetres.
};
constexpr Conditions kMild{0, 30, 20, 1, {6, 3, 2}, 1.5F};
constexpr Conditions kHard{30, 55, 20, 0.6F, {6, 3, 2}, 1.5F};

/// Renders view number `index`. Views are lit from the left and the right in turn.
CastPicture write_view(const Head& head, const Conditions& conditions, Size size, std::size_t index, Random random,
                       CastPicture picture) {
  const auto within = [&](float most) { return static_cast<float>(random.uniform(-most, most)); };
  Camera camera =
      portrait_camera(size, {within(conditions.turn.yaw), within(conditions.turn.pitch), within(conditions.turn.roll)});
  camera.scale *= kZoom;
  camera.target = camera.target + Vec3{within(conditions.shift), within(conditions.shift) - kBelowCentre};
  const auto azimuth = static_cast<float>(random.uniform(conditions.least_azimuth, conditions.most_azimuth));
  const Lighting lighting{.azimuth = index % 2 == 0 ? -azimuth : azimuth,
                          .elevation = 15 + within(conditions.elevation),
                          .strength = 0.8F + within(0.15F),
                          .fill = 0.25F * conditions.soft_light,
                          .ambient = 0.13F * conditions.soft_light,
                          .background = Vec3{0.3F, 0.33F, 0.37F} * (conditions.soft_light * (1 + within(0.15F)))};
  write_image(picture.path, render(head.mesh, camera, lighting));
  picture.eyes = {project(camera, head.eyes[0]), project(camera, head.eyes[1])};
  return picture;
}

}  // namespace

Cast write_cast(const std::filesystem::path& folder, const CastOptions& options) {
  if (std::max(options.people, options.strangers) > kMostPeople ||
      std::max(options.train_views, options.test_views) > kMostViews) {
    throw OptionError(
        std::format("the cast is too large; ask for at most {} people and {} views", kMostPeople, kMostViews));
  }
  Cast cast{std::vector<CastPicture>(options.people * options.train_views),
            std::vector<CastPicture>(options.people * options.test_views),
            std::vector<CastPicture>(options.strangers * options.test_views)};
  Stage stage("Rendering faces", cast.train.size() + cast.test.size() + cast.strangers.size());
  parallel_for(options.people + options.strangers, [&](std::size_t actor) {
    const Head head = make_head(options.seed + actor);
    Random random(~(options.seed + actor));
    const bool stranger = actor >= options.people;
    const std::size_t number = stranger ? actor - options.people : actor;
    const std::string label = std::format("{}-{}", stranger ? "stranger" : "person", number + 1);
    const auto write_views = [&](const char* part, std::vector<CastPicture>& pictures, std::size_t views,
                                 const Conditions& conditions) {
      const std::uint64_t seed = random.bits();
      if (views > 0) make_folder(folder / part / label);
      parallel_for(views, [&](std::size_t view) {
        pictures[number * views + view] =
            write_view(head, conditions, options.size, view, Random(seed + view),
                       {folder / part / label / std::format("{:02}.png", view + 1), label});
        stage.advance();
      });
    };
    if (stranger) return write_views("strangers", cast.strangers, options.test_views, kHard);
    write_views("train", cast.train, options.train_views, kMild);
    write_views("test", cast.test, options.test_views, kHard);
  });
  return cast;
}

}  // namespace facespace
