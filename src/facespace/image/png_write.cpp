#include <algorithm>

#include "facespace/base/deflate.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/encode.hpp"

// On photographs this is over ten times as fast as libpng, whose files are a little smaller.
namespace facespace {
namespace {

void append_big_endian(std::string& bytes, std::size_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
}

void append_chunk(std::string& bytes, std::string_view type, std::string_view content) {
  append_big_endian(bytes, content.size());
  const std::size_t start = bytes.size();
  bytes.append(type).append(content);
  append_big_endian(bytes, libdeflate_crc32(0, &bytes[start], bytes.size() - start));
}

/// Each row as its difference from the one above, after the number of that filter.
Matrix<std::uint8_t> filtered_rows(const Image& image) {
  constexpr std::uint8_t kUp = 2;
  const auto [size, channels] = image.shape;
  Matrix<std::uint8_t> levels(1 + size.height, size.width * channels);
  conform_into(image, image.shape, levels.values().subspan(levels.cols()));
  auto rows = Matrix<std::uint8_t>::uninitialized(size.height, 1 + levels.cols());
  for (std::size_t y = 0; y < size.height; ++y) {
    rows(y, 0) = kUp;
    std::ranges::transform(levels.row(y + 1), levels.row(y), &rows(y, 1), std::minus<std::uint8_t>());
  }
  return rows;
}

}  // namespace

std::string encode_png(const Image& image) {
  std::string header;
  append_big_endian(header, image.shape.size.width);
  append_big_endian(header, image.shape.size.height);
  header += {8, static_cast<char>(image.shape.channels == 3 ? 2 : 0), 0, 0, 0};
  std::string bytes = "\x89PNG\r\n\x1a\n";
  append_chunk(bytes, "IHDR", header);
  append_chunk(bytes, "IDAT", deflate::pack(deflate::kZlib, 1, std::as_bytes(filtered_rows(image).values())));
  append_chunk(bytes, "IEND", "");
  return bytes;
}

}  // namespace facespace
