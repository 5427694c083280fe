#pragma once

#include "facespace/appearance/cutout.hpp"
#include "facespace/appearance/resample.hpp"
#include "facespace/appearance/shape_model.hpp"

namespace facespace::appearance {

/// A picture in which a mesh lies at rest, and into which other pictures are warped.
class Frame {
 public:
  Frame(Landmarks points, std::vector<Triangle> triangles, Size size);
  /// Tight around the mean shape, with `scale` pixels across it.
  [[nodiscard]] static Frame around(const ShapeModel& model, double scale);

  [[nodiscard]] const Landmarks& points() const { return points_; }
  [[nodiscard]] const std::vector<Triangle>& triangles() const { return triangles_; }
  [[nodiscard]] Size size() const { return size_; }
  /// 255 where the mesh covers the frame, else 0.
  [[nodiscard]] const cv::Mat& covered() const { return covered_; }

  /// `source` warped so that its points `from` fall on points(). Black where the mesh does not cover it.
  [[nodiscard]] cv::Mat pull(const cv::Mat& source, std::span<const Point> from,
                             Interpolation how = Interpolation::cubic) const;
  /// The same in 8 bits and `channels`, for a picture of any size.
  [[nodiscard]] cv::Mat pull(const Image& picture, std::span<const Point> from, std::size_t channels,
                             Interpolation how = Interpolation::cubic) const;

 private:
  Landmarks points_;
  std::vector<Triangle> triangles_;
  Size size_;
  std::vector<MeshRun> runs_;
  cv::Mat covered_;
};

/// The part of an appearance model that can make pictures.
struct Portrait {
  /// `textures` are what `frame` pulls from `shapes`, grey or in colour. The model is grey if all of them are.
  [[nodiscard]] static Portrait fit(const ShapeModel& model, Frame frame, std::span<const Landmarks> shapes,
                                    std::vector<cv::Mat> textures, std::size_t most_modes);

  [[nodiscard]] Shape shape() const { return {frame.size(), texture.dimensions() / frame.size().area()}; }
  /// A shape parameter times this weighs as much in `combined` as a texture parameter.
  [[nodiscard]] double shape_weight(const ShapeModel& model) const;
  [[nodiscard]] Matrix<float> texture_parameters(const Image& picture, std::span<const Point> landmarks) const;

  Frame frame;
  Subspace<float> texture;
  Subspace<float> combined;  ///< Of the weighted shape parameters followed by the texture parameters.
};

/// Each coefficient over the root of its eigenvalue.
[[nodiscard]] std::vector<double> in_deviations(std::span<const float> coefficients, const Subspace<float>& space);

}  // namespace facespace::appearance
