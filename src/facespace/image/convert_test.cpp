#include "facespace/image/convert.hpp"

#include <limits>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "facespace/base/error.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/image/montage.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;
using Values = std::vector<double>;

template <class T>
Samples rows_of(std::size_t rows, const std::vector<T>& values) {
  return Matrix<T>::copy_of(ConstView<T>(values.data(), rows, values.size() / rows));
}

Samples bytes_of(std::size_t rows, const std::vector<std::uint8_t>& values) { return rows_of(rows, values); }

Values values_of(SamplesView samples) {
  const Matrix<double> copy = samples.to<double>();
  return {copy.values().begin(), copy.values().end()};
}

TEST(Conform, GreyIsRec601LumaInEveryType) {
  const Samples primaries = bytes_of(1, {255, 0, 0, 0, 255, 0, 0, 0, 255, 77, 77, 77});
  const Values luma = {76.245, 149.685, 29.07, 77};
  for (const Samples& pixels : {primaries, Samples(primaries.to<float>()), Samples(primaries.to<double>())}) {
    const Values grey = values_of(conform({{{4, 1}, 3}, pixels}, {{4, 1}, 1}).pixels);
    for (std::size_t i = 0; i < 4; ++i) EXPECT_NEAR(grey[i], luma[i], pixels.as<std::uint8_t>() ? 0.5 : 1e-4);
  }
}

TEST(Conform, ShrinksAsOpenCvDoesToWithinRounding) {
  const Samples pixels = testing::random_bytes(83, 61, 1);
  for (const Size size : {Size{60, 82}, Size{23, 31}, Size{61, 7}, Size{2, 83}}) {
    for (const Samples& levels : {pixels, Samples(pixels.to<float>())}) {
      const Image picture{{{61, 83}}, levels};
      cv::Mat expected;
      cv::resize(as_mat(picture), expected, cv::Size(size.width, size.height), 0, 0, cv::INTER_AREA);
      const Image shrunk = conform(picture, {size});
      EXPECT_LE(cv::norm(as_mat(shrunk), expected, cv::NORM_INF), levels.as<float>() ? 1e-3 : 1);
      EXPECT_LE(cv::norm(as_mat(shrunk), expected, cv::NORM_L1), 0.01 * size.area());
    }
  }
}

TEST(Conform, AveragesToShrinkAndInterpolatesToGrow) {
  const Image stripes = to_image(bytes_of(1, {0, 0, 90, 30, 30, 210}));
  EXPECT_EQ(values_of(conform(stripes, {{2, 1}, 1}).pixels), (Values{30, 90}));
  EXPECT_EQ(values_of(conform(stripes, {{2, 2}, 1}).pixels), (Values{30, 90, 30, 90}));
  EXPECT_EQ(values_of(conform(stripes, {{1, 1}, 3}).pixels), (Values{60, 60, 60}));
  EXPECT_EQ(values_of(conform(to_image(bytes_of(1, {0, 100})), {{4, 1}, 1}).pixels), (Values{0, 25, 75, 100}));
  EXPECT_TRUE(refuses<DataError>([&] { (void)conform(Image{}, {{2, 2}, 1}); }, {"0x0"}));
}

TEST(Conform, ReadsACropInPlace) {
  const Matrix<std::uint8_t> whole = testing::random_bytes(20, 30, 1);
  const auto crop = whole.view().middle_rows(2, 10).middle_cols(3, 12);
  for (const Shape shape : {Shape{{12, 10}, 1}, Shape{{5, 4}, 3}}) {
    std::vector<double> row(shape.values());
    conform_into(to_image({crop, nullptr}), shape, std::span(row));
    EXPECT_EQ(row, values_of(conform(to_image(Matrix<std::uint8_t>::copy_of(crop)), shape).pixels));
  }
}

TEST(TurnUpright, FollowsTheExifTable) {
  const Image stored = to_image(bytes_of(2, {1, 2, 3, 4, 5, 6}));
  const Values upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                            {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const Image turned = turn_upright(stored, orientation);
    EXPECT_EQ(values_of(turned.pixels), upright[orientation - 1]) << orientation;
    EXPECT_EQ(turned.shape.size.width, orientation > 4 ? 2U : 3U);
  }
}

TEST(Arrays, EveryRangeGivesTheSameBytes) {
  std::vector<float> levels, unit, words;
  for (int level = 0; level < 256; ++level) {
    levels.push_back(level);
    unit.push_back(level / 255.0F);
    words.push_back(level * 257);
  }
  for (const Image& image :
       {to_image(rows_of(16, levels)), to_image(rows_of(16, unit)), to_image(rows_of(16, unit).to<double>()),
        to_image(rows_of(16, words), {.range = Range::word})}) {
    EXPECT_TRUE(image.pixels.as<std::uint8_t>());
    EXPECT_EQ(values_of(image.pixels), Values(levels.begin(), levels.end()));
  }
}

TEST(Arrays, TheWholeArrayDecidesTheRange) {
  const auto levels = [](const Values& values) { return values_of(to_pictures(rows_of(2, values), {2, 1}).samples); };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(levels({0.5, 1, 200, 300}), (Values{0.5, 1, 200, 300}));
  EXPECT_EQ(levels({0.5, 1, 1.25, -0.25}), (Values{127.5, 255, 318.75, -63.75}));
  EXPECT_EQ(levels({0.5, 1, 0, kInfinity}), (Values{127.5, 255, 0, kInfinity}));
  EXPECT_EQ(values_of(to_image(bytes_of(1, {0, 1})).pixels), (Values{0, 1}));
}

TEST(Arrays, ChannelsBecomeGreyOrRgb) {
  const Samples pixels = bytes_of(1, {10, 20, 30, 255, 10, 20, 30, 0, 0, 0, 255, 51});
  EXPECT_EQ(values_of(to_image(pixels, {.channels = 4}).pixels), (Values{10, 20, 30, 255, 255, 255, 204, 204, 255}));
  EXPECT_EQ(values_of(to_image(bytes_of(1, {1, 2, 3}), {.channels = 3, .bgr = true}).pixels), (Values{3, 2, 1}));
  EXPECT_EQ(values_of(to_image(rows_of(1, Values{0.5, 1, 0, 0.5}), {.channels = 2}).pixels), (Values{127.5, 127.5}));
  EXPECT_EQ(to_image(pixels, {.channels = 3}).pixels.owner(), pixels.owner());
  EXPECT_TRUE(refuses<DataError>([&] { (void)to_image(pixels, {.channels = 6}); }, {"6 channels"}));
}

TEST(Arrays, OnlyWholeLevelsFitBytes) {
  for (const double odd : {-1.0, 256.0, 0.5, 254.99999, 1e300, std::numeric_limits<double>::quiet_NaN()}) {
    Values values(1000, 255);
    EXPECT_TRUE(fits_bytes(rows_of(2, values)));
    values.back() = odd;
    EXPECT_FALSE(fits_bytes(rows_of(2, values))) << odd;
  }
}

TEST(Montage, StretchKeepsZeroAtMidGrey) {
  const auto stretched = [](const Values& values) {
    return values_of(stretch_contrast({{{3, 1}, 1}, rows_of(1, values)}).pixels);
  };
  EXPECT_EQ(stretched({-0.01, 0, 0.02}), (Values{64, 128, 255}));
  EXPECT_EQ(stretched({10, 12, 20}), (Values{0, 51, 255}));
  EXPECT_EQ(stretched({7, 7, 7}), (Values{128, 128, 128}));
}

TEST(Montage, FillsRowsOnWhite) {
  const Image tiles[] = {to_image(bytes_of(1, {1})), to_image(bytes_of(1, {2})), {{{1, 1}, 1}, rows_of(1, Values{-9})}};
  const Image sheet = montage(tiles, 2);
  Values expected(16, 255);
  expected[0] = 1;
  expected[3] = 2;
  expected[12] = 0;
  EXPECT_EQ(sheet.shape, (Shape{{4, 4}, 1}));
  EXPECT_EQ(values_of(sheet.pixels), expected);
}

}  // namespace
}  // namespace facespace
