#pragma once

#include "facespace/base/matrix.hpp"
#include "facespace/render/vec3.hpp"
#include "facespace/shape/small_system.hpp"

// Pictures here are cut into square tiles. Pixel k of tile t is at k x tiles + t, and the number of tiles is
// padded with black ones to a multiple of kLambertLanes.
namespace facespace {

inline constexpr std::size_t kConeTileSide = 5;
inline constexpr std::size_t kConeTileArea = kConeTileSide * kConeTileSide;

/// How far `picture` is from `model` when each tile may be brighter or darker as a whole, as under a cast
/// shadow: the sum of the tiles' misfits over the sum of their lengths, from 0 to 1.
[[nodiscard]] float tiled_misfit(std::span<const float> picture, std::span<const float> model);

/// A person's illumination cone: the pictures max(0, lamp . facet) + ambient x glow.
class Cone {
 public:
  Cone() = default;
  /// `rows` are the facets' three, and the glow.
  explicit Cone(Matrix<float> rows);

  /// Fills `nearest` with the cone's picture that is nearest to `picture`, and returns its lamp.
  Vec3 fit(std::span<const float> picture, std::span<float> nearest) const;

 private:
  Matrix<float> rows_;
  SmallSystem<4> all_lit_;  ///< The rows' products with each other.
};

}  // namespace facespace
