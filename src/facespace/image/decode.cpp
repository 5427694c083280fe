#include "facespace/image/decode.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

using namespace codecs;

ImageFormat known_format(std::string_view bytes, const std::string& source) {
  if (bytes.empty()) throw DataError(source, "is empty; replace the file or leave it out");
  const std::optional<ImageFormat> format = format_by_content(bytes);
  if (!format) throw DataError(source, std::format("is not a {} picture; convert it or leave it out", kImageFormats));
  return *format;
}

Header checked_header(std::string_view bytes, ImageFormat format, const std::string& source) {
  std::optional<Header> header;
  if (format == ImageFormat::jpeg) header = jpeg_header(bytes, source);
  if (format == ImageFormat::png) header = png_header(bytes);
  if (format == ImageFormat::pnm) header = pnm_header(bytes);
  if (!header) header = magick().header(bytes, format, source);
  check_size(header->size, source);
  return *header;
}

Size upright_size(const Header& header) {
  const auto [size, orientation] = header;
  return orientation >= 5 && orientation <= 8 ? Size{size.height, size.width} : size;
}

/// An empty `target` asks for the full size.
unsigned jpeg_reduction(Size size, Size target) {
  constexpr std::size_t kMargin = 4;  // Keeps the result close to an average over the full picture.
  if (target.area() == 0) return 1;
  const std::size_t room = std::min(size.width / target.width, size.height / target.height) / kMargin;
  return std::bit_floor(std::clamp<unsigned>(room, 1, 8));
}

}  // namespace

Image decode_image(std::string_view bytes, const std::string& source, bool colour) {
  return decode_for_shape(bytes, source, {{}, colour ? 3U : 1U}).image;
}

Reduced decode_for_shape(std::string_view bytes, const std::string& source, Shape shape) {
  const ImageFormat format = known_format(bytes, source);
  const Header header = checked_header(bytes, format, source);
  const Size size = upright_size(header);
  std::optional<Image> image;
  if (format == ImageFormat::jpeg) {
    image = decode_jpeg(bytes, source, shape.channels == 3, jpeg_reduction(size, shape.size));
  }
  if (format == ImageFormat::png) image = decode_plain_png(bytes, header.size);
  if (format == ImageFormat::pnm) image = decode_plain_pnm(bytes);
  if (!image) image = magick().decode(bytes, format, source);
  return {turn_upright(conform(*image, {image->shape.size, shape.channels}), header.orientation), size};
}

Image read_image(const std::filesystem::path& path, bool colour) {
  return decode_image(read_file(path), path.string(), colour);
}

Size peek_size(std::string_view bytes, const std::string& source) {
  return upright_size(checked_header(bytes, known_format(bytes, source), source));
}

}  // namespace facespace
