#pragma once

#include <opencv2/core/mat.hpp>

#include "facespace/appearance/cutout.hpp"
#include "facespace/subspace/subspace.hpp"

// Internal: work on float pictures. A mask is 8-bit, and true where it is not 0.
namespace facespace::synthesis {

using appearance::as_levels;
using appearance::with_channels;

/// A copy of `values` as a picture.
[[nodiscard]] cv::Mat pixels_of(SamplesView values, Shape shape);
[[nodiscard]] cv::Mat pixels_of(const Image& picture);
[[nodiscard]] cv::Mat as_floats(const cv::Mat& pixels);
/// In 8 bits, and grey if it has no colour.
[[nodiscard]] Image finished(const cv::Mat& pixels);

/// The `known` pixels, continued smoothly over the others.
[[nodiscard]] cv::Mat continued(const cv::Mat& pixels, const cv::Mat& known);
/// `pixels`, fading to 0 over about `width` pixels inside the edge of `mask`.
[[nodiscard]] cv::Mat faded(const cv::Mat& pixels, const cv::Mat& mask, double width);
/// `picture` with `estimate` in its `hole`, shifted smoothly so that the two meet without a seam.
[[nodiscard]] cv::Mat patched(const cv::Mat& picture, const cv::Mat& estimate, const cv::Mat& hole);

/// The coefficients times the roots of the eigenvalues, as a sample of the space.
[[nodiscard]] Matrix<float> sample_at(const Subspace<float>& space, std::span<const double> deviations);
/// The likeliest picture of `space`, given the `known` ones of `pixels`.
[[nodiscard]] cv::Mat completed(const Subspace<float>& space, const cv::Mat& pixels, const cv::Mat& known);

}  // namespace facespace::synthesis
