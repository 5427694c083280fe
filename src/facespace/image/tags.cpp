#include "facespace/image/tags.hpp"

#include <algorithm>
#include <cstdint>

namespace facespace::codecs {
namespace {

enum TiffTag : std::uint16_t {
  kSubfileType = 254,
  kImageWidth = 256,
  kPhotometric = 262,
  kCameraMake = 271,
  kOrientation = 274,
  kNestedDirectories = 330,
  kDngVersion = 50706
};

/// The property is an attribute, `tiff:Orientation="6"`, or an element, `<tiff:Orientation>6<`.
int xmp_orientation(std::string_view xmp) {
  constexpr std::string_view kProperty = "tiff:Orientation";
  const std::size_t name = xmp.find(kProperty);
  if (name == xmp.npos) return 1;
  const std::size_t value = xmp.find_first_not_of("=>\"' \t\r\n", name + kProperty.size());
  return value != xmp.npos && xmp[value] >= '1' && xmp[value] <= '8' ? xmp[value] - '0' : 1;
}

}  // namespace

std::size_t unsigned_at(std::string_view bytes, std::size_t position, std::size_t length, std::endian order) {
  if (position > bytes.size() || length > bytes.size() - position) return 0;
  std::size_t value = 0;
  for (std::size_t i = 0; i < length; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[position + (order == std::endian::big ? i : length - 1 - i)]);
  }
  return value;
}

void append_unsigned(std::string& bytes, std::size_t value, std::size_t length, std::endian order) {
  for (std::size_t i = 0; i < length; ++i) {
    bytes += static_cast<char>(value >> 8 * (order == std::endian::big ? length - 1 - i : i));
  }
}

TiffTags::TiffTags(std::string_view bytes)
    : bytes_(bytes),
      order_(bytes.starts_with('M') ? std::endian::big : std::endian::little),
      word_(at(2, 2) == '+' ? 8 : 4) {}

std::size_t TiffTags::fields(std::size_t directory) const {
  return std::min<std::size_t>(at(directory, word_ == 8 ? 8 : 2), UINT16_MAX);
}

std::size_t TiffTags::field(std::size_t directory, std::size_t index) const {
  return directory + (word_ == 8 ? 8 : 2) + index * (4 + 2 * word_);
}

std::vector<std::size_t> TiffTags::directories() const {
  constexpr std::size_t kMost = 64;
  std::vector<std::size_t> found{first()};
  const auto add = [&](std::size_t directory) {
    if (directory == 0 || found.size() == kMost || std::ranges::contains(found, directory)) return false;
    found.push_back(directory);
    return true;
  };
  for (std::size_t visited = 0; visited < found.size();) {
    const std::size_t directory = found[visited++];
    for (std::size_t i = 0; add(number(directory, kNestedDirectories, i).value_or(0));) ++i;
    add(at(field(directory, fields(directory)), word_));
  }
  return found;
}

std::optional<std::size_t> TiffTags::number(std::size_t directory, unsigned tag, std::size_t index) const {
  constexpr std::size_t kIntegerBytesByType[] = {0, 1, 1, 2, 4, 0, 1, 1, 2, 4, 0, 0, 0, 4, 0, 0, 8, 8, 8};
  for (std::size_t i = 0, end = fields(directory); i < end; ++i) {
    const std::size_t start = field(directory, i);
    if (at(start, 2) != tag) continue;
    const std::size_t type = at(start + 2, 2), count = at(start + 4, word_), value = start + 4 + word_;
    const std::size_t length = type < std::size(kIntegerBytesByType) ? kIntegerBytesByType[type] : 0;
    if (length == 0 || index >= count) break;
    return at((count <= word_ / length ? value : at(value, word_)) + index * length, length);
  }
  return std::nullopt;
}

std::optional<std::size_t> tiff_picture_directory(std::string_view bytes) {
  constexpr std::size_t kRgb = 2, kColourFilterArray = 32803, kLinearRaw = 34892;
  const TiffTags tags(bytes);
  const std::size_t first = tags.first();
  const std::vector<std::size_t> all = tags.directories();
  const auto value = [&](std::size_t directory, TiffTag tag) { return tags.number(directory, tag).value_or(0); };
  const auto holds_sensor_data = [&](std::size_t directory) {
    const std::size_t colours = value(directory, kPhotometric);
    return colours == kColourFilterArray || colours == kLinearRaw || tags.number(directory, kDngVersion);
  };
  const bool canon = first >= 16 && bytes.size() > 16 && bytes.substr(8, 3) == "CR\2";
  if (canon || std::ranges::any_of(all, holds_sensor_data)) return std::nullopt;

  const auto is_preview = [&](std::size_t directory) { return value(directory, kSubfileType) % 2 == 1; };
  if (!is_preview(first)) return first;
  // What a camera puts behind a preview is raw, unless it is plain RGB.
  const bool from_camera = tags.number(first, kCameraMake).has_value();
  for (const std::size_t directory : all) {
    const bool larger = value(directory, kImageWidth) > value(first, kImageWidth);
    if (larger && !is_preview(directory) && (!from_camera || value(directory, kPhotometric) == kRgb)) return directory;
  }
  return from_camera ? std::nullopt : std::optional(first);
}

int orientation_in(std::string_view exif, std::string_view xmp) {
  // The prefix belongs in JPEG files only, but programs copy it to others.
  while (exif.size() >= 6 && exif.starts_with("Exif")) exif.remove_prefix(6);
  const TiffTags tags(exif);
  const std::size_t orientation = tags.number(tags.first(), kOrientation).value_or(0);
  return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : xmp_orientation(xmp);
}

}  // namespace facespace::codecs
