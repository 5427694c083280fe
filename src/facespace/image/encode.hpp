#pragma once

#include <filesystem>
#include <string>

#include "facespace/image/format.hpp"
#include "facespace/image/image.hpp"

namespace facespace {

/// The bytes of a PNG file. Levels are rounded and clamped to 8 bits.
[[nodiscard]] std::string encode_png(const Image& image);

/// The format that a name's extension asks for. Throws OptionError unless it can be written.
ImageFormat format_to_write(const std::filesystem::path& path);

/// Replaces `path` in one step with an 8-bit picture in the format that its extension names.
/// Throws OptionError as format_to_write() does, and FileError.
void write_image(const std::filesystem::path& path, const Image& image);

}  // namespace facespace
