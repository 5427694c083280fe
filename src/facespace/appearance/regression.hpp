#pragma once

#include "facespace/appearance/edge_map.hpp"
#include "facespace/appearance/shape_model.hpp"

namespace facespace::appearance {

/// One step of the cascade (supervised descent; Xiong and De la Torre 2013), in two parts. An expert for each
/// watched point guesses from the edges around it where that point should go. A joint regression then turns
/// these guesses and the present shape into a move of all the points. This needs far fewer examples, and far
/// less time, than one regression from all the edges.
struct Regression {
  static constexpr std::size_t kFeatures = EdgeMap::kPatchSide * EdgeMap::kPatchSide * EdgeMap::kDirections;

  [[nodiscard]] Landmarks improve(const ShapeModel& model, const Cutout& cutout, std::span<const Point> shape) const;

  /// Writes kFeatures values for each watched point.
  void describe(const EdgeMap& edges, std::span<const Point> shape, std::span<std::uint8_t> features) const;
  /// The inputs of `joint`: for each watched point its expert's guess and its offset from the mean, and last a
  /// zero, in whose place training marks mirror images. `upright` is the shape in the mean's plane.
  void write_clues(std::span<const std::uint8_t> features, std::span<const Point> upright, std::span<const Point> mean,
                   std::span<float> clues) const;
  [[nodiscard]] static std::size_t clues_for(std::size_t watched) { return 4 * watched + 1; }
  /// Moves `shape` by what `joint` gave for it.
  void apply(std::span<const float> move, const Affine& pose, Landmarks& shape) const;

  double scale = 0;  ///< Pixels across the object.
  std::vector<std::size_t> watched;
  Matrix<float> experts;  ///< A row for x and one for y of each watched point.
  /// Has the clues' mean, and an axis for each coordinate. Its eigenvalues are the mean move.
  Subspace<float> joint;
};

}  // namespace facespace::appearance
