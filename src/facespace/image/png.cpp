#include <charconv>
#include <utility>

#include "facespace/base/deflate.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/plugin.hpp"
#include "facespace/image/tags.hpp"
#include "facespace/image/unfilter.hpp"

// libpng spends its time in zlib and in undoing the row filters a byte at a time; this does both faster for
// the commonest files, and leaves it the unusual and the damaged ones.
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

/// Empty if the stream is damaged, or holds more than any metadata does.
std::string inflated_text(std::string_view stream) {
  constexpr std::size_t kLongest = 1U << 24;
  const auto coder = deflate::owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::string text;
  text.resize_and_overwrite(std::min(kLongest, stream.size() * deflate::kBestRatio), [&](char* room, std::size_t size) {
    std::size_t length = 0;
    const auto result = libdeflate_zlib_decompress(coder.get(), stream.data(), stream.size(), room, size, &length);
    return result == LIBDEFLATE_SUCCESS ? length : 0;
  });
  return text;
}

/// What follows the next `mark`.
std::string_view text_after(std::string_view text, char mark) {
  return text.contains(mark) ? text.substr(text.find(mark) + 1) : "";
}

/// The text of a tEXt, zTXt or iTXt chunk.
std::string text_of(const Chunk& chunk) {
  const std::string_view rest = text_after(chunk.content, '\0');
  if (chunk.type == "tEXt" || rest.size() < 2) return std::string(rest);
  if (chunk.type == "zTXt") return inflated_text(rest.substr(1));
  const std::string_view text = text_after(text_after(rest.substr(2), '\0'), '\0');  // Past a language and a title.
  return rest[0] == 0 ? std::string(text) : inflated_text(text);
}

/// As ImageMagick, GIMP and exiv2 write it: an empty line, a name, a length, and lines of hexadecimal digits.
std::string raw_profile(const Chunk& chunk) {
  std::string digits(text_after(text_after(text_after(text_of(chunk), '\n'), '\n'), '\n'));
  std::erase(digits, '\n');
  std::string bytes;
  for (std::size_t i = 0; i + 2 <= digits.size(); i += 2) {
    std::uint8_t byte = 0;
    std::from_chars(&digits[i], &digits[i + 2], byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

int png_orientation(std::string_view chunks) {
  std::string_view exif;
  std::optional<Chunk> exif_profile, xmp_profile, xmp;
  while (const std::optional<Chunk> chunk = take_chunk(chunks)) {
    if (chunk->type == "eXIf") exif = chunk->content;
    if (chunk->type != "tEXt" && chunk->type != "zTXt" && chunk->type != "iTXt") continue;
    const std::string_view keyword = chunk->content.substr(0, chunk->content.find('\0'));
    if (keyword == "Raw profile type exif" || keyword == "Raw profile type APP1") exif_profile = chunk;
    if (keyword == "Raw profile type xmp") xmp_profile = chunk;
    if (keyword == "XML:com.adobe.xmp") xmp = chunk;
  }
  return orientation_in(exif.empty() && exif_profile ? raw_profile(*exif_profile) : std::string(exif),
                        xmp           ? text_of(*xmp)
                        : xmp_profile ? raw_profile(*xmp_profile)
                                      : "");
}

Size png_size(std::string_view bytes) {
  return {big_endian(bytes, kHeaderFields), big_endian(bytes, kHeaderFields + 4)};
}

Header png_header(const Input& file) {
  if (file.bytes.size() < kHeaderEnd || file.bytes.substr(kSignature, 8) != "\0\0\0\rIHDR"sv) {
    refuse_damage(file.source, "PNG", "it has no header");
  }
  return {png_size(file.bytes), png_orientation(file.bytes.substr(kSignature))};
}

std::optional<Image> decode_plain_png(std::string_view bytes) {
  const Size size = png_size(bytes);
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

Image decode_png(const Input& file) {
  std::optional<Image> plain = decode_plain_png(file.bytes);
  return plain ? *std::move(plain) : plugin<Codec>("png").decode(file);
}

}  // namespace

constexpr Codec kPngCodec{png_header, decode_png, write_png};

}  // namespace facespace::codecs
