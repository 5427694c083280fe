#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "facespace/image/format.hpp"
#include "facespace/image/image.hpp"

// Internal. Decoders give grey or RGB pixels as they are stored, not yet upright, and need a header that is
// within the limits. Whatever takes a `source` throws DataError, naming it.
namespace facespace::codecs {

/// What a file says before its pixels.
struct Header {
  Size size;            ///< As stored.
  int orientation = 1;  ///< As in EXIF.
};

[[nodiscard]] Header jpeg_header(std::string_view bytes, const std::string& source);
/// Each side is divided by `reduction`, which is 1, 2, 4 or 8.
[[nodiscard]] Image decode_jpeg(std::string_view bytes, const std::string& source, bool colour, unsigned reduction);

// Short cuts for the commonest files. They give nothing for an unusual or damaged one, which GraphicsMagick
// then reads or refuses.
[[nodiscard]] std::optional<Header> png_header(std::string_view bytes);
[[nodiscard]] std::optional<Header> pnm_header(std::string_view bytes);
/// 8-bit, not interlaced, without palette.
[[nodiscard]] std::optional<Image> decode_plain_png(std::string_view bytes, Size size);
/// PGM or PPM.
[[nodiscard]] std::optional<Image> decode_plain_pnm(std::string_view bytes);

/// GraphicsMagick, for every format. It is a plug-in that loads at the first use, since its libraries take
/// longer to load than the rest of the program.
struct Magick {
  Header (*header)(std::string_view bytes, ImageFormat format, const std::string& source);
  Image (*decode)(std::string_view bytes, ImageFormat format, const std::string& source);
  std::string (*encode)(const Image& image, ImageFormat format);
};
/// Throws FileError if the plug-in is not beside the library.
[[nodiscard]] const Magick& magick();

/// The integer in `length` bytes; 0 past the end.
[[nodiscard]] std::size_t unsigned_at(std::string_view bytes, std::size_t position, std::size_t length,
                                      std::endian order);
[[nodiscard]] std::optional<std::string_view> webp_chunk(std::string_view bytes, std::string_view name);
[[nodiscard]] std::size_t tiff_sample_bits(std::string_view bytes);

/// The orientation in an EXIF block; 1 if it has none.
[[nodiscard]] int exif_orientation(std::string_view block);

/// Refuses a size past the limits.
void check_size(Size size, const std::string& source);
[[noreturn]] void refuse_size(const std::string& source, std::string_view size);
[[noreturn]] void refuse_damage(const std::string& source, std::string_view format, std::string_view reason);

}  // namespace facespace::codecs
