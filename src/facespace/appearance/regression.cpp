#include "facespace/appearance/regression.hpp"

#include <array>
#include <numeric>

#include "facespace/linalg/projector.hpp"

namespace facespace::appearance {
namespace {

/// Several sums side by side let the compiler use vectors.
float weighted_sum(const std::uint8_t* features, const float* weights) {
  std::array<float, 16> sums{};
  for (std::size_t i = 0; i < Regression::kFeatures; i += sums.size()) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += weights[i + j] * static_cast<float>(features[i + j]);
  }
  return std::reduce(sums.begin(), sums.end());
}

}  // namespace

Landmarks Regression::improve(const ShapeModel& model, const Cutout& cutout, std::span<const Point> shape) const {
  const Affine pose = model.pose_of(shape);
  std::vector<std::uint8_t> features(watched.size() * kFeatures);
  describe(EdgeMap(cutout, pose, scale, shape), shape, features);
  std::vector<float> clues(joint.dimensions());
  write_clues(features, pose.inverse()(shape), model.mean(), clues);
  std::vector<float> move(joint.components());
  Projector(joint.mean(), joint.basis(), false).project(as_row(clues), as_row(move));
  Landmarks moved(shape.begin(), shape.end());
  apply(move, pose, moved);
  return moved;
}

void Regression::describe(const EdgeMap& edges, std::span<const Point> shape, std::span<std::uint8_t> features) const {
  Landmarks places(watched.size());
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = shape[watched[i]];
  edges.describe(places, EdgeMap::Reach::patch, features.data());
}

void Regression::write_clues(std::span<const std::uint8_t> features, std::span<const Point> upright,
                             std::span<const Point> mean, std::span<float> clues) const {
  constexpr double kOffsetWeight = 40;  // The experts' guesses have a spread of one.
  for (std::size_t i = 0; i < watched.size(); ++i) {
    const Point offset = kOffsetWeight * (upright[watched[i]] - mean[watched[i]]);
    clues[4 * i] = weighted_sum(&features[i * kFeatures], &experts(2 * i, 0));
    clues[4 * i + 1] = weighted_sum(&features[i * kFeatures], &experts(2 * i + 1, 0));
    clues[4 * i + 2] = static_cast<float>(offset.x);
    clues[4 * i + 3] = static_cast<float>(offset.y);
  }
  clues.back() = 0;
}

void Regression::apply(std::span<const float> move, const Affine& pose, Landmarks& shape) const {
  const std::span<const double> usual = joint.eigenvalues();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    shape[i] = shape[i] + pose.step({move[2 * i] + usual[2 * i], move[2 * i + 1] + usual[2 * i + 1]});
  }
}

}  // namespace facespace::appearance
