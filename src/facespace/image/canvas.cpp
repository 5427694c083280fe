#include "facespace/image/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "facespace/image/convert.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/image/plugin.hpp"

namespace facespace {
namespace {

int stroke_for(Canvas::Area box) { return static_cast<int>(1 + box.width / 80); }
cv::Scalar scalar_of(Canvas::Colour colour) { return cv::Vec3b(colour.data()); }

}  // namespace

Canvas::Canvas(const Image& picture)
    : shape_{picture.shape.size, 3},
      pixels_(Matrix<std::uint8_t>::uninitialized(shape_.size.height, shape_.size.width * shape_.channels)) {
  conform_into(picture, shape_, pixels_.values());
}

void Canvas::outline(Area box, Colour colour) {
  cv::rectangle(as_mat(pixels_.view(), shape_.channels), cv::Rect_(box.x, box.y, box.width, box.height),
                scalar_of(colour), stroke_for(box));
}

void Canvas::mark(Point point, Area box, Colour colour) {
  cv::circle(as_mat(pixels_.view(), shape_.channels), cv::Point2d(point.x, point.y), stroke_for(box), scalar_of(colour),
             cv::FILLED);
}

void Canvas::caption(std::string_view text, Area box, Colour colour) {
  constexpr int kLeastHeight = 14, kMostHeight = 1000, kMostLetters = 30;
  const auto [width, height] = shape_.size;
  const int font = std::clamp(static_cast<int>(std::min(box.width, height / 2) / 6), kLeastHeight, kMostHeight);
  const int room = std::clamp(static_cast<int>(width) - font / 2, font, kMostLetters * font);
  const Matrix<std::uint8_t> ink = plugin<Lettering>("text").ink(text, font, room);
  const std::size_t rows = std::min(ink.rows(), height), cols = std::min(ink.cols(), width);
  const std::size_t left = std::min(box.x, width - cols), top = std::clamp(box.y, rows, height) - rows;
  const double letters = 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2] > 128 ? 0 : 255;
  for (std::size_t y = 0; y < rows; ++y) {
    for (std::size_t x = 0; x < cols; ++x) {
      for (int c = 0; c < 3; ++c) {
        pixels_(top + y, 3 * (left + x) + c) =
            cv::saturate_cast<std::uint8_t>(std::lerp(colour[c], letters, ink(y, x) / 255.0));
      }
    }
  }
}

Image Canvas::finish() && { return {shape_, std::move(pixels_)}; }

}  // namespace facespace
