#pragma once

#include "facespace/appearance/appearance.hpp"
#include "facespace/appearance/examples.hpp"
#include "facespace/linalg/projector.hpp"

namespace facespace::appearance {

/// Samples features on a grid that is fixed to the mean shape.
class TextureGrid {
 public:
  /// `scale` is the number of pixels across the object.
  TextureGrid(const ShapeModel& model, TextureFeatures features, double scale);

  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] std::size_t channels() const;
  [[nodiscard]] std::size_t values() const { return pixels_.size() * channels(); }

  void sample(const Cutout& cutout, std::span<const Point> shape, std::span<std::uint8_t> out) const;
  /// The derivative of `texture` along each of `motions`, which move the mean's points: motions x values().
  [[nodiscard]] Matrix<float> steepest_descent(std::span<const float> texture,
                                               std::span<const Landmarks> motions) const;

 private:
  Landmarks mean_;
  TextureFeatures features_;
  double scale_;
  Window window_;
  std::vector<MeshPixel> pixels_;
};

/// The features' subspace at one scale.
class TextureLevel {
 public:
  /// From a few examples for each mode.
  [[nodiscard]] static TextureLevel fit(TextureGrid grid, const Examples& all, std::size_t most_modes);
  TextureLevel(TextureGrid grid, Subspace<float> modes);

  [[nodiscard]] const TextureGrid& grid() const { return grid_; }
  [[nodiscard]] const Subspace<float>& modes() const { return modes_; }

  struct Explanation {
    std::vector<std::uint8_t> texture;
    std::vector<float> coefficients;
    double squared_residual = 0;
  };
  [[nodiscard]] Explanation explain(const Cutout& cutout, std::span<const Point> shape) const;
  /// The squared residual as a share of the texture's own variance, from 0 to 1.
  [[nodiscard]] double cost(const Cutout& cutout, std::span<const Point> shape) const;

 private:
  TextureGrid grid_;
  Subspace<float> modes_;
  Projector projector_;
};

}  // namespace facespace::appearance
