#include "facespace/image/codecs.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/plugin.hpp"

namespace facespace::codecs {

const Codec& codec_of(ImageFormat format) {
  using enum ImageFormat;
  if (format == png) return kPngCodec;
  if (format == jpeg) return kJpegCodec;
  if (format == pnm) return kPnmCodec;
  if (format == bmp) return kBmpCodec;
  return plugin<Codec>(format == gif ? "gif" : format == tiff ? "tiff" : format == webp ? "webp" : "heif");
}

Image scaled_image(Matrix<float> values, std::size_t channels, double white) {
  for (float& value : values.values()) value = static_cast<float>(255 * std::min<double>(value, white) / white);
  return to_image(std::move(values), {.channels = channels, .range = Range::byte});
}

Image from_palette(const Matrix<std::uint8_t>& indices, const Palette& palette) {
  const bool grey = std::ranges::all_of(palette, [](auto rgb) { return rgb[0] == rgb[1] && rgb[1] == rgb[2]; });
  const Shape shape{{indices.cols(), indices.rows()}, grey ? 1U : 3U};
  auto pixels = Matrix<std::uint8_t>::uninitialized(indices.rows(), indices.cols() * shape.channels);
  std::uint8_t* next = pixels.data();
  for (const std::uint8_t index : indices.values()) {
    if (grey) *next++ = palette[index][0];
    if (!grey) next = std::ranges::copy(palette[index], next).out;
  }
  return {shape, std::move(pixels)};
}

void check_size(Size size, const std::string& source) {
  if (std::max(size.width, size.height) > limits::kImageSide || size.area() > limits::kImagePixels ||
      size.area() == 0) {
    throw DataError(source, std::format("claims to be {}; a picture may have sides of 1 to {} and at most {} "
                                        "pixels, so resize it or leave it out",
                                        to_text(size), limits::kImageSide, limits::kImagePixels));
  }
}

void refuse_damage(const std::string& source, std::string_view format, std::string_view reason) {
  throw DataError(source,
                  std::format("is a damaged or cut-off {} file ({}); replace it or leave it out", format, reason));
}

void refuse_kind(const std::string& source, std::string_view kind) {
  throw DataError(source, std::format("is {}, which cannot be read; convert it to JPEG or PNG, or leave it out", kind));
}

void refuse_writing(Size size, std::string_view format, std::string_view reason) {
  throw DataError(
      std::format("a picture of {} cannot be written as {} ({}); end its name in .png", to_text(size), format, reason));
}

}  // namespace facespace::codecs
