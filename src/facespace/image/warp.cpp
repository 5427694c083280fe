#include "facespace/image/warp.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "facespace/image/mat.hpp"

namespace facespace {
namespace {

/// From the pixels of a resized picture to those of the original, where one of the former spans `x` by `y`.
cv::Matx33d pixel_scaling(double x, double y) { return {x, 0, (x - 1) / 2, 0, y, (y - 1) / 2, 0, 0, 1}; }

/// The part of the source that the result draws on; never empty.
cv::Rect used_part(const Affine& map, cv::Size result, cv::Size source) {
  const double right = result.width, bottom = result.height;
  const std::array corners{map(Point{-1, -1}), map(Point{right, -1}), map(Point{-1, bottom}),
                           map(Point{right, bottom})};
  const auto range = [&](double Point::* axis, int length) {
    const auto [low, high] = std::ranges::minmax(corners, {}, axis);
    return cv::Range(static_cast<int>(std::clamp(low.*axis - 1, 0.0, length - 1.0)),
                     static_cast<int>(std::clamp(high.*axis + 2, 0.0, length - 1.0)) + 1);
  };
  const cv::Range x = range(&Point::x, source.width), y = range(&Point::y, source.height);
  return {x.start, y.start, x.size(), y.size()};
}

/// A strong reduction starts with plain averaging; what is left is sampled finely and averaged again.
void warp_into(const cv::Mat& source, const Affine& map, const cv::Mat& target) {
  const auto& [x, y, origin] = map;
  const double step = std::max(std::hypot(x.x, x.y), std::hypot(y.x, y.y));
  const cv::Rect part = used_part(map, target.size(), source.size());
  const double factor = std::max(1.0, std::floor(step / 3));
  cv::Mat reduced = source(part);
  if (factor > 1) {
    const cv::Size size(cvCeil(part.width / factor), cvCeil(part.height / factor));
    cv::resize(source(part), reduced, size, 0, 0, cv::INTER_AREA);
  }
  const int fineness = std::max(1, cvCeil(step / factor - 0.01));
  const cv::Matx33d to_reduced = pixel_scaling(1.0 * reduced.cols / part.width, 1.0 * reduced.rows / part.height) *
                                 cv::Matx33d(x.x, y.x, origin.x - part.x, x.y, y.y, origin.y - part.y, 0, 0, 1) *
                                 pixel_scaling(1.0 / fineness, 1.0 / fineness);
  cv::Mat fine;
  cv::warpAffine(reduced, fine, to_reduced.get_minor<2, 3>(0, 0), target.size() * fineness,
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  cv::resize(fine, target, target.size(), 0, 0, cv::INTER_AREA);
}

}  // namespace

Image warp_affine(const Image& image, const Affine& to_source, Size size) {
  const Shape shape{size, image.shape.channels};
  return image.pixels.visit([&]<class T>(ConstView<T>) {
    auto pixels = Matrix<T>::uninitialized(size.height, size.width * shape.channels);
    warp_into(as_mat(image), to_source, as_mat(pixels.view(), shape.channels));
    return Image{shape, std::move(pixels)};
  });
}

}  // namespace facespace
