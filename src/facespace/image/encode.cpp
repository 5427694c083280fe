#include "facespace/image/encode.hpp"

#include "facespace/base/error.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

std::string encoded(const Image& image, const codecs::Codec& codec) {
  const ConstView<std::uint8_t>* bytes = image.pixels.as<std::uint8_t>();
  if (bytes != nullptr && image.shape.values() != 0) return codec.encode(image.shape, *bytes);
  auto rounded = Matrix<std::uint8_t>::uninitialized(image.pixels.rows(), image.pixels.cols());
  conform_into(image, image.shape, rounded.values());
  return codec.encode(image.shape, rounded);
}

bool is_picture(std::string_view start, const std::filesystem::path& /*file*/) {
  return format_by_content(start).has_value();
}

}  // namespace

std::string encode_png(const Image& image) { return encoded(image, codecs::kPngCodec); }

ImageFormat format_to_write(const std::filesystem::path& path) {
  const std::optional<ImageFormat> format = format_by_extension(path);
  if (!format || format == ImageFormat::heif || format == ImageFormat::raw) {
    throw OptionError(
        path.string(),
        "names no picture format that can be written; end it in .png, .jpg, .gif, .tif, .webp, .bmp or .pgm");
  }
  return *format;
}

void write_image(const std::filesystem::path& path, const Image& image) {
  write_output(path, {"a picture", is_picture}, encoded(image, codecs::codec_of(format_to_write(path))));
}

}  // namespace facespace
