#include <opencv2/imgproc.hpp>
#include <set>

#include "facespace/appearance/parts.hpp"
#include "facespace/appearance/testing.hpp"
#include "facespace/store/archive.hpp"

namespace facespace::testing {
namespace {
using namespace appearance;

ShapeModel hand_shapes() {
  std::vector<Landmarks> shapes;
  for (std::size_t i = 0; i < 12; ++i) shapes.push_back(Hand(i, 16).landmarks);
  return ShapeModel::fit(shapes, 3);
}

TEST(ShapeModel, ParametersIgnorePose) {
  const ShapeModel model = hand_shapes();
  const std::vector<float> planted{0.1F, -0.05F, 0.02F};
  const Landmarks shape = Affine::similarity(70, 2, {300, -9})(model.shape_of(planted));
  EXPECT_LT(largest_difference(as_row(model.parameters_of(shape)), as_row(planted)), 1e-4);
}

TEST(Mesh, CoversTheHullOnceAndFollowsAnAffineMap) {
  Landmarks points = Bounds{{2, 3}, {40, 30}}.corners();
  points.insert(points.end(), {{9.3, 7.7}, {25, 20}, {25, 20}, {31.1, 4}});
  const std::vector<MeshPixel> pixels = rasterize(points, triangulate(points), {50, 50});
  ASSERT_EQ(pixels.size(), 39U * 28U);
  const Affine map{{2, 0.5}, {-1, 3}, {7, 8}};
  for (const MeshPixel& pixel : pixels) {
    const std::uint32_t row = pixel.index / 50;
    ASSERT_LT(length(pixel.in(map(points)) - map(Point{1.0 * (pixel.index % 50), 1.0 * row})), 1e-4);
  }
  const Landmarks steps(points.size(), {1, -2});
  EXPECT_LT(length(carry_steps(steps, triangulate(points), points, map(points))[4] - map.step({1, -2})), 1e-6);
}

TEST(TextureGrid, SteepestDescentIsTheNumericalDerivative) {
  const ShapeModel model = hand_shapes();
  const Landmarks& mean = model.mean();
  const TextureGrid grid(model, TextureFeatures::grey, 100);
  const Window window(bounds_of(mean), 100);
  const std::vector<MeshPixel> pixels = rasterize(window.to_pixels(mean), model.triangles(), window.size);
  const auto texture_at = [&](const Landmarks& motion, double step) {
    Landmarks shape = mean;
    for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = shape[i] + step * motion[i];
    std::vector<float> texture;
    for (const Point& at : warp(pixels, shape))
      texture.push_back(static_cast<float>(std::sin(3 * at.x) + at.x * at.y + at.y));
    return texture;
  };
  const std::vector<Landmarks> motions = motions_of(model, 3);
  const Matrix<float> images = grid.steepest_descent(texture_at(motions[0], 0), motions);
  for (std::size_t k = 0; k < motions.size(); ++k) {
    const std::vector<float> after = texture_at(motions[k], 1e-2);
    const std::vector<float> before = texture_at(motions[k], -1e-2);
    double wrong = 0;
    double whole = 0;
    for (std::size_t i = 0; i < after.size(); ++i) {
      wrong += std::abs((after[i] - before[i]) / 2e-2 - images(k, i));
      whole += std::abs(images(k, i));
    }
    EXPECT_LT(wrong, 0.01 * whole) << "parameter " << k;  // The slopes at the edge are one-sided.
  }
}

TEST(Resample, EqualsOpenCvsRemapOnEveryInstructionSet) {
  const cv::Size size(45, 40);
  std::vector<SourceLine> lines;
  cv::Mat2f places(size);
  for (int y = 0; y < size.height; ++y) {  // Whole 32nds of a pixel, which run past each edge.
    lines.push_back(
        {1UL * y * size.width, 1UL * size.width, {-4 + y / 32.0, y * 29 / 32.0 - 6}, {27 / 32.0, 3 / 32.0}});
    for (int x = 0; x < size.width; ++x) {
      const Point at = lines.back().start + 1.0 * x * lines.back().step;
      places(y, x) = cv::Vec2d(at.x, at.y);
    }
  }
  for (const int type : {CV_8UC1, CV_8UC3, CV_32FC1, CV_32FC3}) {
    cv::Mat source(23, 29, type), expected;
    cv::RNG(1).fill(source, cv::RNG::UNIFORM, 0, 256);
    for (const auto& way :
         {std::pair(Interpolation::linear, cv::INTER_LINEAR), {Interpolation::cubic, cv::INTER_CUBIC}}) {
      cv::remap(source, expected, places, cv::noArray(), way.second, cv::BORDER_REPLICATE);
      for_each_instruction_set([&] {
        EXPECT_LE(cv::norm(resample(source, lines, size, way.first), expected, cv::NORM_INF),
                  source.depth() == CV_8U ? 1 : 1e-3);
      });
    }
  }
}

TEST(TextureGrid, EdgesAgreeOnEveryInstructionSet) {
  const Hand hand(1, 16);
  const TextureGrid grid(hand_shapes(), TextureFeatures::gradients, 40);
  const auto sample = [&] {
    std::vector<std::uint8_t> texture(grid.values() + hand.landmarks.size() * Regression::kFeatures);
    const Cutout cutout(hand.picture, bounds_of(hand.landmarks), 0.5);
    grid.sample(cutout, hand.landmarks, texture);
    EdgeMap(cutout, Affine::similarity(50, 0.2, {48, 40}), 40, hand.landmarks)
        .describe(hand.landmarks, EdgeMap::Reach::patch, &texture[grid.values()]);
    return texture;
  };
  const std::vector<std::uint8_t> best = sample();
  for_each_instruction_set([&] { EXPECT_LE(largest_difference(as_row(sample()), as_row(best)), 1); });
}

/// Case 63: each algorithm must more than halve the error of a start that is two pixels off.
void expect_descent(const AppearanceModel& model, std::size_t points) {
  for (const FitAlgorithm algorithm : {FitAlgorithm::cascade, FitAlgorithm::alternating, FitAlgorithm::project_out}) {
    for (std::uint64_t seed = 100; seed < 103; ++seed) {
      const Hand hand(seed, points);
      const Fit fit =
          model.fit(hand.picture, {.algorithm = {algorithm}}, Affine::similarity(1, 0, {1.6, -1.2})(hand.landmarks));
      EXPECT_TRUE(fit.converged) << to_text(algorithm);
      EXPECT_LT(mean_distance(fit.landmarks, hand.landmarks), 1) << to_text(algorithm);
      EXPECT_LT(fit.costs.back(), fit.costs.front());
    }
  }
}

// Fitting takes room for the square of their number.
TEST(AppearanceModel, AFileWithMoreModesThanDimensionsIsRefused) {
  Archive archive;
  archive.put_texts("appearance.options", {});
  archive.put_numbers("appearance.shape.mean", std::array{0.0, 0.0, 1.0, 0.0, 0.0, 1.0});
  archive.put_numbers("appearance.shape.eigenvalues", std::vector<double>(7, 1));
  archive.put("appearance.shape.basis", Matrix<float>(7, 6));
  EXPECT_TRUE(refuses<ModelError>([&] { return AppearanceModel::get_from(archive); }, {"appearance.shape is"}));
}

// Case 63.
TEST(AppearanceModel, FindsAnObjectThatIsNoFaceAndFlagsFailures) {
  const AppearanceModel trained = AppearanceModel::train(hands(30, 6), {.face_size = 32});
  const AppearanceModel model = AppearanceModel::from_bytes(trained.to_bytes());
  expect_descent(model, 6);
  const Hand hand(200, 6);
  const Fit found = model.fit(hand.picture);
  EXPECT_LT(mean_distance(found.landmarks, hand.landmarks), 1);
  EXPECT_EQ(found.landmarks, trained.fit(hand.picture).landmarks);

  const Image noise{{{90, 90}}, random_bytes(90, 90, 1)};
  const Image dot{{{1, 1}}, Matrix<std::uint8_t>(1, 1)};
  const std::vector all{FitAlgorithm::cascade, FitAlgorithm::alternating, FitAlgorithm::project_out};
  for (const Fit& fit :
       {model.fit(noise), model.fit(dot), model.fit(hand.picture, {.algorithm = all, .box = {80, 60, 50, 50}}),
        model.fit(hand.picture, {.algorithm = all, .box = {-900, 0, 50, 50}})}) {
    EXPECT_FALSE(fit.converged);
    EXPECT_TRUE(std::isfinite(length(centroid(fit.landmarks)) + fit.costs.back() + fit.texture[0]));
  }

  Archive archive;
  model.put_into(archive);
  archive.put_numbers("appearance.step0.points", std::array{0.0, 1.0, 2.0, 3.0, 4.0, 6.0});
  EXPECT_TRUE(refuses<ModelError>([&] { return AppearanceModel::get_from(archive); }, {"step0"}));
}

TEST(AppearanceModel, FitsOnGreyLevels) {
  expect_descent(AppearanceModel::train(hands(10, 20), {.face_size = 32, .features = TextureFeatures::grey}), 20);
}

// Case 60.
TEST(AppearanceModel, GivesThePointsOfAnySchemeInOrder) {
  for (const std::size_t points : {5, 40, 68, 194}) {
    const std::string bytes = AppearanceModel::train(hands(10, points), {.face_size = 32}).to_bytes();
    const Hand hand(100, points);
    const Fit fit = AppearanceModel::from_bytes(bytes).fit(hand.picture);
    ASSERT_EQ(fit.landmarks.size(), points);
    EXPECT_LT(mean_distance(fit.landmarks, hand.landmarks), 1) << points;
  }
}

TEST(Examples, ComeOnceEachWayBeforeAnyComesAgain) {
  std::vector<Example> pictures;
  for (const double y : {0, 1, 2, 3}) pictures.push_back({{}, {{1, y}, {2, y}}});
  std::set<std::pair<double, double>> firsts;
  for (const Example& example : Examples{pictures, {1, 0}}.draw(8)) {
    EXPECT_EQ(example.shape[0].x, example.is_mirror_image ? -2 : 1);
    firsts.emplace(example.shape[0].x, example.shape[0].y);
  }
  EXPECT_EQ(firsts.size(), 8U);
}

// Case 62.
TEST(AppearanceModel, ToleratesPointsJustOffThePicture) {
  std::vector<Entry> entries = hands(3);
  Landmarks points = Hand(2).landmarks;
  points[0].x = Hand::kSize.width + 2;
  set_landmarks(entries[2], points);
  EXPECT_EQ(AppearanceModel::train(entries, {.face_size = 32}).images(), 3U);
}

// Case 62.
TEST(AppearanceModel, RefusesBadLandmarksByName) {
  Landmarks line;
  for (int i = 0; i < 8; ++i) line.push_back({5.0 * i, 3.0 * i});
  Landmarks with_nan = Hand(2).landmarks;
  with_nan[3].y = std::nan("");
  for (const Landmarks& bad :
       {Hand(2, 7).landmarks, with_nan, line, Affine::similarity(1, 0, {200, 0})(Hand(2).landmarks)}) {
    std::vector<Entry> entries = hands(5);
    set_landmarks(entries[2], bad);
    EXPECT_TRUE(refuses<DataError>([&] { return AppearanceModel::train(entries); }, {"hand2"}));
  }
}

}  // namespace
}  // namespace facespace::testing
