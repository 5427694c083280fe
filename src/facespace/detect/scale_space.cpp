#include "facespace/detect/scale_space.hpp"

#include <format>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/frame.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/mat.hpp"

namespace facespace {
namespace {

constexpr std::size_t kLevels = 3;  ///< To an octave.
constexpr double kFirstSigma = 1.2;
constexpr double kCameraSigma = 0.5;  ///< The blur that a picture is taken to have already.
/// A disc's greatest response for each grey level: 2 / e times the logarithm of the blurs' ratio.
constexpr double kDiscResponse = 2 / std::numbers::e * std::numbers::ln2 / kLevels;

double sigma_at(double level) { return kFirstSigma * std::exp2(level / kLevels); }

Matrix<float> blurred_from(const Matrix<float>& levels, double from, double to) {
  auto out = Matrix<float>::uninitialized(levels.rows(), levels.cols());
  cv::GaussianBlur(as_mat(levels.view(), 1), as_mat(out.view(), 1), {}, std::sqrt(to * to - from * from));
  return out;
}

Matrix<float> every_second(const Matrix<float>& levels) {
  auto out = Matrix<float>::uninitialized((levels.rows() + 1) / 2, (levels.cols() + 1) / 2);
  for (std::size_t y = 0; y < out.rows(); ++y) {
    for (std::size_t x = 0; x < out.cols(); ++x) out(y, x) = levels(2 * y, 2 * x);
  }
  return out;
}

/// A value of an octave and its 26 neighbours, with the sign that makes it positive.
struct Neighbourhood {
  const Octave& octave;
  std::size_t level, y, x;
  float sign;

  float operator()(int dl, int dy, int dx) const { return sign * octave.differences[level + dl](y + dy, x + dx); }

  /// Of equal neighbours the first counts.
  [[nodiscard]] bool is_peak() const {
    const float middle = (*this)(0, 0, 0);
    for (int i = 0; i < 27; ++i) {
      const float other = (*this)(i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1);
      if (i < 13 ? other >= middle : other > middle) return false;
    }
    return true;
  }
};

/// Nothing if one curvature is more than ten times the other.
std::optional<Blob> blob_at(const Neighbourhood& at) {
  const double middle = at(0, 0, 0);
  const auto curvature = [&](int dl, int dy, int dx) { return at(dl, dy, dx) + at(-dl, -dy, -dx) - 2 * middle; };
  const auto vertex = [&](int dl, int dy, int dx) {
    return (at(-dl, -dy, -dx) - at(dl, dy, dx)) / (2 * curvature(dl, dy, dx));
  };
  const double xx = curvature(0, 0, 1);
  const double yy = curvature(0, 1, 0);
  const double xy = (curvature(0, 1, 1) - curvature(0, 1, -1)) / 4;
  if ((xx + yy) * (xx + yy) >= 12.1 * (xx * yy - xy * xy)) return std::nullopt;
  return Blob{{(at.x + vertex(0, 0, 1)) * at.octave.step, (at.y + vertex(0, 1, 0)) * at.octave.step},
              std::numbers::sqrt2 * at.octave.sigmas[at.level] * std::exp2(vertex(1, 0, 0) / kLevels),
              at.sign * middle / kDiscResponse};
}

}  // namespace

std::vector<Octave> scale_space(const Image& image) {
  constexpr std::size_t kSmallestSide = 8;
  const Size size = image.shape.size;
  if (std::min(size.width, size.height) < kSmallestSide) return {};
  Matrix<float> base = blurred_from(conform(image, {size}).pixels.to<float>(), kCameraSigma, kFirstSigma);
  std::vector<Octave> octaves;
  for (std::size_t step = 1; std::min(base.rows(), base.cols()) >= kSmallestSide; step *= 2) {
    Octave octave{step};
    Matrix<float> blur = std::exchange(base, {});
    for (std::size_t level = 0; level < kLevels + 2; ++level) {
      check_cancelled();
      Matrix<float> wider = blurred_from(blur, sigma_at(level), sigma_at(level + 1));
      if (level + 1 == kLevels) base = every_second(wider);
      std::ranges::transform(blur.values(), wider.values(), blur.data(), std::minus());
      octave.sigmas.push_back(step * sigma_at(level + 0.5));
      octave.differences.push_back(std::exchange(blur, std::move(wider)));
    }
    octaves.push_back(std::move(octave));
  }
  return octaves;
}

void BlobOptions::validate() const {
  if (!(min_contrast > 0))
    throw OptionError(std::format("min-contrast is {}; use a positive number of grey levels", min_contrast));
}

std::vector<Option> options_of(BlobOptions& options) {
  return {{"min-contrast", "LEVELS", options.min_contrast, "How many grey levels a blob must stand out"}};
}

std::vector<Blob> find_blobs(const Image& image, const BlobOptions& options) {
  options.validate();
  std::vector<Blob> blobs;
  for (const Octave& octave : scale_space(image)) {
    for (std::size_t level = 1; level <= kLevels; ++level) {
      const Matrix<float>& values = octave.differences[level];
      for (std::size_t y = 1; y + 1 < values.rows(); ++y) {
        for (std::size_t x = 1; x + 1 < values.cols(); ++x) {
          if (std::abs(values(y, x)) < options.min_contrast * kDiscResponse) continue;
          const Neighbourhood at{octave, level, y, x, std::copysign(1.0F, values(y, x))};
          if (const auto blob = at.is_peak() ? blob_at(at) : std::nullopt) blobs.push_back(*blob);
        }
      }
    }
  }
  std::ranges::stable_sort(blobs, std::greater(), [](const Blob& blob) { return std::abs(blob.contrast); });
  return blobs;
}

Face boxed(const Blob& blob, Size picture) {
  const detection::Frame frame{detection::Place(blob.centre.x, blob.centre.y), static_cast<float>(2 * blob.radius)};
  return {box_inside(frame, 1, picture), std::abs(blob.contrast)};
}

}  // namespace facespace
