#include "facespace/image/format.hpp"

#include <string>
#include <utility>

#include "facespace/base/names.hpp"

namespace facespace {
namespace {

using namespace std::string_view_literals;

bool is_pnm(std::string_view bytes) {
  if (bytes.size() < 3 || bytes[0] != 'P' || bytes[1] < '1' || bytes[1] > '7') return false;
  // Text may well begin with "P1 ", so a width, a comment or a PAM keyword must follow.
  const std::size_t next = bytes.find_first_not_of(" \t\r\n", 2);
  if (next == std::string_view::npos) return false;
  if (bytes[next] == '#') return true;
  return next > 2 && (bytes[1] == '7' ? bytes[2] == '\n' : bytes[next] >= '0' && bytes[next] <= '9');
}

/// "BM" alone could begin a text; the length of the second header is small, so its upper bytes are zero.
bool is_bmp(std::string_view bytes) {
  return bytes.starts_with("BM") && bytes.size() >= 18 && bytes.substr(15, 3) == "\0\0\0"sv;
}

}  // namespace

std::optional<ImageFormat> format_by_content(std::string_view bytes) {
  using enum ImageFormat;
  constexpr std::pair<std::string_view, ImageFormat> kSignatures[] = {
      {"\x89PNG\r\n\x1a\n", png}, {"\xff\xd8\xff", jpeg}, {"GIF87a", gif},   {"GIF89a", gif},
      {"II*\0"sv, tiff},          {"MM\0*"sv, tiff},      {"II+\0"sv, tiff}, {"MM\0+"sv, tiff}};
  for (const auto& [signature, format] : kSignatures) {
    if (bytes.starts_with(signature)) return format;
  }
  if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP") return webp;
  if (is_bmp(bytes)) return bmp;
  if (is_pnm(bytes)) return pnm;
  return std::nullopt;
}

std::optional<ImageFormat> format_by_extension(const std::filesystem::path& path) {
  using enum ImageFormat;
  constexpr std::pair<std::string_view, ImageFormat> kExtensions[] = {
      {".png", png},   {".jpg", jpeg}, {".jpeg", jpeg}, {".jfif", jpeg}, {".gif", gif}, {".tif", tiff}, {".tiff", tiff},
      {".webp", webp}, {".bmp", bmp},  {".pgm", pnm},   {".ppm", pnm},   {".pbm", pnm}, {".pnm", pnm},  {".pam", pnm}};
  const std::string extension = lower_case(path.extension());
  for (const auto& [known, format] : kExtensions) {
    if (extension == known) return format;
  }
  return std::nullopt;
}

}  // namespace facespace
