#include "facespace/appearance/cutout.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "facespace/image/mat.hpp"

namespace facespace::appearance {
namespace {

/// Never empty.
cv::Range covered_pixels(double low, double high, int count) {
  const int first = static_cast<int>(std::clamp(low, 0.0, count - 1.0));
  return {first, static_cast<int>(std::clamp(high + 2, first + 1.0, static_cast<double>(count)))};
}

}  // namespace

Patch::Patch(const Image& picture, const Bounds& bounds, double scale, bool grey) {
  const cv::Mat whole = as_mat(picture);
  const cv::Range rows = covered_pixels(bounds.low.y, bounds.high.y, whole.rows);
  const cv::Range cols = covered_pixels(bounds.low.x, bounds.high.x, whole.cols);
  pixels = as_levels(whole(rows, cols));
  if (grey) pixels = with_channels(pixels, 1);
  if (scale < 1) {
    const cv::Size size(cvCeil(cols.size() * scale), cvCeil(rows.size() * scale));
    cv::resize(pixels, pixels, size, 0, 0, cv::INTER_AREA);
  }
  from_picture = {{1.0 * pixels.cols / cols.size(), 0}, {0, 1.0 * pixels.rows / rows.size()}};
  from_picture.origin = from_picture.step({0.5 - cols.start, 0.5 - rows.start}) - Point{0.5, 0.5};
}

Cutout::Cutout(const Image& picture, const Bounds& object, double margin) {
  constexpr double kExtent = 160;  // In pixels. More makes fits no better.
  const Patch patch(picture, object.grown(margin * object.extent()), kExtent / object.extent(), true);
  pixels_ = std::make_shared<detection::Pyramid>(image_of(patch.pixels));
  from_picture_ = patch.from_picture;
}

Cutout Cutout::seen_through(const Affine& to_this) const {
  Cutout result = *this;
  result.from_picture_ = from_picture_ * to_this;
  return result;
}

Matrix<float> Cutout::view(const Affine& to_picture, Size size) const {
  const auto place = [](Point at) { return detection::Place(static_cast<float>(at.x), static_cast<float>(at.y)); };
  const auto [across, down, origin] = from_picture_ * to_picture;
  return pixels_->sample({place(origin), place(across), place(down), size});
}

cv::Mat with_channels(const cv::Mat& pixels, std::size_t channels) {
  if (static_cast<std::size_t>(pixels.channels()) == channels) return pixels;
  cv::Mat result;
  cv::cvtColor(pixels, result, channels == 1 ? cv::COLOR_RGB2GRAY : cv::COLOR_GRAY2RGB);
  return result;
}

cv::Mat as_levels(const cv::Mat& pixels) {
  cv::Mat levels = pixels;
  if (pixels.depth() != CV_8U) pixels.convertTo(levels, CV_8U);
  return levels;
}

bool has_colour(const cv::Mat& pixels, int slack) {
  for (int y = 0; pixels.channels() == 3 && y < pixels.rows; ++y) {
    int widest = 0;
    for (const cv::Vec3b& pixel : std::span(pixels.ptr<cv::Vec3b>(y), pixels.cols)) {
      widest = std::max(widest, std::max({pixel[0], pixel[1], pixel[2]}) - std::min({pixel[0], pixel[1], pixel[2]}));
    }
    if (widest > slack) return true;
  }
  return false;
}

Image image_of(const cv::Mat& pixels) {
  const Shape shape{{static_cast<std::size_t>(pixels.cols), static_cast<std::size_t>(pixels.rows)},
                    static_cast<std::size_t>(pixels.channels())};
  auto levels = Matrix<std::uint8_t>::uninitialized(shape.size.height, shape.size.width * shape.channels);
  pixels.convertTo(as_mat(levels.view(), shape.channels), CV_8U);
  return {shape, std::move(levels)};
}

}  // namespace facespace::appearance
