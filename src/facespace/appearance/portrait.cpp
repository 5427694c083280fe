#include "facespace/appearance/portrait.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "facespace/linalg/projector.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace::appearance {
namespace {

Matrix<std::uint8_t> texture_rows(std::vector<cv::Mat> textures) {
  const std::size_t channels =
      std::ranges::any_of(textures, [](const cv::Mat& one) { return has_colour(one, 0); }) ? 3 : 1;
  auto rows = Matrix<std::uint8_t>::uninitialized(textures.size(), channels * textures[0].total());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    std::copy_n(with_channels(std::exchange(textures[i], {}), channels).data, rows.cols(), rows.row(i).data());
  }
  return rows;
}

double kept_variance(const Subspace<float>& space) {
  return std::accumulate(space.eigenvalues().begin(), space.eigenvalues().end(), 0.0);
}

}  // namespace

Frame::Frame(Landmarks points, std::vector<Triangle> triangles, Size size)
    : points_(std::move(points)),
      triangles_(std::move(triangles)),
      size_(size),
      runs_(runs_of(points_, triangles_, size)),
      covered_(cv::Mat::zeros(static_cast<int>(size.height), static_cast<int>(size.width), CV_8U)) {
  for (const MeshRun& run : runs_) std::fill_n(covered_.data + run.first, run.count, 255);
}

Frame Frame::around(const ShapeModel& model, double scale) {
  const Window window(bounds_of(model.mean()), scale);
  return {window.to_pixels(model.mean()), {model.triangles().begin(), model.triangles().end()}, window.size};
}

cv::Mat Frame::pull(const cv::Mat& source, std::span<const Point> from, Interpolation how) const {
  std::vector<SourceLine> lines(runs_.size());
  std::ranges::transform(runs_, lines.begin(), [&](const MeshRun& run) {
    const Affine triangle = Affine::onto(from[run.corners[0]], from[run.corners[1]], from[run.corners[2]]);
    return SourceLine{run.first, run.count, triangle(run.weights), triangle.step(run.step)};
  });
  return resample(source, lines, covered_.size(), how);
}

cv::Mat Frame::pull(const Image& picture, std::span<const Point> from, std::size_t channels, Interpolation how) const {
  constexpr double kOversampling = 1.25;
  const double scale = kOversampling / fit_similarity(points_, from).scale();
  const Patch patch(picture, bounds_of(from).grown(2 + 2 / scale), scale);
  return with_channels(pull(patch.pixels, patch.from_picture(from), how), channels);
}

Portrait Portrait::fit(const ShapeModel& model, Frame frame, std::span<const Landmarks> shapes,
                       std::vector<cv::Mat> textures, std::size_t most_modes) {
  const Matrix<std::uint8_t> rows = texture_rows(std::move(textures));
  Portrait result{std::move(frame), fit_pca(rows, {.components = most_modes}).subspace};
  const Matrix<float> parameters = result.texture.project(rows);
  const double weight = result.shape_weight(model);
  Matrix<double> joined(shapes.size(), model.modes().components() + parameters.cols());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    double* next = joined.row(i).data();
    for (const float parameter : model.parameters_of(shapes[i])) *next++ = weight * parameter;
    std::ranges::copy(parameters.row(i), next);
  }
  result.combined = fit_pca(joined, {.variance = 0.9999}).subspace;
  return result;
}

double Portrait::shape_weight(const ShapeModel& model) const {
  return std::sqrt(kept_variance(texture) / kept_variance(model.modes()));
}

Matrix<float> Portrait::texture_parameters(const Image& picture, std::span<const Point> landmarks) const {
  const cv::Mat pulled = frame.pull(picture, landmarks, shape().channels, Interpolation::linear);
  Matrix<float> parameters(1, texture.components());
  Projector(texture.mean(), texture.basis(), false)
      .project(MatrixView(pulled.data, 1, texture.dimensions()), parameters);
  return parameters;
}

std::vector<double> in_deviations(std::span<const float> coefficients, const Subspace<float>& space) {
  std::vector<double> deviations(coefficients.begin(), coefficients.end());
  for (std::size_t k = 0; k < deviations.size(); ++k) deviations[k] /= std::sqrt(space.eigenvalues()[k]);
  return deviations;
}

}  // namespace facespace::appearance
