#include "facespace/base/deflate.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/unfilter.hpp"

// libpng spends its time in zlib and in undoing the row filters a byte at a time; this does both faster.
namespace facespace::codecs {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kSignature = 8;
constexpr std::size_t kChunkFrame = 12;  // Length, type and checksum.
constexpr std::size_t kHeaderFields = kSignature + 8;
constexpr std::size_t kHeaderEnd = kSignature + kChunkFrame + 13;

std::size_t big_endian(std::string_view bytes, std::size_t position) {
  return unsigned_at(bytes, position, 4, std::endian::big);
}

/// Channels in a pixel, or 0 unless the file is 8-bit, without palette and not interlaced.
std::size_t plain_channels(std::string_view bytes) {
  if (bytes.size() < kHeaderEnd) return 0;
  const std::string_view fields = bytes.substr(kHeaderFields + 8, 5);
  if (fields[0] != 8 || fields.substr(2) != "\0\0\0"sv) return 0;
  constexpr std::size_t kChannelsByColourType[] = {1, 0, 3, 0, 2, 0, 4};
  const auto colour_type = static_cast<std::uint8_t>(fields[1]);
  return colour_type < std::size(kChannelsByColourType) ? kChannelsByColourType[colour_type] : 0;
}

struct Chunk {
  std::string_view type;
  std::string_view content;
  std::size_t checksum = 0;
};

/// Takes the next whole chunk off `rest`.
std::optional<Chunk> take_chunk(std::string_view& rest) {
  const std::size_t length = big_endian(rest, 0);
  if (rest.size() < kChunkFrame + length) return std::nullopt;
  const Chunk chunk{rest.substr(4, 4), rest.substr(8, length), big_endian(rest, 8 + length)};
  rest.remove_prefix(kChunkFrame + length);
  return chunk;
}

/// The compressed pixels; empty if a chunk is damaged or makes a colour transparent.
std::string compressed_pixels(std::string_view bytes) {
  std::string stream;
  stream.reserve(bytes.size());
  bytes.remove_prefix(kSignature);
  while (const std::optional<Chunk> chunk = take_chunk(bytes)) {
    const auto& [type, content, checksum] = *chunk;
    if (libdeflate_crc32(0, type.data(), type.size() + content.size()) != checksum || type == "tRNS") break;
    if (type == "IEND") return stream;
    if (type == "IDAT") stream += content;
  }
  return {};
}

}  // namespace

std::optional<Header> png_header(std::string_view bytes) {
  if (bytes.size() < kHeaderEnd || bytes.substr(kSignature, 8) != "\0\0\0\rIHDR"sv) return std::nullopt;
  Header header{{big_endian(bytes, kHeaderFields), big_endian(bytes, kHeaderFields + 4)}};
  bytes.remove_prefix(kSignature);
  while (const std::optional<Chunk> chunk = take_chunk(bytes)) {
    if (chunk->type == "eXIf") header.orientation = exif_orientation(chunk->content);
  }
  return header;
}

std::optional<Image> decode_plain_png(std::string_view bytes, Size size) {
  const std::size_t channels = plain_channels(bytes);
  if (channels == 0) return std::nullopt;
  const std::string stream = compressed_pixels(bytes);
  if (stream.size() * deflate::kBestRatio < size.area() * channels) return std::nullopt;
  auto filtered = Matrix<std::uint8_t>::uninitialized(size.height, 1 + size.width * channels);
  auto pixels = Matrix<std::uint8_t>::uninitialized(size.height, size.width * channels);
  if (!deflate::unpack(deflate::kZlib, stream, std::as_writable_bytes(filtered.values()))) return std::nullopt;
  if (!unfilter(filtered, channels, pixels)) return std::nullopt;
  return to_image(std::move(pixels), {.channels = channels});
}

}  // namespace facespace::codecs
