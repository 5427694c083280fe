#include "facespace/image/decode.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/tags.hpp"

namespace facespace {
namespace {

using namespace codecs;

const Codec& codec_for(std::string_view bytes, const std::string& source) {
  if (bytes.empty()) throw DataError(source, "is empty; replace the file or leave it out");
  std::optional<ImageFormat> format = format_by_content(bytes);
  // Most raw files are TIFF files that begin with a preview.
  if (!format || format == ImageFormat::tiff) {
    if (format_by_extension(source) == ImageFormat::raw || (format && !tiff_picture_directory(bytes))) {
      format = ImageFormat::raw;
    }
  }
  if (!format) throw DataError(source, std::format("is not a {} picture; convert it or leave it out", kImageFormats));
  if (format == ImageFormat::raw) refuse_kind(source, "a camera's raw file");
  return codec_of(*format);
}

Header checked_header(const Codec& codec, const Input& file) {
  const Header header = codec.header(file);
  check_size(header.size, file.source);
  return header;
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
  const Codec& codec = codec_for(bytes, source);
  const Header header = checked_header(codec, {bytes, source});
  const Size size = upright_size(header);
  Image image = codec.decode({bytes, source, shape.channels == 3, jpeg_reduction(size, shape.size)});
  image = conform(image, {image.shape.size, shape.channels});
  return {turn_upright(image, header.orientation), size};
}

Image read_image(const std::filesystem::path& path, bool colour) {
  return decode_image(read_file(path), path.string(), colour);
}

Size peek_size(std::string_view bytes, const std::string& source) {
  return upright_size(checked_header(codec_for(bytes, source), {bytes, source}));
}

}  // namespace facespace
