#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "facespace/image/image.hpp"

namespace facespace {

/// Internal: one RGB copy of a picture, to draw on.
class Canvas {
 public:
  /// Any type with these members will do; the layers that find faces have their own.
  struct Area {
    Area(const auto& box) : x(box.x), y(box.y), width(box.width), height(box.height) {}
    std::size_t x, y, width, height;
  };
  using Colour = std::array<std::uint8_t, 3>;
  /// These also differ in brightness, for those who cannot tell red from green.
  static constexpr Colour kGreen{40, 220, 90}, kRed{200, 20, 40};

  explicit Canvas(const Image& picture);

  void outline(Area box, Colour colour);
  /// A dot that suits the outline of `box`.
  void mark(Point point, Area box, Colour colour);
  /// UTF-8 text on a band of `colour` above the box, moved into the picture if it would stick out.
  void caption(std::string_view text, Area box, Colour colour);

  [[nodiscard]] Image finish() &&;

 private:
  Shape shape_;
  Matrix<std::uint8_t> pixels_;
};

}  // namespace facespace
