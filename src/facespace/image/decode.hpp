#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "facespace/image/image.hpp"

namespace facespace {

/// The first picture in a file of one of kImageFormats, told apart by content: upright, blended over white, as RGB
/// if `colour` and else grey. It is 8-bit unless some value lies between the 8-bit levels. Throws DataError, naming
/// `source`, if the file is damaged, cut off, past the limits or a camera's raw file. Safe from any thread.
[[nodiscard]] Image decode_image(std::string_view bytes, const std::string& source, bool colour = false);

struct Reduced {
  Image image;
  Size full_size;  ///< Upright.
};

/// The same with the channels of `shape`, for a picture that is about to be brought to that shape. A JPEG
/// shrinks while it is decoded, as long as it stays four times as wide and high as `shape`.
[[nodiscard]] Reduced decode_for_shape(std::string_view bytes, const std::string& source, Shape shape);

/// Also throws FileError.
[[nodiscard]] Image read_image(const std::filesystem::path& path, bool colour = false);

/// The upright size that the header gives, without decoding. Throws DataError.
[[nodiscard]] Size peek_size(std::string_view bytes, const std::string& source);

}  // namespace facespace
