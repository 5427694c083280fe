#pragma once

#include <opencv2/core/mat.hpp>

namespace facespace {

/// Each pixel is the mean of the area that it covers in `source`, which is no smaller either way. This is OpenCV's
/// INTER_AREA to within rounding, but several times faster on grey pictures.
[[nodiscard]] cv::Mat shrunk_by_area(const cv::Mat& source, cv::Size size);

}  // namespace facespace
