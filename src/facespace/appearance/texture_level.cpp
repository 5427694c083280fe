#include "facespace/appearance/texture_level.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "facespace/appearance/edge_map.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace::appearance {
namespace {

/// Smoothed grey levels with mean 128 and a fixed contrast.
void sample_grey(const Cutout& cutout, const Affine& pose, double scale, std::span<const Point> places,
                 std::span<std::uint8_t> out) {
  constexpr double kContrast = 36;
  const Window window = window_around(pose.inverse()(places), scale, 4);
  const Affine to_picture = pose * window.to_pixels.inverse();
  Matrix<float> pixels = cutout.view(to_picture, window.size);
  cv::Mat view = as_mat(pixels.view(), 1);
  cv::GaussianBlur(view, view, {3, 3}, 0);
  std::vector<cv::Point2f> map;
  for (const Point& at : to_picture.inverse()(places)) map.emplace_back(at.x, at.y);
  cv::Mat levels;
  cv::remap(view, levels, map, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(levels, mean, deviation);
  const double gain = kContrast / (deviation[0] + 0.5);
  levels.convertTo(cv::Mat(levels.size(), CV_8U, out.data()), CV_8U, gain, 128 - gain * mean[0]);
}

/// Grid pixels across the object. Edges are pooled, so every second pixel will do.
double grid_scale(TextureFeatures features, double scale) {
  return features == TextureFeatures::grey ? scale : scale / 2;
}

}  // namespace

TextureGrid::TextureGrid(const ShapeModel& model, TextureFeatures features, double scale)
    : mean_(model.mean()),
      features_(features),
      scale_(scale),
      window_(bounds_of(mean_), grid_scale(features, scale)),
      pixels_(rasterize(window_.to_pixels(mean_), model.triangles(), window_.size)) {
  if (pixels_.size() < 8) throw DataError("the mean shape has almost no area; mark points around the object");
}

std::size_t TextureGrid::channels() const { return features_ == TextureFeatures::grey ? 1 : EdgeMap::kDirections; }

void TextureGrid::sample(const Cutout& cutout, std::span<const Point> shape, std::span<std::uint8_t> out) const {
  const Affine pose = fit_similarity(mean_, shape);
  if (features_ == TextureFeatures::grey) return sample_grey(cutout, pose, scale_, warp(pixels_, shape), out);
  EdgeMap(cutout, pose, scale_, shape).describe(warp(pixels_, shape), EdgeMap::Reach::cell, out.data());
}

Matrix<float> TextureGrid::steepest_descent(std::span<const float> texture, std::span<const Landmarks> motions) const {
  const std::size_t depth = channels();
  // The slope between a pixel's neighbours `step` away; at the shape's edge the pixel stands in for one of
  // them.
  const auto slopes = [&](std::uint32_t step) {
    std::vector<float> result(values());
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
      const auto neighbour = [&](std::uint32_t index) -> std::size_t {
        const auto found = std::ranges::lower_bound(pixels_, index, {}, &MeshPixel::index);
        return found != pixels_.end() && found->index == index ? found - pixels_.begin() : i;
      };
      const std::size_t before = neighbour(pixels_[i].index - step);
      const std::size_t after = neighbour(pixels_[i].index + step);
      const auto factor = static_cast<float>(window_.to_pixels.x_axis.x / (before == i || after == i ? 1 : 2));
      for (std::size_t c = 0; c < depth; ++c) {
        result[i * depth + c] = factor * (texture[after * depth + c] - texture[before * depth + c]);
      }
    }
    return result;
  };
  const std::vector<float> across = slopes(1);
  const std::vector<float> down = slopes(window_.size.width);
  auto images = Matrix<float>::uninitialized(motions.size(), values());
  for (std::size_t k = 0; k < motions.size(); ++k) {
    for (std::size_t i = 0; i < pixels_.size(); ++i) {
      const Point move = pixels_[i].in(motions[k]);
      for (std::size_t at = i * depth; at < (i + 1) * depth; ++at) {
        images(k, at) = across[at] * static_cast<float>(move.x) + down[at] * static_cast<float>(move.y);
      }
    }
  }
  return images;
}

TextureLevel TextureLevel::fit(TextureGrid grid, const Examples& all, std::size_t most_modes) {
  // More would add little, at a cost that grows with their cube.
  const std::size_t most = std::max<std::size_t>(6 * most_modes, 256);
  const std::vector<Example> examples = all.draw(std::min(all.size(), most));
  auto textures = Matrix<std::uint8_t>::uninitialized(examples.size(), grid.values());
  parallel_for(examples.size(),
               [&](std::size_t i) { grid.sample(examples[i].cutout, examples[i].shape, textures.row(i)); });
  const std::size_t modes = std::min({most_modes, examples.size() / 2, grid.values() / 4});
  return {std::move(grid), fit_pca(textures, {.components = modes}).subspace};
}

TextureLevel::TextureLevel(TextureGrid grid, Subspace<float> modes)
    : grid_(std::move(grid)), modes_(std::move(modes)), projector_(modes_.mean(), modes_.basis(), true) {}

TextureLevel::Explanation TextureLevel::explain(const Cutout& cutout, std::span<const Point> shape) const {
  Explanation result{std::vector<std::uint8_t>(grid_.values()), std::vector<float>(modes_.components())};
  grid_.sample(cutout, shape, result.texture);
  projector_.project(as_row(result.texture), as_row(result.coefficients), {&result.squared_residual, 1});
  for (const double coefficient : result.coefficients) result.squared_residual -= coefficient * coefficient;
  result.squared_residual = std::max(result.squared_residual, 0.0);
  return result;
}

double TextureLevel::cost(const Cutout& cutout, std::span<const Point> shape) const {
  const Explanation found = explain(cutout, shape);
  const auto& texture = found.texture;
  const double sum = std::accumulate(texture.begin(), texture.end(), 0);
  const double squares = std::inner_product(texture.begin(), texture.end(), texture.begin(), 0);
  const double variance = squares - sum * sum / static_cast<double>(texture.size());
  return found.squared_residual < variance ? found.squared_residual / variance : 1;
}

}  // namespace facespace::appearance
