#include <algorithm>

#include "facespace/base/deflate.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/tags.hpp"

// On photographs this is over ten times as fast as libpng, whose files are a little smaller.
namespace facespace::codecs {
namespace {

/// `append_content` adds to `bytes`, so that the pixels need no second copy.
template <class Append>
void append_chunk(std::string& bytes, std::string_view type, Append append_content) {
  const std::size_t start = bytes.size();
  bytes.append(4, '\0').append(type);
  append_content();
  std::string length;
  append_unsigned(length, bytes.size() - start - 8, 4, std::endian::big);
  bytes.replace(start, 4, length);
  append_unsigned(bytes, libdeflate_crc32(0, &bytes[start + 4], bytes.size() - start - 4), 4, std::endian::big);
}

/// Each row as its difference from the one above, after the number of that filter.
Matrix<std::uint8_t> filtered_rows(ConstView<std::uint8_t> pixels) {
  constexpr std::uint8_t kUp = 2;
  auto rows = Matrix<std::uint8_t>::uninitialized(pixels.rows(), 1 + pixels.cols());
  for (std::size_t y = 0; y < pixels.rows(); ++y) {
    rows(y, 0) = kUp;
    if (y == 0) std::ranges::copy(pixels.row(y), &rows(y, 1));
    if (y != 0) std::ranges::transform(pixels.row(y), pixels.row(y - 1), &rows(y, 1), std::minus<std::uint8_t>());
  }
  return rows;
}

/// Only the memory that the stream fills is touched.
void append_packed(std::string& bytes, const Matrix<std::uint8_t>& rows) {
  constexpr std::size_t kRestOfFile = 16;
  const auto coder = deflate::owned(libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  const std::size_t start = bytes.size(), room = libdeflate_zlib_compress_bound(coder.get(), rows.size());
  bytes.resize_and_overwrite(start + room + kRestOfFile, [&](char* file, std::size_t) {
    return start + libdeflate_zlib_compress(coder.get(), rows.data(), rows.size(), file + start, room);
  });
}

}  // namespace

std::string write_png(Shape shape, ConstView<std::uint8_t> pixels) {
  std::string bytes = "\x89PNG\r\n\x1a\n";
  append_chunk(bytes, "IHDR", [&] {
    append_unsigned(bytes, shape.size.width, 4, std::endian::big);
    append_unsigned(bytes, shape.size.height, 4, std::endian::big);
    bytes += {8, static_cast<char>(shape.channels == 3 ? 2 : 0), 0, 0, 0};
  });
  append_chunk(bytes, "IDAT", [&] { append_packed(bytes, filtered_rows(pixels)); });
  append_chunk(bytes, "IEND", [] {});
  return bytes;
}

}  // namespace facespace::codecs
