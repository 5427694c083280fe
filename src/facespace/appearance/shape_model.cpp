#include "facespace/appearance/shape_model.hpp"

#include <algorithm>
#include <cmath>

#include "facespace/base/random.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace::appearance {
namespace {

Landmarks unit_shape(std::span<const Point> shape) {
  const double scale = 1 / bounds_of(shape).extent();
  return Affine::similarity(scale, 0, -scale * centroid(shape))(shape);
}

void add_shape(std::span<const Point> shape, Landmarks& sum) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = sum[i] + shape[i];
}

}  // namespace

Landmarks mean_shape(std::span<const Landmarks> shapes) {
  constexpr int kRounds = 5;
  Landmarks mean = unit_shape(shapes[0]);
  for (int round = 0; round < kRounds; ++round) {
    Landmarks sum(mean.size());
    for (const Landmarks& shape : shapes) add_shape(fit_similarity(shape, mean)(shape), sum);
    mean = unit_shape(sum);
  }
  Point heading;
  for (const Landmarks& shape : shapes) {
    const Point axis = fit_similarity(mean, shape).x_axis;
    heading = heading + 1 / length(axis) * axis;
  }
  return unit_shape(Affine::similarity(1, std::atan2(heading.y, heading.x))(mean));
}

std::vector<double> as_values(std::span<const Point> points) {
  std::vector<double> values;
  for (const Point& point : points) values.insert(values.end(), {point.x, point.y});
  return values;
}

ShapeModel ShapeModel::fit(std::span<const Landmarks> shapes, std::size_t most_modes) {
  constexpr double kTremor = 1e-5;  // Of the extent. It gives even a rigid object a mode.
  const Landmarks mean = mean_shape(shapes);
  Matrix<double> aligned(shapes.size(), 2 * mean.size());
  Random random(0);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    Landmarks shape = shapes[i];
    const double tremor = kTremor * bounds_of(shape).extent();
    for (Point& point : shape) point = point + tremor * Point{random.normal(), random.normal()};
    std::ranges::copy(as_values(fit_similarity(mean, shape).inverse()(shape)), aligned.row(i).begin());
  }
  return ShapeModel(fit_pca(aligned, {.components = std::min(most_modes, aligned.cols() - 4)}).subspace);
}

ShapeModel::ShapeModel(Subspace<float> modes)
    : modes_(std::move(modes)), mean_(as_points(modes_.mean())), triangles_(triangulate(mean_)) {}

std::vector<float> ShapeModel::parameters_of(std::span<const Point> shape) const {
  const Matrix<float> parameters = modes_.project(as_row(as_values(pose_of(shape).inverse()(shape))));
  return {parameters.values().begin(), parameters.values().end()};
}

Landmarks ShapeModel::shape_of(std::span<const float> parameters) const {
  return as_points(modes_.axes(0, parameters.size()).reconstruct(as_row(parameters)).values());
}

std::vector<std::size_t> ShapeModel::mirror_order() const {
  const Landmarks flipped = Affine{{-1, 0}}(mean_);
  Landmarks mirrored = flipped;
  std::vector<std::size_t> order(mean_.size());
  Landmarks matched(mean_.size());
  for (int round = 0; round < 3; ++round) {  // Later rounds allow for a slight lean.
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto nearest = std::ranges::min_element(mean_, {}, [&](Point at) { return length(at - mirrored[i]); });
      order[i] = nearest - mean_.begin();
      matched[i] = *nearest;
    }
    mirrored = fit_similarity(flipped, matched)(flipped);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (order[order[i]] != i || length(matched[i] - mirrored[i]) > 0.04) return {};
  }
  return order;
}

}  // namespace facespace::appearance
