#include <cmath>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/dataset/testing.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/encode.hpp"

namespace facespace::testing {
namespace {

Entry picture(Size size, std::uint64_t seed = 0) {
  return {.source = "p" + std::to_string(seed), .content = Image{{size}, random_bytes(size.height, size.width, seed)}};
}

bool mentions(const Failure& failure, std::string_view word) { return failure.message.contains(word); }

TEST(Load, TakesTheCommonestSizeElseTheMiddleOne) {  // Case 1.
  std::vector entries{picture({300, 200}), picture({80, 80}), picture({92, 112})};
  EXPECT_EQ(load_dataset(entries).layout.shape, (Shape{{92, 112}}));
  entries.push_back(picture({80, 80}));
  const Dataset dataset = load_dataset(entries);
  EXPECT_EQ(dataset.layout.shape, (Shape{{80, 80}}));
  EXPECT_EQ(dataset.resized, 2);
  const Dataset small = load_dataset(entries, {.most_pixels = 400, .colour = true});
  EXPECT_EQ(small.layout.shape, (Shape{{20, 20}, 3}));
  EXPECT_EQ(small.resized, 2);
  EXPECT_EQ(load_dataset(entries, {.size = Size{30, 40}, .most_pixels = 400}).layout.shape, (Shape{{30, 40}}));
  const Dataset strict = load_dataset(entries, {.strict_size = true});
  ASSERT_EQ(strict.failures.size(), 2);
  EXPECT_TRUE(mentions(strict.failures[0], "300x200") && mentions(strict.failures[0], "80x80"));
}

TEST(Load, AWrongGuessAtTheSizeIsCorrected) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < 25; ++i) entries.push_back(picture(i % 5 == 0 ? Size{4, 4} : Size{6, 6}, i));
  EXPECT_EQ(load_dataset(entries).layout.shape, (Shape{{6, 6}}));
}

TEST(Load, ATransposedSizeIsAnotherSize) {  // Case 2.
  const std::vector entries{picture({112, 92})};
  const Layout layout{Shape{{92, 112}}, 10304};
  const Dataset dataset = load_dataset(entries, layout, false);
  EXPECT_EQ(dataset.resized, 1);
  EXPECT_EQ(largest_difference(as_image(dataset.samples, *layout.shape).pixels,
                               conform(std::get<Image>(entries[0].content), *layout.shape).pixels),
            0);
  EXPECT_EQ(load_dataset(entries, layout, true).failures.size(), 1);
  EXPECT_EQ(load_dataset(entries, {std::nullopt, 10304}, false).failures.size(), 1);
}

TEST(Load, DamagedFilesLeaveTheOthersAsTheyWere) {
  const ScratchFolder folder;
  for (std::size_t i = 0; i < 20; ++i) folder.write("b/" + std::to_string(i) + ".pgm", pgm({9, 8}, i));
  const Dataset good = load_dataset(collect_one(folder.path()).entries);
  write_image(folder / "b/5.jpg", std::get<Image>(picture({64, 64}).content));
  std::filesystem::resize_file(folder / "b/5.jpg", 1000);
  folder.write("a/empty.png", "");
  folder.write("c/huge.pgm", "P5 100000 100000 255\n");
  folder.write("c/phone.HEIC", "....ftypheic");
  const Dataset dataset = load_dataset(collect_one(folder.path()).entries);
  EXPECT_EQ(largest_difference(dataset.samples, good.samples), 0);
  EXPECT_EQ(dataset.entries[5], 7);
  ASSERT_EQ(dataset.failures.size(), 4);
  EXPECT_TRUE(mentions(dataset.failures[0], "empty.png: is empty"));
  EXPECT_TRUE(mentions(dataset.failures[1], "5.jpg: is a damaged"));
  EXPECT_TRUE(mentions(dataset.failures[2], "100000x100000"));
  EXPECT_TRUE(mentions(dataset.failures[3], "convert it"));
  EXPECT_EQ(load_dataset(collect_one(folder / "c").entries).failures.size(), 2);
}

TEST(Load, OneDeepFileWidensAllRows) {
  const ScratchFolder folder;
  folder.write("1.pgm", "P2 2 1 255\n7 255\n");
  EXPECT_NE(load_dataset(collect_one(folder.path()).entries).samples.as<std::uint8_t>(), nullptr);
  folder.write("2.pgm", "P2 2 1 1023\n30 1023\n");
  const double levels[] = {7, 255, 30 * 255.0 / 1023, 255};
  EXPECT_LT(
      largest_difference(load_dataset(collect_one(folder.path()).entries).samples, ConstView<double>(levels, 2, 2)),
      0.01);
}

TEST(Load, ContiguousMemoryIsSharedAndStridedMemoryCopied) {
  const Samples samples = random_bytes(6, 20, 1);
  const ConstView<std::uint8_t> values = *samples.as<std::uint8_t>();
  for (const std::optional<Shape> shape : {std::optional<Shape>(), std::optional(Shape{{4, 5}})}) {
    const Dataset dataset = load_dataset(collect(samples, shape).entries);
    EXPECT_EQ(dataset.layout, (Layout{shape, 20}));
    EXPECT_EQ(dataset.samples.as<std::uint8_t>()->data(), values.data());
    EXPECT_EQ(dataset.samples.owner(), samples.owner());
  }
  const Samples crop(values.middle_cols(3, 12), nullptr);
  EXPECT_EQ(largest_difference(load_dataset(collect(crop, std::nullopt).entries).samples, crop), 0);
  const Dataset cut_out = load_dataset(std::vector<Entry>{{.content = Image{{{12, 6}}, crop}}});
  EXPECT_EQ(largest_difference(as_image(cut_out.samples, {{12, 6}}).pixels, crop), 0);
}

TEST(Load, UnusableSamplesFailOneByOne) {  // Case 11.
  Matrix<double> values = gaussian_matrix(4, 6, 1);
  values(1, 5) = NAN;
  values(2, 0) = INFINITY;
  for (const std::optional<Shape> shape : {std::optional<Shape>(), std::optional(Shape{{2, 3}})}) {
    std::vector entries = collect(Samples(values, nullptr), shape).entries;
    entries.push_back(picture({0, 0}));
    entries.push_back({.source = "short", .content = Samples(random_bytes(1, 5, 1))});
    const Dataset dataset = load_dataset(entries);
    ASSERT_EQ(dataset.entries, (std::vector<std::size_t>{0, 3}));
    EXPECT_EQ(largest_difference(dataset.samples, select_rows(values, dataset.entries)), 0);
    EXPECT_TRUE(mentions(dataset.failures[0], "[1]: holds a NaN"));
    EXPECT_TRUE(mentions(dataset.failures[2], "is empty"));
    EXPECT_TRUE(mentions(dataset.failures[3], "5 values where 6"));
  }
}

TEST(Load, WhatCannotFitInMemoryIsRefusedAtOnce) {
  const std::vector entries(300'000, picture({2, 2}));
  EXPECT_TRUE(
      refuses<DataError>([&] { (void)load_dataset(entries, {.size = Size{4000, 4000}}); }, {"needs about 4.3"}));
}

using RealInput = RealData;

TEST_F(RealInput, EveryFormatLoads) {
  const Collection formats = collect_one(data_folder() / "formats");
  EXPECT_EQ(formats.passed_over, 4);
  EXPECT_EQ(load_dataset(formats.entries).samples.rows(), formats.entries.size());

  const Collection yale = collect_one(data_folder() / "yalea", {.label_from = "subject(\\d+)"});
  EXPECT_EQ(yale.passed_over, 2);
  EXPECT_EQ(label_of(yale.entries.back()), "15");
  const Dataset dataset = load_dataset(yale.entries);
  EXPECT_EQ(dataset.samples.rows(), yale.entries.size());
  EXPECT_EQ(dataset.layout.shape, (Shape{{320, 243}}));
}

TEST_F(RealInput, JpegsShrunkWhileDecodedStayCloseToAFullAverage) {
  const Shape shape{{24, 16}};
  const Collection photos = collect_one(data_folder() / "formats/exif");
  const Dataset dataset = load_dataset(std::span(photos.entries).first(8), {.size = shape.size});
  for (std::size_t i = 0; i < 8; ++i) {
    const std::string bytes = read_file(photos.entries[i].source);
    const Image full = decode_image(bytes, "");
    EXPECT_LT(decode_for_shape(bytes, "", shape).image.shape.size.width, full.shape.size.width);
    EXPECT_LE(
        largest_difference(as_image(dataset.samples.middle_rows(i, 1), shape).pixels, conform(full, shape).pixels), 3);
  }
}

}  // namespace
}  // namespace facespace::testing
