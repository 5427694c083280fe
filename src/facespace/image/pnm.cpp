#include <charconv>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"

namespace facespace::codecs {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

/// Takes the next number off `rest`, passing over white space and comments.
std::optional<std::size_t> take_number(std::string_view& rest) {
  const auto skip_to = [&](std::size_t position) { rest.remove_prefix(std::min(position, rest.size())); };
  skip_to(rest.find_first_not_of(kSpace));
  while (rest.starts_with('#')) {
    skip_to(rest.find_first_of("\r\n"));
    skip_to(rest.find_first_not_of(kSpace));
  }
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc()) return std::nullopt;
  skip_to(end - rest.data());
  return number;
}

std::optional<Size> take_size(std::string_view& rest) {
  rest.remove_prefix(2);
  const std::optional<std::size_t> width = take_number(rest);
  const std::optional<std::size_t> height = take_number(rest);
  return width && height ? std::optional(Size{*width, *height}) : std::nullopt;
}

/// Takes the next big-endian number of `width` bytes off `rest`, which holds one.
std::size_t take_binary(std::string_view& rest, std::size_t width) {
  const std::size_t number = unsigned_at(rest, 0, width, std::endian::big);
  rest.remove_prefix(width);
  return number;
}

}  // namespace

std::optional<Header> pnm_header(std::string_view bytes) {
  const std::optional<Size> size = take_size(bytes);
  return size ? std::optional(Header{*size}) : std::nullopt;
}

// GraphicsMagick misreads a picture that has more pixels than levels, unless its maximum fills whole bytes.
std::optional<Image> decode_plain_pnm(std::string_view bytes) {
  const char kind = bytes[1];
  const bool text = kind == '2' || kind == '3';
  const std::optional<Size> size = take_size(bytes);
  if (!size || (!text && kind != '5' && kind != '6')) return std::nullopt;
  const Shape shape{*size, kind == '2' || kind == '5' ? 1U : 3U};
  const std::size_t white = take_number(bytes).value_or(0);
  const std::size_t width = white > 255 && !text ? 2 : 1;
  if (white == 0 || white > 65535 || bytes.size() <= shape.values() * width) return std::nullopt;
  if (!text && kSpace.find(bytes[0]) == kSpace.npos) return std::nullopt;
  if (!text) bytes.remove_prefix(1);
  const std::size_t cols = size->width * shape.channels;
  if (!text && white == 255) {
    const ConstView<std::uint8_t> pixels(reinterpret_cast<const std::uint8_t*>(bytes.data()), size->height, cols);
    return Image{shape, Matrix<std::uint8_t>::copy_of(pixels)};
  }
  auto levels = Matrix<float>::uninitialized(size->height, cols);
  for (float& level : levels.values()) {
    const std::optional<std::size_t> value = text ? take_number(bytes) : take_binary(bytes, width);
    if (!value) return std::nullopt;
    level = static_cast<float>(255 * static_cast<double>(std::min(*value, white)) / static_cast<double>(white));
  }
  return Image{shape, narrowed(std::move(levels))};
}

}  // namespace facespace::codecs
