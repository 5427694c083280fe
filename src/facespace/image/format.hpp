#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string_view>

namespace facespace {

/// `heif` is HEIC and AVIF, which are only read. A camera's `raw` file is known only in order to be refused.
enum class ImageFormat { png, jpeg, gif, tiff, webp, bmp, pnm, heif, raw };

/// For messages.
inline constexpr std::string_view kImageFormats = "PNG, JPEG, HEIC, AVIF, GIF, TIFF, WebP, BMP or PNM";

/// How much of a file's beginning format_by_content() needs.
inline constexpr std::size_t kSignatureBytes = 32;

[[nodiscard]] std::optional<ImageFormat> format_by_content(std::string_view bytes);

/// The format that a name promises, in any letter case.
[[nodiscard]] std::optional<ImageFormat> format_by_extension(const std::filesystem::path& path);

}  // namespace facespace
