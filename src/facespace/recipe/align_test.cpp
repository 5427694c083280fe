#include "facespace/recipe/align.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/random.hpp"
#include "facespace/dataset/output_folder.hpp"
#include "facespace/image/warp.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {
using namespace facespace::testing;

template <class Level>
Image painted(Size size, Level level) {
  Matrix<float> pixels(size.height, size.width);
  for (std::size_t y = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x) pixels(y, x) = static_cast<float>(level(x, y));
  }
  return {{size}, std::move(pixels)};
}

TEST(Warp, KeepsARampInPlaceAtEveryScale) {
  const auto ramp = [](double x, double y) { return 0.1 * x + 0.2 * y; };
  const Image source = painted({700, 700}, ramp);
  for (const double scale : {0.4, 1.0, 2.5, 7.3, 15.0}) {
    const Affine map = Affine::similarity(scale, 0.3, {200.25, 100.5});
    const Image expected =
        painted({20, 24}, [&](double x, double y) { return ramp(map(Point{x, y}).x, map(Point{x, y}).y); });
    // A slip of half a source pixel would show as 0.15.
    EXPECT_LT(largest_difference(warp_affine(source, map, {20, 24}).pixels, expected.pixels), 0.04) << scale;
  }
}

TEST(Warp, AveragesDetailThatIsTooFineForTheResult) {
  const Image stripes = painted({700, 700}, [](std::size_t x, std::size_t) { return x % 2 * 200; });
  const Image grey = painted({20, 24}, [](double, double) { return 100; });
  for (const double scale : {3.7, 4.0, 9.1, 15.0}) {
    // Sampling without averaging is off by up to 100.
    EXPECT_LT(largest_difference(warp_affine(stripes, Affine::similarity(scale, 0.2, {200, 100}), {20, 24}).pixels,
                                 grey.pixels),
              12)
        << scale;
  }
}

TEST(Align, GivesOneCropHoweverTheFaceLies) {
  const auto pattern = [](Point p) { return 120 + 50 * std::sin(p.x / 9) + 50 * std::cos(p.y / 7); };
  const Image expected = painted(kFaceSize, [&](double x, double y) { return pattern({x, y}); });
  const std::array<Point, 3> places = standard_places(kFaceSize);
  Random random(3);
  for (int trial = 0; trial < 8; ++trial) {
    const Affine to_photo = Affine::similarity(random.uniform(0.8, 1.6), random.uniform(-3, 3), {250, 250});
    const std::array marks{to_photo(places[0]), to_photo(places[1]), to_photo(places[2])};
    const Affine to_crop = affine_between(marks, places).value_or(Affine{});
    const Entry photo{.content =
                          painted({500, 500}, [&](double x, double y) { return pattern(to_crop(Point{x, y})); })};
    const std::array eyes_swapped{marks[1], marks[0], marks[2]};
    const std::vector<FaceCrop> crops =
        align_faces(photo, {.warp = trial % 2 == 0 ? Warp::affine : Warp::similarity}, eyes_swapped);
    EXPECT_LT(largest_difference(crops.at(0).crop.pixels, expected.pixels), 1) << trial;
  }
}

TEST(Align, RefusesLandmarksThatAreNoFace) {
  const Entry photo{.source = "a.png", .content = painted({100, 100}, [](double x, double) { return x; })};
  const auto aligning = [&](const std::vector<Point>& points, Warp warp = Warp::similarity) {
    return [=] { return align_faces(photo, {.warp = warp}, points); };
  };
  EXPECT_TRUE(refuses<DataError>(aligning({{30, 30}, {30, 30}}), {"a.png", "cannot be a face"}));
  EXPECT_TRUE(refuses<DataError>(aligning({{30, 30}, {60, 30}, {45, 30}}), {"cannot be a face"}));
  EXPECT_TRUE(refuses<DataError>(aligning({{30, 30}, {60, NAN}}), {"cannot be a face"}));
  EXPECT_TRUE(refuses<DataError>(aligning({{930, 30}, {960, 30}}), {"outside"}));
  EXPECT_TRUE(refuses<DataError>(aligning({{30, 30}, {60, 30}}, Warp::affine), {"no mouth"}));
  EXPECT_TRUE(refuses<DataError>(aligning(std::vector<Point>(7)), {"7 landmarks"}));
}

TEST(OutputFolder, GivesEachLabelAndSourceItsOwnPlaceInside) {
  OutputGuard guard;
  OutputFolder folder("out", guard);
  const std::vector<std::string> labels{"..",  "../x",  "/etc", "a/b", "a_b",
                                        "A_B", "a_b-2", "",     ".",   std::string(999, 'n')};
  std::set<std::filesystem::path> paths, subfolders;
  for (const std::string& label : labels) {
    for (const char* source : {"a/1.jpg", "b/1.png", "1-2.png", ".."}) {
      const std::filesystem::path path = folder.name_for({.source = source}, label).lexically_normal();
      EXPECT_EQ(path.parent_path().parent_path(), "out") << path;
      EXPECT_TRUE(paths.insert(path).second) << path;
      subfolders.insert(path.parent_path());
    }
  }
  EXPECT_EQ(subfolders.size(), labels.size());
}

class AlignRealData : public RealData {};

TEST_F(AlignRealData, TellsPhotosFromCropsInAnyOrder) {
  for (const auto& [name, photos] : {std::pair{"yalea", true},
                                     {"bioid", true},
                                     {"imm", true},
                                     {"orl", false},
                                     {"extyaleb", false},
                                     {"yaleb50", false}}) {
    std::vector<Entry> entries = collect(std::array{data_folder() / name}).entries;
    EXPECT_EQ(look_like_photos(entries), photos) << name;
    std::ranges::reverse(entries);
    EXPECT_EQ(look_like_photos(entries), photos) << name;
  }
}

}  // namespace
}  // namespace facespace
