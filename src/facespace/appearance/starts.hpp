#pragma once

#include "facespace/appearance/examples.hpp"
#include "facespace/detect/face.hpp"

namespace facespace::appearance {

/// Where to put the mean shape in a picture, learned from the training pictures.
struct Starts {
  /// `sizes` are those of the examples' pictures.
  [[nodiscard]] static Starts learn(const ShapeModel& model, std::span<const Example> examples,
                                    std::span<const Size> sizes);

  /// The likeliest first. None if the detector is not used.
  [[nodiscard]] std::vector<Face> detected(const Image& picture) const;
  [[nodiscard]] Affine pose_at(const ShapeModel& model, const Face& face) const;
  /// The pose that the objects usually had in their pictures.
  [[nodiscard]] Affine usual(Size picture) const;

  /// What anchors_of() gives, in the mean's plane. Empty if the detector does not find such objects.
  Landmarks anchors;
  Point place;      ///< Of the mean's origin, in shares of the picture's width and height.
  double size = 0;  ///< The mean's extent, as a share of the picture's shorter side.
};

/// The box's corners, the eyes and the mouth.
inline constexpr std::size_t kAnchors = 7;
[[nodiscard]] Landmarks anchors_of(const Face& face);

/// The upright pose that fills `box`.
[[nodiscard]] Affine pose_in_box(const ShapeModel& model, const Bounds& box);

}  // namespace facespace::appearance
