#include "facespace/render/render.hpp"

#include <algorithm>
#include <numbers>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/render/cast.hpp"
#include "facespace/render/head.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;

constexpr float kDegree = std::numbers::pi_v<float> / 180;

/// A white surface of `side` x `side` heights, given from its middle.
template <class Height>
Mesh surface(int side, Height height) {
  Matrix<float> heights(side, side);
  Matrix<float> albedo(side, side);
  std::ranges::fill(albedo.values(), 1.0F);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) heights(y, x) = height(x - side / 2, side / 2 - y);
  }
  return height_field(heights, albedo);
}

float level(const Image& image, std::size_t x, std::size_t y, std::size_t channel = 0) {
  return image.pixels.visit(
      [&](auto pixels) { return static_cast<float>(pixels(y, x * image.shape.channels + channel)); });
}

TEST(Render, ASphereFollowsLambertsLawAndDoesNotShadeItself) {
  const Mesh dome = surface(81, [](int x, int y) { return std::sqrt(static_cast<float>(40 * 40 - x * x - y * y)); });
  const Image image = render(dome, {.size = {81, 81}},
                             {.azimuth = 55, .elevation = 20, .strength = 0.7F, .fill = 0.1F, .ambient = 0.1F});
  const Vec3 lamp{std::sin(55 * kDegree) * std::cos(20 * kDegree), std::sin(20 * kDegree),
                  std::cos(55 * kDegree) * std::cos(20 * kDegree)};
  for (int y = -24; y <= 24; ++y) {
    for (int x = -24; x <= 24; ++x) {
      const Vec3 normal = Vec3{float(x), float(y), std::sqrt(float(1600 - x * x - y * y))} * (1.0F / 40);
      ASSERT_NEAR(level(image, 40 + x, 40 - y),
                  255 * (0.7F * std::max(0.0F, dot(normal, lamp)) + 0.1F * normal.z + 0.1F), 1.5);
    }
  }
}

TEST(Render, TheLampStaysWithTheCameraWhenAPlaneTurns) {
  const Mesh plane = surface(21, [](int, int) { return 0.0F; });
  const Image image = render(plane, {.size = {5, 5}, .pose = {.yaw = 40}, .gamma = 2}, {.azimuth = -20});
  EXPECT_NEAR(level(image, 2, 2), 255 * std::sqrt(std::cos(60 * kDegree)), 1e-3);
}

TEST(Render, AStepCastsAShadowAsLongAsTheLampsSlopeSays) {
  const Mesh step = surface(61, [](int x, int) { return x > 10 ? 10.0F : 0.0F; });
  Lighting lighting{.azimuth = 60, .ambient = 0.2F};
  const Image shaded = render(step, {.size = {61, 61}}, lighting);
  lighting.cast_shadows = false;
  const Image unshaded = render(step, {.size = {61, 61}}, lighting);
  const float edge = 41 - 10 * std::tan(60 * kDegree);
  for (std::size_t x = 1; x < 39; ++x) {
    EXPECT_NEAR(level(unshaded, x, 30), 255 * 0.7F, 1e-3);
    if (std::abs(x - edge) < 2) continue;
    EXPECT_NEAR(level(shaded, x, 30), 255 * (x < edge ? 0.7F : 0.2F), 1e-3) << x;
  }
}

TEST(Render, AFlatHeightFieldGivesBackItsAlbedoAndBlendsItsEdge) {
  auto albedo = SamplesView(testing::random_bytes(6, 3 * 9, 1)).to<float>();
  for (float& value : albedo.values()) value /= 255;
  const Image image = render(height_field(Matrix<float>(6, 9), albedo), {.size = {9, 6}, .supersampling = 1}, {});
  for (std::size_t i = 0; i < albedo.size(); ++i) {
    ASSERT_NEAR(level(image, i / 3 % 9, i / 27, i % 3), 255 * albedo.data()[i], 1e-2);
  }
  const Image square = render(surface(5, [](int, int) { return 0.0F; }), {.size = {7, 7}}, {});
  EXPECT_EQ(level(square, 0, 3), 0);
  EXPECT_NEAR(level(square, 1, 3), 127.5, 1e-3);
  EXPECT_NEAR(level(square, 1, 1), 63.75, 1e-3);
}

TEST(Render, PoseTurnsPointsAsDocumented) {
  const auto expect_at = [](Pose pose, Vec3 point, float x, float y) {
    const Vec3 at = project({.size = {101, 61}, .scale = 2, .pose = pose}, point);
    EXPECT_NEAR(at.x, x, 1e-4);
    EXPECT_NEAR(at.y, y, 1e-4);
  };
  expect_at({.yaw = 30}, {0, 0, 10}, 60, 30);
  expect_at({.pitch = 30}, {0, 0, 10}, 50, 20);
  expect_at({.roll = 90}, {10, 0, 0}, 50, 10);
  expect_at({.yaw = 90, .pitch = 90, .roll = 90}, {0, 10, 0}, 50, 50);
}

TEST(Render, RefusesWhatItCannotDraw) {
  EXPECT_TRUE(refuses<OptionError>([] { (void)render({}, {.size = {5000, 10}}, {}); }, {"5000x10"}));
  EXPECT_TRUE(refuses<OptionError>([] { (void)render({}, {}, {.azimuth = NAN}); }, {"finite"}));
  EXPECT_TRUE(refuses<DataError>([] { (void)render({.triangles = {{0, 1, 2}}}, {}, {}); }, {"vertex 2"}));
  EXPECT_TRUE(refuses<DataError>([] { (void)height_field(Matrix<float>(4, 4), Matrix<float>(4, 8)); }, {"8x4"}));
  EXPECT_EQ(level(render({}, {}, {.background = {1, 0, 0}}), 0, 0), 255);
}

TEST(Head, PupilsAppearWhereTheEyesProject) {
  for (const Pose pose : {Pose{}, Pose{25, -10, 15}, Pose{-25, 12, -30}}) {
    const Head head = make_head(static_cast<std::uint64_t>(30 + pose.roll));
    const Camera camera = portrait_camera({240, 276}, pose);  // A pixel is a millimetre.
    const Image image = render(head.mesh, camera, {.strength = 0, .ambient = 1});
    for (const Vec3 eye : head.eyes) {
      const auto seen = [&](float dx) {
        const Vec3 at = project(camera, eye + Vec3{dx, -0.6F, 0});
        return level(image, std::lround(at.x), std::lround(at.y), 2);
      };
      EXPECT_LT(seen(0), 40);
      EXPECT_GT(std::min(seen(-8), seen(8)), 80);  // The whites, shaded by the lids.
    }
  }
}

TEST(Head, EverySeedGivesItsOwnSoundMesh) {
  float previous = 0;
  for (const std::uint64_t seed : {0UL, 1UL, 2UL, 3UL, 4UL, 5UL, 6UL, UINT64_MAX}) {
    const Head head = make_head(seed);
    EXPECT_TRUE(std::ranges::all_of(head.mesh.vertices, [](const Vertex& vertex) {
      const auto [least, most] = std::minmax({vertex.albedo.x, vertex.albedo.y, vertex.albedo.z});
      return std::isfinite(dot(vertex.position, vertex.normal)) && least >= 0 && most <= 1;
    })) << seed;
    EXPECT_NEAR(head.eyes[1].x - head.eyes[0].x, 64, 11);
    EXPECT_NE(head.eyes[0].x, previous);
    previous = head.eyes[0].x;
  }
}

TEST(Cast, WritesTheSameFoldersWithAnyNumberOfThreads) {
  const testing::ScratchFolder folder;
  const CastOptions options{.people = 2, .strangers = 1, .train_views = 3, .test_views = 2, .size = {48, 56}};
  const Cast cast = write_cast(folder / "a", options);
  set_thread_count(1);
  const Cast again = write_cast(folder / "b", options);
  set_thread_count(0);
  ASSERT_EQ(cast.train.size(), 6U);
  ASSERT_EQ(cast.test.size(), 4U);
  ASSERT_EQ(cast.strangers.size(), 2U);
  EXPECT_EQ(cast.train[5].path, folder / "a/train/person-2/03.png");
  EXPECT_EQ(cast.test[2].label, "person-2");
  EXPECT_EQ(cast.strangers[1].path, folder / "a/strangers/stranger-1/02.png");
  EXPECT_EQ(read_image(cast.strangers[1].path).shape.size, options.size);
  for (std::size_t i = 0; i < cast.test.size(); ++i) {
    EXPECT_EQ(read_file(cast.test[i].path), read_file(again.test[i].path));
    EXPECT_NE(read_file(cast.test[i].path), read_file(cast.test[(i + 1) % 4].path));
    EXPECT_NEAR(cast.test[i].eyes[0].x + cast.test[i].eyes[1].x, 47, 6);
  }
  EXPECT_TRUE(refuses<FileError>([&] { write_cast(folder.write("file", ""), options); }, {"file", "choose another"}));
  EXPECT_TRUE(refuses<OptionError>([&] { write_cast(folder.path(), {.test_views = 100}); }, {"99 views"}));
}

}  // namespace
}  // namespace facespace
