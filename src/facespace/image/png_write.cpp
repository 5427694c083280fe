#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <new>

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

std::string deflated(std::span<const std::uint8_t> bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(1), &libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  std::string stream(libdeflate_zlib_compress_bound(deflater.get(), bytes.size()), '\0');
  stream.resize(libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(), stream.data(), stream.size()));
  return stream;
}

}  // namespace

std::string encode_png(const Image& image) {
  std::string header;
  append_big_endian(header, image.shape.size.width);
  append_big_endian(header, image.shape.size.height);
  header += {8, static_cast<char>(image.shape.channels == 3 ? 2 : 0), 0, 0, 0};
  std::string bytes = "\x89PNG\r\n\x1a\n";
  append_chunk(bytes, "IHDR", header);
  append_chunk(bytes, "IDAT", deflated(filtered_rows(image).values()));
  append_chunk(bytes, "IEND", "");
  return bytes;
}

}  // namespace facespace
