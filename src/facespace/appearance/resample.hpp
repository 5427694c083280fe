#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "facespace/appearance/geometry.hpp"

// Internal: reads a picture between its pixels, along straight lines.
namespace facespace::appearance {

/// The modes of a model are of textures that were read `linear`.
enum class Interpolation { linear, cubic };

/// Consecutive pixels of the result, and where they lie in the source.
struct SourceLine {
  std::size_t first = 0;  ///< In the result, row by row.
  std::size_t count = 0;
  Point start;
  Point step;
};

/// A picture of `size`, black where no line covers it; of lines that overlap, the later counts. `source` is 8-bit or
/// float, with up to 4 channels, and its edge repeats. Places are rounded to 1/32 of a pixel.
[[nodiscard]] cv::Mat resample(const cv::Mat& source, std::span<const SourceLine> lines, cv::Size size,
                               Interpolation how);

}  // namespace facespace::appearance
