#include "facespace/image/format.hpp"

#include <algorithm>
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

/// HEIF shares its container with videos and Canon's raw files. The first box lists the brands that a file meets.
std::optional<ImageFormat> format_by_brand(std::string_view bytes) {
  constexpr std::string_view kPictureBrands[] = {"heic", "heix", "heim", "heis", "avif", "mif1", "mif2"};
  if (bytes.size() < 12 || !bytes.starts_with("\0\0\0"sv) || bytes.substr(4, 4) != "ftyp") return std::nullopt;
  if (bytes.substr(8, 4) == "crx ") return ImageFormat::raw;
  const std::size_t end = std::min<std::size_t>(bytes.size(), static_cast<unsigned char>(bytes[3]));
  for (std::size_t position = 8; position < end; position += 4) {
    if (std::ranges::contains(kPictureBrands, bytes.substr(position, 4))) return ImageFormat::heif;
  }
  return std::nullopt;
}

/// Of Olympus, Panasonic, Fujifilm, early Canon, Minolta and Sigma. The others' look like TIFF files.
bool has_raw_signature(std::string_view bytes) {
  constexpr std::string_view kSignatures[] = {"IIRO\x08\0"sv,    "IIRS\x08\0"sv,           "MMOR\0\0"sv, "IIU\0"sv,
                                              "FUJIFILMCCD-RAW", "II\x1a\0\0\0HEAPCCDR"sv, "\0MRM"sv,    "FOVb"};
  return std::ranges::any_of(kSignatures, [&](std::string_view signature) { return bytes.starts_with(signature); });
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
  if (has_raw_signature(bytes)) return raw;
  return format_by_brand(bytes);
}

std::optional<ImageFormat> format_by_extension(const std::filesystem::path& path) {
  using enum ImageFormat;
  constexpr std::pair<std::string_view, ImageFormat> kExtensions[] = {
      {".png", png},   {".jpg", jpeg},  {".jpeg", jpeg}, {".jfif", jpeg}, {".gif", gif},  {".tif", tiff},
      {".tiff", tiff}, {".webp", webp}, {".bmp", bmp},   {".pgm", pnm},   {".ppm", pnm},  {".pbm", pnm},
      {".pnm", pnm},   {".pam", pnm},   {".heic", heif}, {".heif", heif}, {".hif", heif}, {".avif", heif}};
  constexpr std::string_view kRawExtensions[] = {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff",
                                                 ".iiq", ".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef",
                                                 ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"};
  const std::string extension = lower_case(path.extension());
  for (const auto& [known, format] : kExtensions) {
    if (extension == known) return format;
  }
  return std::ranges::contains(kRawExtensions, extension) ? std::optional(raw) : std::nullopt;
}

}  // namespace facespace
