#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// The text of an OpenCV model file, on its way to and from the disk.
namespace facespace {

/// The key of the map that wraps a model, by OpenCvKind.
inline constexpr std::array<const char*, 3> kOpenCvWrappers{"opencv_eigenfaces", "opencv_fisherfaces",
                                                            "opencv_lbphfaces"};

inline constexpr const char* kNumbersMadeUpKey = "facespace_numbers_made_up";

enum class OpenCvSyntax { yaml, xml, json };
/// By how the text begins.
[[nodiscard]] std::optional<OpenCvSyntax> syntax_of(std::string_view text);

[[nodiscard]] bool is_gzip_name(const std::filesystem::path& path);

/// In lower case, and without a last ".gz".
[[nodiscard]] std::string format_extension(const std::filesystem::path& path);

/// The file's text, unzipped, without Base64, and safe to give to cv::FileStorage. Throws FileError and ModelError.
[[nodiscard]] std::string read_opencv_text(const std::filesystem::path& path);

/// Gzips if the name ends in .gz. Throws FileError, also if the file holds anything but an OpenCV face model.
void write_opencv_text(const std::filesystem::path& path, std::string_view text);

}  // namespace facespace
