#include "facespace/synthesis/pixels.hpp"

#include <opencv2/imgproc.hpp>

#include "facespace/appearance/portrait.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/linalg/cholesky.hpp"
#include "facespace/linalg/product.hpp"

namespace facespace::synthesis {

cv::Mat pixels_of(SamplesView values, Shape shape) { return pixels_of(as_image(values, shape)); }

cv::Mat pixels_of(const Image& picture) { return as_floats(as_mat(picture)); }

cv::Mat as_floats(const cv::Mat& pixels) {
  cv::Mat copy;
  pixels.convertTo(copy, CV_32F);
  return copy;
}

Image finished(const cv::Mat& pixels) {
  const cv::Mat levels = as_levels(pixels);
  // Rounding alone can set a grey pixel's channels a level or two apart.
  return appearance::image_of(appearance::has_colour(levels, 2) ? levels : with_channels(levels, 1));
}

cv::Mat continued(const cv::Mat& pixels, const cv::Mat& known) {
  constexpr int kSmoothings = 8;
  if (std::max(pixels.rows, pixels.cols) <= 2) return {pixels.size(), pixels.type(), cv::mean(pixels, known)};
  // The mean of the known pixels at half the size, continued in turn, is the first guess.
  const cv::Size half((pixels.cols + 1) / 2, (pixels.rows + 1) / 2);
  cv::Mat sums = cv::Mat::zeros(pixels.size(), pixels.type());
  cv::Mat weights = cv::Mat::zeros(pixels.size(), CV_32F);
  pixels.copyTo(sums, known);
  weights.setTo(1, known);
  cv::resize(sums, sums, half, 0, 0, cv::INTER_AREA);
  cv::resize(weights, weights, half, 0, 0, cv::INTER_AREA);
  cv::divide(sums, with_channels(cv::max(weights, 1e-3), pixels.channels()), sums);
  cv::Mat result;
  cv::resize(continued(sums, weights > 1e-3), result, pixels.size());
  for (int i = 0; i < kSmoothings; ++i) {
    pixels.copyTo(result, known);
    cv::blur(result, result, {3, 3});
  }
  pixels.copyTo(result, known);
  return result;
}

cv::Mat faded(const cv::Mat& pixels, const cv::Mat& mask, double width) {
  cv::Mat depth;
  cv::distanceTransform(mask, depth, cv::DIST_L2, cv::DIST_MASK_PRECISE);
  cv::GaussianBlur(cv::Mat(cv::min(depth / width, 1)), depth, {}, 1);
  return pixels.mul(with_channels(depth, pixels.channels()));
}

cv::Mat patched(const cv::Mat& picture, const cv::Mat& estimate, const cv::Mat& hole) {
  cv::Mat result = picture.clone();
  cv::Mat(estimate + continued(picture - estimate, hole == 0)).copyTo(result, hole);
  return result;
}

Matrix<float> sample_at(const Subspace<float>& space, std::span<const double> deviations) {
  Matrix<float> coefficients(1, space.components());
  for (std::size_t k = 0; k < space.components(); ++k) {
    coefficients(0, k) = static_cast<float>(deviations[k] * std::sqrt(space.eigenvalues()[k]));
  }
  return space.reconstruct(coefficients);
}

cv::Mat completed(const Subspace<float>& space, const cv::Mat& pixels, const cv::Mat& known) {
  const auto channels = static_cast<std::size_t>(pixels.channels());
  auto axes = Matrix<float>::copy_of(space.basis());
  for (std::size_t k = 0; k < axes.rows(); ++k) {
    cv::Mat(pixels.size(), pixels.type(), axes.row(k).data()).setTo(0, known == 0);
  }
  const SamplesView sample = MatrixView(pixels.ptr<float>(), 1, space.dimensions());
  Matrix<double> coefficients = product(Factor(sample, space.mean()), transposed(axes));
  Matrix<double> normal = product(axes, transposed(axes));
  // What the model leaves out is taken to be as strong as its weakest axis.
  const double noise = std::max(space.eigenvalues().back(), 1e-4 * space.eigenvalues().front());
  for (std::size_t k = 0; k < axes.rows(); ++k) normal(k, k) += noise / space.eigenvalues()[k];
  const Cholesky factor(std::move(normal));
  factor.whiten(coefficients);
  factor.finish_solving(coefficients);
  return pixels_of(space.reconstruct(Matrix<float>::copy_of(coefficients.view())),
                   {{static_cast<std::size_t>(pixels.cols), static_cast<std::size_t>(pixels.rows)}, channels});
}

}  // namespace facespace::synthesis
