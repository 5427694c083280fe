#include "facespace/image/shrink.hpp"

#include <algorithm>
#include <cstdint>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

namespace facespace {
namespace {

/// Whole rows are summed at once, which vectorises. The result is transposed.
template <class T>
cv::Mat with_fewer_rows_turned(const cv::Mat& source, int rows) {
  cv::Mat sums(rows, source.cols, CV_32F, 0.0F);
  // In units that make both kinds of row whole, a source row is `rows` high and a target row `height`.
  const std::int64_t height = source.rows;
  const int width = source.cols;
  for (int row = 0; row < rows; ++row) {
    auto* __restrict sum = sums.ptr<float>(row);
    const std::int64_t top = row * height;
    for (std::int64_t from = top / rows; from * rows < top + height; ++from) {
      const std::int64_t overlap = std::min((from + 1) * rows, top + height) - std::max(from * rows, top);
      const float share = static_cast<float>(overlap) / static_cast<float>(height);
      const T* __restrict levels = source.ptr<T>(static_cast<int>(from));
      for (int x = 0; x < width; ++x) sum[x] += share * static_cast<float>(levels[x]);
    }
  }
  return sums.t();
}

}  // namespace

cv::Mat shrunk_by_area(const cv::Mat& source, cv::Size size) {
  const bool of_bytes = source.type() == CV_8UC1;
  cv::Mat result;
  // OpenCV has quick code for whole factors.
  if ((source.cols % size.width == 0 && source.rows % size.height == 0) || !(of_bytes || source.type() == CV_32FC1)) {
    cv::resize(source, result, size, 0, 0, cv::INTER_AREA);
    return result;
  }
  const cv::Mat turned =
      (of_bytes ? with_fewer_rows_turned<std::uint8_t> : with_fewer_rows_turned<float>)(source, size.height);
  with_fewer_rows_turned<float>(turned, size.width).convertTo(result, source.type());
  return result;
}

}  // namespace facespace
