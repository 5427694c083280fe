#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "facespace/appearance/geometry.hpp"
#include "facespace/detect/pyramid.hpp"

namespace facespace::appearance {

/// A part of a picture, shrunk to no more than is needed. Past the picture's edge, the edge repeats.
struct Patch {
  /// Of `bounds`, with about `scale` pixels to each of the picture's but no more than one.
  Patch(const Image& picture, const Bounds& bounds, double scale, bool grey = false);

  cv::Mat pixels;  ///< 8-bit, with the picture's channels unless `grey`. They may be the picture's own.
  Affine from_picture;
};

/// The surroundings of one object in grey, at several sizes. Its memory does not depend on the picture's.
class Cutout {
 public:
  Cutout() = default;
  /// `margin` is a share of the object's extent.
  Cutout(const Image& picture, const Bounds& object, double margin);

  /// The same pixels in other coordinates: a point p of the result is the point `to_this`(p) of this one.
  [[nodiscard]] Cutout seen_through(const Affine& to_this) const;
  /// A picture of `size` whose pixel p shows the point `to_picture`(p). Its rows go on to a whole number of
  /// vectors.
  [[nodiscard]] Matrix<float> view(const Affine& to_picture, Size size) const;

 private:
  std::shared_ptr<const detection::Pyramid> pixels_;
  Affine from_picture_;
};

/// In grey or in colour. Shares the pixels if they already are.
[[nodiscard]] cv::Mat with_channels(const cv::Mat& pixels, std::size_t channels);
/// In 8 bits. Shares the pixels if they already are.
[[nodiscard]] cv::Mat as_levels(const cv::Mat& pixels);
/// Whether the channels of some pixel of an 8-bit picture are more than `slack` levels apart.
[[nodiscard]] bool has_colour(const cv::Mat& pixels, int slack);
/// A copy, rounded to 8 bits.
[[nodiscard]] Image image_of(const cv::Mat& pixels);

}  // namespace facespace::appearance
