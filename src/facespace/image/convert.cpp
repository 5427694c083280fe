#include "facespace/image/convert.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/image/shrink.hpp"

namespace facespace {
namespace {

cv::Mat to_grey(const cv::Mat& rgb) {
  cv::Mat grey;
  if (rgb.depth() == CV_64F) {
    cv::transform(rgb, grey, cv::Matx13d(0.299, 0.587, 0.114));  // cvtColor takes no doubles.
  } else {
    cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  }
  return grey;
}

cv::Mat to_colour(const cv::Mat& grey) {
  cv::Mat rgb;
  cv::merge(std::vector{grey, grey, grey}, rgb);
  return rgb;
}

}  // namespace

template <class T>
void conform_into(const Image& image, Shape shape, std::span<T> row) {
  if (image.shape.values() == 0 || shape.values() == 0 || row.size() != shape.values()) {
    throw DataError(std::format("a picture of {} cannot be brought to {} in {} values", to_text(image.shape.size),
                                to_text(shape.size), row.size()));
  }
  const MatrixView target(row.data(), shape.size.height, shape.size.width * shape.channels);
  const cv::Size size(static_cast<int>(shape.size.width), static_cast<int>(shape.size.height));
  cv::Mat mat = as_mat(image);
  if (image.shape.channels > shape.channels) mat = to_grey(mat);
  // Two steps, because OpenCV averages only when neither side grows.
  const cv::Size smaller(std::min(mat.cols, size.width), std::min(mat.rows, size.height));
  if (mat.size() != smaller) mat = shrunk_by_area(mat, smaller);
  if (smaller != size) cv::resize(cv::Mat(mat), mat, size, 0, 0, cv::INTER_LINEAR);
  if (image.shape.channels < shape.channels) mat = to_colour(mat);
  mat.convertTo(as_mat(target, shape.channels), cv::DataType<T>::depth);
}

template void conform_into(const Image&, Shape, std::span<std::uint8_t>);
template void conform_into(const Image&, Shape, std::span<float>);
template void conform_into(const Image&, Shape, std::span<double>);

Image conform(const Image& image, Shape shape) {
  if (image.shape == shape) return image;
  return image.pixels.visit([&]<class T>(ConstView<T>) {
    auto pixels = Matrix<T>::uninitialized(shape.size.height, shape.size.width * shape.channels);
    conform_into(image, shape, pixels.values());
    return Image{shape, std::move(pixels)};
  });
}

Image turn_upright(const Image& image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool sideways = orientation > 4;
  Shape shape = image.shape;
  if (sideways) std::swap(shape.size.width, shape.size.height);
  return image.pixels.visit([&]<class T>(ConstView<T>) {
    auto pixels = Matrix<T>::uninitialized(shape.size.height, shape.size.width * shape.channels);
    const cv::Mat target = as_mat(pixels.view(), shape.channels);
    if (sideways) cv::transpose(as_mat(image), target);
    constexpr int kFlipCodes[] = {1, -1, 0};  // Left to right, both ways, top to bottom.
    if (orientation != 5) cv::flip(sideways ? target : as_mat(image), target, kFlipCodes[(orientation - 2) % 4]);
    return Image{shape, std::move(pixels)};
  });
}

}  // namespace facespace
