#include "facespace/image/decode.hpp"

#include <cmath>
#include <csignal>
#include <format>
#include <vector>

#include "facespace/base/deflate.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/image/plugin.hpp"
#include "facespace/image/unfilter.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::refuses;

constexpr const char* kExtensions[] = {".png", ".jpg", ".gif", ".tif", ".webp", ".bmp", ".pgm"};

struct Difference {
  double largest = 0;
  double mean = 0;
};

Difference difference(const Image& a, const Image& b) {
  if (a.shape != b.shape) return {1e9, 1e9};
  const Matrix<double> x = a.pixels.to<double>();
  const Matrix<double> y = b.pixels.to<double>();
  Difference result;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double gap = std::abs(x.data()[i] - y.data()[i]);
    result = {std::max(result.largest, gap), result.mean + gap / x.size()};
  }
  return result;
}

Image smooth_picture(std::size_t channels = 1) {
  return conform(to_image(testing::random_bytes(3, 4 * channels, 5), {.channels = channels}), {{64, 48}, channels});
}

std::string encoded(const Image& image, const std::string& extension) {
  return codecs::codec_of(*format_by_extension("a" + extension)).encode(image.shape, *image.pixels.as<std::uint8_t>());
}

std::string big_endian(std::uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

std::string png_chunk(const std::string& body) {
  return big_endian(body.size() - 4) + body + big_endian(libdeflate_crc32(0, body.data(), body.size()));
}

/// One row of pixels, with `extra` chunks before it.
std::string png_file(std::uint32_t width, std::uint32_t height, char depth, char colour_type, const std::string& row,
                     const std::string& extra = "") {
  const std::string raw = '\0' + row;
  const std::string packed = deflate::pack(deflate::kZlib, 6, std::as_bytes(std::span(raw)));
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR" + big_endian(width) + big_endian(height) + depth + colour_type + "\0\0\0"s) + extra +
         png_chunk("IDAT" + packed) + png_chunk("IEND");
}

std::string exif_block(char orientation) {
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + orientation + std::string(6, '\0');
}

Image grey_row(const std::vector<float>& levels) {
  return {{{levels.size(), 1}, 1}, Matrix<float>::copy_of(as_row(levels))};
}

TEST(Decode, ReadsBackEveryFormatByContentOnManyThreads) {
  const testing::ScratchFolder folder;
  parallel_for(2 * std::size(kExtensions), [&](std::size_t i) {
    const std::string extension = kExtensions[i / 2];
    const bool colour = i % 2 == 1;
    const Image picture = smooth_picture(colour ? 3 : 1);
    const fs::path path = folder / std::format("Zoë שלום 你好 [{}]{}", i, extension);
    write_image(path, picture);
    const bool lossy = extension == ".jpg" || extension == ".webp" || extension == ".gif";
    EXPECT_LE(difference(read_image(path, colour), picture).mean, lossy ? 6 : 0) << path;
    EXPECT_EQ(format_by_content(read_file(path).substr(0, kSignatureBytes)), format_by_extension(path));
    EXPECT_EQ(peek_size(read_file(path), "a"), picture.shape.size);
  });
  EXPECT_TRUE(refuses<OptionError>([&] { write_image(folder / "a.svg", smooth_picture()); }, {"a.svg", ".png"}));
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
}

TEST(Decode, OnePictureInEveryPngColourType) {
  const Image expected = grey_row({10, 200});
  for (const std::string& file :
       {png_file(2, 1, 8, 0, "\x0a\xc8"), png_file(2, 1, 16, 0, "\x0a\x0a\xc8\xc8"),
        png_file(2, 1, 8, 2, "\x0a\x0a\x0a\xc8\xc8\xc8"), png_file(2, 1, 8, 4, "\x0a\xff\xc8\xff"),
        png_file(2, 1, 8, 6, "\x0a\x0a\x0a\xff\xc8\xc8\xc8\xff"),
        png_file(2, 1, 8, 3, "\x01\0"s, png_chunk("PLTE\xc8\xc8\xc8\x0a\x0a\x0a"))}) {
    const Image image = decode_image(file, "a");
    EXPECT_EQ(difference(image, expected).largest, 0);
    EXPECT_TRUE(image.pixels.as<std::uint8_t>());
  }
}

TEST(Decode, TransparencyIsBlendedOverWhite) {  // Case 6.
  for (const std::string& file :
       {png_file(2, 1, 8, 4, "\x0a\0\0\x33"s), png_file(2, 1, 16, 4, "\x0a\x0a\0\0\0\0\x33\x33"s),
        png_file(2, 1, 8, 0, "\x0a\xcc", png_chunk("tRNS\0\x0a"s))}) {
    EXPECT_EQ(difference(decode_image(file, "a"), grey_row({255, 204})).largest, 0);
  }
}

TEST(Decode, DeepPicturesAreScaledByTheirRange) {
  for (const int most : {15, 100, 255, 1000, 1023, 4095, 65535}) {
    const int middle = most / 3 + 1;
    const Image expected = grey_row({0, 255.0F * middle / most, 255});
    const auto sample = [&](int value) { return big_endian(value).substr(most > 255 ? 2 : 3); };
    for (const std::string& file : {std::format("P2\n# note\n3 1\n{0}\n0 {1} {0}\n", most, middle),
                                    std::format("P5 3 1 {}\n", most) + sample(0) + sample(middle) + sample(most)}) {
      EXPECT_LT(difference(decode_image(file, "a"), expected).largest, 0.004) << file;
    }
  }
}

TEST(Decode, ExifTurnsThePictureUpright) {  // Case 8.
  const std::string jpeg = encoded(smooth_picture(), ".jpg");
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = "Exif\0\0"s + exif_block(orientation);
    const std::string file =
        jpeg.substr(0, 2) + "\xff\xe1" + big_endian(exif.size() + 2).substr(2) + exif + jpeg.substr(2);
    const Image upright = turn_upright(decode_image(jpeg, "a"), orientation);
    EXPECT_EQ(difference(decode_image(file, "a"), upright).largest, 0);
    EXPECT_EQ(peek_size(file, "a"), upright.shape.size);
  }
  const std::string mirrored = png_file(2, 1, 8, 0, "\x01\x02", png_chunk("eXIf" + exif_block(2)));
  EXPECT_EQ(difference(decode_image(mirrored, "a"), grey_row({2, 1})).largest, 0);
}

// libjpeg's own list of markers would take many minutes to build.
TEST(Decode, ExifIsFoundAfterAMillionOtherMarkers) {
  std::string markers;
  for (int i = 0; i < 1'000'000; ++i) markers += "\xff\xe1\0\2"s;
  markers += "\xff\xe1\0\42Exif\0\0"s + exif_block(6);
  EXPECT_EQ(peek_size(encoded(smooth_picture(), ".jpg").insert(2, markers), "a"), (Size{48, 64}));
}

TEST(Decode, AWebpIsTurnedByAChunkThatItsHeaderDoesNotAnnounce) {
  std::string file = encoded(smooth_picture(), ".webp") + "EXIF\32\0\0\0"s + exif_block(6);
  std::ranges::reverse_copy(big_endian(file.size() - 8), &file[4]);
  EXPECT_EQ(decode_image(file, "a").shape.size, (Size{48, 64}));
}

TEST(Decode, ACutOffFileIsRefusedInSilence) {
  ::testing::internal::CaptureStderr();
  for (const char* extension : kExtensions) {
    const std::string file = encoded(to_image(testing::random_bytes(48, 64, 2)), extension);
    for (std::size_t tenths = 0; tenths < 10; ++tenths) {
      const std::string part = file.substr(0, file.size() * tenths / 10);
      EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(part, "cut"); }, {"cut: ", "leave it out"}))
          << extension << tenths;
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Decode, StrayBytesInAJpegAreHarmlessButHideNoDamage) {
  const std::string jpeg = encoded(to_image(testing::random_bytes(48, 64, 2)), ".jpg");
  const std::string padded = std::string(jpeg).insert(jpeg.find("\xff\xdb"), "\x01\x02\x03");
  EXPECT_EQ(difference(decode_image(padded, "a"), decode_image(jpeg, "a")).largest, 0);
  for (const std::string& cut : {padded.substr(0, jpeg.size() / 2), jpeg.substr(0, jpeg.size() / 2) + "\xff\xd9"}) {
    EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(cut, "a"); }, {"damaged"}));
  }
}

TEST(Decode, AChangedByteInAPngIsNoticed) {
  std::string file = encode_png(smooth_picture());
  file[file.find("IDAT") + 40] ^= 1;
  EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(file, "a.png"); }, {"a.png", "damaged"}));
}

TEST(Decode, ImpossibleSizesAreRefused) {  // Case 11.
  const std::string bmp = encoded(smooth_picture(3), ".bmp").replace(18, 8, "\xa0\x86\x01\0\xa0\x86\x01\0"s);
  std::string gif = encoded(smooth_picture(), ".gif");
  gif.replace(gif.find(",\0\0\0\0"s) + 5, 4, "\xff\xff\xff\xff");
  for (const std::string& file : {png_file(100'000, 100'000, 8, 0, "a"), "P5 100000 100000 255\na"s, "P5 0 0 255\n"s,
                                  "P5 4294967296 4294967296 255\na"s, gif}) {
    EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(file, "huge"); }, {"huge", "65535"})) << file.substr(0, 4);
  }
  for (const std::string& file : {bmp, png_file(11'000, 11'000, 8, 0, "a"), "P5 11000 11000 255\na"s}) {
    EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(file, "huge"); }, {"huge"}));
  }
}

TEST(Decode, TextIsNoPicture) {
  for (const char* text : {"BMW drivers of the year 2020", "P1 is the first person", "P1;alice", "<svg/>", "%!PS"}) {
    EXPECT_TRUE(refuses<DataError>([&] { (void)decode_image(text, "a"); }, {"is not a PNG"})) << text;
  }
}

int predict(int filter, int left, int above, int corner) {
  const int to_left = std::abs(above - corner);
  const int to_above = std::abs(left - corner);
  const int to_corner = std::abs(left + above - 2 * corner);
  const int paeth = to_left <= to_above && to_left <= to_corner ? left : to_above <= to_corner ? above : corner;
  const int predictions[] = {0, left, above, (left + above) / 2, paeth};
  return predictions[filter];
}

TEST(Unfilter, UndoesThePlainFiltersOnEveryInstructionSet) {
  for (std::size_t step = 1; step <= 4; ++step) {
    for (const Size size : {Size{1, 1}, Size{3, 40}, Size{16, 16}, Size{301, 67}}) {
      Matrix<std::uint8_t> pixels = testing::random_bytes(size.height, size.width * step, step);
      if (step % 2 == 0) {
        for (std::uint8_t& value : pixels.values()) value = value % 8 - 2;  // Ties, and both extremes.
      }
      const auto at = [&](std::size_t y, std::size_t x) {
        return y < pixels.rows() && x < pixels.cols() ? pixels(y, x) : 0;
      };
      Matrix<std::uint8_t> filtered = testing::random_bytes(size.height, 1 + pixels.cols(), 9);
      for (std::size_t y = 0; y < pixels.rows(); ++y) {
        const int filter = filtered(y, 0) = std::min(filtered(y, 0) % 8, 4);
        for (std::size_t x = 0; x < pixels.cols(); ++x) {
          filtered(y, x + 1) = pixels(y, x) - predict(filter, at(y, x - step), at(y - 1, x), at(y - 1, x - step));
        }
      }
      testing::for_each_instruction_set([&] {
        Matrix<std::uint8_t> result(pixels.rows(), pixels.cols());
        ASSERT_TRUE(codecs::unfilter(filtered, step, result));
        EXPECT_TRUE(std::ranges::equal(result.values(), pixels.values())) << step << " " << to_text(size);
      });
      filtered(0, 0) = 5;
      EXPECT_FALSE(codecs::unfilter(filtered, step, pixels));
    }
  }
}

using RealPictures = testing::RealData;

TEST_F(RealPictures, AllLoadAndTheFastDecoderAgreesWithLibpng) {
  std::vector<fs::path> files;
  for (const char* folder : {"formats", "yalea", "orl/s1", "extyaleb/yaleB01"}) {
    for (const auto& file : fs::recursive_directory_iterator(testing::data_folder() / folder)) {
      if (file.is_regular_file() && format_by_content(read_file(file))) files.push_back(file);
    }
  }
  EXPECT_GE(files.size(), 161U + 16 + 165 + 10 + 64);
  parallel_for(files.size(), [&](std::size_t i) {
    const std::string bytes = read_file(files[i]);
    const std::string source = files[i];
    const Image image = decode_image(bytes, source, true);
    EXPECT_EQ(peek_size(bytes, source), image.shape.size) << source;
    if (format_by_content(bytes) != ImageFormat::png) return;
    const Image general = plugin<codecs::Codec>("png").decode({bytes, source});
    EXPECT_EQ(difference(image, conform(general, {general.shape.size, 3})).largest, 0) << source;
  });
}

TEST_F(RealPictures, TheEightOrientationsShowOneScene) {
  const auto thumbnail = [](int orientation) {
    const Image photo = read_image(testing::data_folder() / std::format("formats/exif/Portrait_{}.jpg", orientation));
    EXPECT_EQ(photo.shape.size, (Size{1200, 1800}));
    return conform(photo, {{40, 60}, 1});
  };
  const Image first = thumbnail(1);
  // Each has its own number drawn on it.
  for (int orientation = 2; orientation <= 8; ++orientation)
    EXPECT_LT(difference(thumbnail(orientation), first).mean, 2);
}

}  // namespace
}  // namespace facespace
