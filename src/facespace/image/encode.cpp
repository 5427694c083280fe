#include "facespace/image/encode.hpp"

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/image/codecs.hpp"

namespace facespace {

void write_image(const std::filesystem::path& path, const Image& image) {
  const std::optional<ImageFormat> format = format_by_extension(path);
  if (!format) {
    throw OptionError(path.string(), "names no picture format; end it in .png, .jpg, .gif, .tif, .webp, .bmp or .pgm");
  }
  write_file(path, format == ImageFormat::png ? encode_png(image) : codecs::magick().encode(image, *format));
}

}  // namespace facespace
