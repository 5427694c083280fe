#include <numbers>

#include "facespace/base/error.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/render/head.hpp"
#include "facespace/shape/relief.hpp"
#include "facespace/shape/synthetic.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;

constexpr Size kStudioSize{56, 64};
const std::vector<Lamp> kStudioLamps{{0, 0},   {-25, 10}, {25, -10}, {10, 30},   {-10, -30}, {50, 20},
                                     {-50, 0}, {40, -30}, {-35, 40}, {-65, -20}, {70, 0},    {0, 55}};

/// Frames the face from the brows to the mouth.
Camera studio_camera(const Head& head) {
  const float eye_distance = head.eyes[1].x - head.eyes[0].x;
  return {.size = kStudioSize,
          .scale = 0.54F * static_cast<float>(kStudioSize.width) / eye_distance,
          .target = {0, head.eyes[0].y - 0.42F * eye_distance}};
}

Entry studio_picture(const Head& head, const Lamp& lamp) {
  const Lighting lighting{static_cast<float>(lamp.azimuth), static_cast<float>(lamp.elevation)};
  return {.source = "head.png", .content = render(head.mesh, studio_camera(head), lighting)};
}

std::vector<Entry> studio_pictures(const Head& head) {
  std::vector<Entry> entries;
  for (const Lamp& lamp : kStudioLamps) entries.push_back(studio_picture(head, lamp));
  return entries;
}

double degrees_between(Vec3 a, Vec3 b) {
  return std::atan2(std::sqrt(dot(cross(a, b), cross(a, b))), dot(a, b)) * 180 / std::numbers::pi;
}

/// The head's own normals are drawn as colours, to compare with.
double mean_normal_error(const Surface& surface, Head head) {
  for (Vertex& vertex : head.mesh.vertices) vertex.albedo = (vertex.normal + Vec3{1, 1, 1}) * 0.5F;
  const Image truth = render(head.mesh, studio_camera(head),
                             {.strength = 0, .ambient = 1, .cast_shadows = false, .background = {0.5F, 0.5F, 1}});
  double sum = 0;
  for (std::size_t i = 0; i < kStudioSize.area(); ++i) {
    const float* colour = truth.pixels.as<float>()->data() + 3 * i;
    sum += degrees_between(Vec3{colour[0], colour[1], colour[2]} - Vec3{1, 1, 1} * 127.5F,
                           surface.normal(i % kStudioSize.width, i / kStudioSize.width));
  }
  return sum / static_cast<double>(kStudioSize.area());
}

/// A dome with a nose and a pattern, both of which change with `person`.
Surface dome(int person) {
  const auto [width, height] = kStudioSize;
  const auto shift = static_cast<float>(person);
  Surface surface{{height, width}, {height, 3 * width}, {height, width}};
  for (std::size_t row = 0; row < height; ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      const float x = static_cast<float>(column) - 27.5F;
      const float y = static_cast<float>(row) - 31.5F;
      const auto spot = [&](float from_x, float from_y) { return std::exp(-(from_x * from_x + from_y * from_y) / 40); };
      surface.depth(row, column) = 4 - x * x / (55 + 4 * shift) - y * y / 150 + (5 + std::sin(2 * shift)) * spot(x, y);
      surface.albedo(row, column) =
          0.7F - (0.4F + 0.1F * std::cos(shift)) * spot(std::abs(x) - 13, y + 12) - 0.3F * spot(x / 2, y - 18);
    }
  }
  const Slopes slopes = slopes_of(as_row(surface.depth.values()), kStudioSize);
  for (std::size_t i = 0; i < kStudioSize.area(); ++i)
    surface.set_normal(i % width, i / width, normalized({-slopes.right(0, i), -slopes.up(0, i), 1}));
  return surface;
}

MorphableModel model_of_domes() {
  std::vector<Surface> surfaces;
  for (const int person : {0, 1, 2, 4, 5, 6}) surfaces.push_back(dome(person));
  return MorphableModel::build(surfaces);
}

Entry view_of(const Surface& surface, const ViewOptions& view) {
  return {.source = "dome.png", .label = "dome", .content = render_views(surface, {&view, 1}, 20).front()};
}

TEST(Stereo, RecoversTheNormalsOfRenderedFaces) {
  for (const std::size_t seed : {1, 2, 3, 4}) {
    const Head head = make_head(seed);
    const std::vector<Entry> pictures = studio_pictures(head);
    const double known = mean_normal_error(recover_surface(pictures, {}, kStudioLamps).surface, head);
    const double unknown = mean_normal_error(recover_surface(pictures).surface, head);
    RecordProperty("degrees_" + to_text(seed), to_text(known) + " " + to_text(unknown));
    EXPECT_LT(known, 5) << seed;
    EXPECT_LT(unknown, 10) << seed;
  }
}

TEST(Stereo, RecoversDepthAndAlbedoWithEveryInstructionSet) {
  const Surface truth = dome(3);
  std::vector<Entry> pictures;
  for (const Lamp& lamp : kStudioLamps) pictures.push_back(view_of(truth, {lamp.azimuth, lamp.elevation, 1, 0}));
  testing::for_each_instruction_set([&] {
    Recovery found = recover_surface(pictures, {}, kStudioLamps);
    const float offset = truth.depth(32, 28) - found.surface.depth(32, 28);
    for (float& depth : found.surface.depth.values()) depth += offset;
    EXPECT_LT(testing::largest_difference(found.surface.depth, truth.depth), 0.5);  // Of a range of 20.
    EXPECT_LT(testing::largest_difference(found.surface.albedo, truth.albedo), 0.03);
    EXPECT_LT(found.misfit, 0.05);
  });
}

TEST(Stereo, RefusesWhatLeavesTheShapeOpen) {
  const std::vector<Entry> same(3, view_of(dome(0), {}));
  const std::vector<Lamp> level{{-30, 0}, {0, 0}, {30, 0}};
  EXPECT_TRUE(refuses<DataError>([&] { return recover_surface(same); }, {"three different lights"}));
  EXPECT_TRUE(refuses<DataError>([&] { return recover_surface(same, {}, level); }, {"one plane"}));
  EXPECT_TRUE(refuses<DataError>([&] { return recover_surface(same, {}, kStudioLamps); }, {"3 pictures", "12 lights"}));
  EXPECT_TRUE(refuses<DataError>([&] { return recover_surface(same, {.lights = "names"}); }, {"dome.png"}));
}

TEST(Stereo, LightsLoadAsPeopleSaveThem) {
  const testing::ScratchFolder folder;
  const std::vector<Entry> two(2);
  for (const char* text : {"# lamps\n0  0\n-32.5 15 2\n", "\xef\xbb\xbf\"0\",\"0\"\r-32.5, 15,2,\r",
                           "azimuth;elevation\n0;0\n-32,5;15;2\n;;"}) {
    const Lamp lamp = read_lamps(folder.write("lights.txt", text), two).at(1);
    EXPECT_EQ((std::array{lamp.azimuth, lamp.elevation, lamp.strength}), (std::array{-32.5, 15.0, 2.0})) << text;
  }
  EXPECT_TRUE(refuses<DataError>([&] { return read_lamps(folder.write("lights.txt", "0 0\n30\n"), two); }, {"line 2"}));
}

TEST(Morphable, FindsTheLightAndThePose) {
  const MorphableModel model = model_of_domes();
  for (const double side : {-1, 1}) {
    const SurfaceFit fit =
        model.fit(view_of(dome(3), {.azimuth = -30 * side, .elevation = 15, .yaw = 15 * side, .roll = 5}));
    EXPECT_NEAR(fit.pose.yaw, 15 * side, 5);
    EXPECT_NEAR(fit.pose.roll, 5, 2);
    EXPECT_LT(degrees_between(fit.lamp.vector(), Lamp{-30 * side, 15}.vector()), 6);
  }
}

TEST(Morphable, AFitUnderItsOwnLightIsThePhotograph) {
  const testing::ScratchFolder folder;
  model_of_domes().save(folder / "domes.fsm");
  const Entry photograph = view_of(dome(3), {.azimuth = 15, .no_shadows = true});
  const SurfaceFit fit = MorphableModel::load(folder / "domes.fsm").fit(photograph);
  save_surface(fit.surface, folder / "fit.fss");
  const Entry again = view_of(load_surface(folder / "fit.fss"),
                              {fit.lamp.azimuth, fit.lamp.elevation, fit.lamp.strength, fit.ambient, true});
  EXPECT_LT(
      testing::largest_difference(std::get<Image>(again.content).pixels, std::get<Image>(photograph.content).pixels),
      4);
  EXPECT_TRUE(refuses<ModelError>([&] { return load_surface(folder / "domes.fsm"); }, {"not a surface"}));
  EXPECT_TRUE(refuses<ModelError>([&] { return MorphableModel::load(folder / "fit.fss"); }, {"not a morphable"}));
}

TEST(Synthetic, AViewIsWhatTheCameraWouldHaveSeen) {
  const auto crop_of = [](const ViewOptions& view) {
    return Matrix<float>::copy_of(ConstView<float>(
        std::get<Image>(view_of(dome(3), view).content).pixels.as<float>()->data(), 1, kStudioSize.area()));
  };
  const SyntheticViews views =
      synthetic_views(crop_of({}), {kStudioSize}, model_of_domes(), std::array{Synthesis::light});
  const auto mark = std::ranges::find(views.marks, " (synthetic: azimuth 40, elevation 15)");
  ASSERT_NE(mark, views.marks.end());
  EXPECT_EQ(origin_of_view("dome.png" + *mark), "dome.png");
  const Matrix<float> real = crop_of({40, 15});
  EXPECT_LT(testing::largest_difference(views.crops.middle_rows(mark - views.marks.begin(), 1), real),
            testing::largest_difference(crop_of({}), real) / 3);
}

}  // namespace
}  // namespace facespace
