#include "facespace/base/shape.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/options.hpp"

namespace facespace {

std::string to_text(Size size) { return std::format("{}x{}", size.width, size.height); }

void parse_text(std::string_view text, Size& size) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) {
    throw OptionError(std::format("'{}' is not a size; write WIDTHxHEIGHT, such as 92x112", text));
  }
  parse_text(text.substr(0, cross), size.width);
  parse_text(text.substr(cross + 1), size.height);
  if (size.width > limits::kImageSide || size.height > limits::kImageSide || size.area() == 0 ||
      size.area() > limits::kDimensions) {
    throw OptionError(std::format("{} is out of range; use sides of 1 to {} and at most {} pixels", text,
                                  limits::kImageSide, limits::kDimensions));
  }
}

}  // namespace facespace
