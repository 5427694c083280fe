#pragma once

#include "facespace/appearance/portrait.hpp"
#include "facespace/synthesis/studio.hpp"

namespace facespace::synthesis {

/// A mean shape with room around it for hair and neck. A blend on it has a shape in the mean's plane, and RGB pixels.
class Canvas {
 public:
  Canvas(Landmarks mean, std::size_t face_size);

  [[nodiscard]] Blend blend_of(const Image& picture, std::span<const Point> landmarks) const;
  [[nodiscard]] Synthetic picture_of(const Blend& blend) const;
  /// `change`, fading to 0 at the outline of the mean's points and over a forehead above them.
  [[nodiscard]] cv::Mat within_face(const cv::Mat& change) const;

  /// The mean's points in the pixels.
  [[nodiscard]] Landmarks points() const { return window_.to_pixels(mean_); }
  [[nodiscard]] Size size() const { return window_.size; }

 private:
  /// `shape`, and the points that pin the canvas's edge.
  [[nodiscard]] Landmarks pinned(Landmarks shape) const;

  Landmarks mean_;
  appearance::Window window_;
  appearance::Frame frame_;
};

}  // namespace facespace::synthesis
