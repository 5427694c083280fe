#pragma once

#include "facespace/base/matrix.hpp"
#include "facespace/render/vec3.hpp"

// Pictures here are cut into square tiles. Pixel k of tile t is at k x tiles + t, and the number of tiles is
// padded with black ones to a multiple of kLambertLanes.
namespace facespace {

inline constexpr std::size_t kConeTileSide = 5;
inline constexpr std::size_t kConeTileArea = kConeTileSide * kConeTileSide;

/// How far `picture` is from `model` when each tile may be brighter or darker as a whole, as under a cast
/// shadow: the sum of the tiles' misfits over the sum of their lengths, from 0 to 1.
[[nodiscard]] float tiled_misfit(std::span<const float> picture, std::span<const float> model);

/// The picture of a person's illumination cone, max(0, lamp . facet) + ambient x glow, that is nearest to
/// `picture`. `cone` has four rows: the facets' three, and the glow. Returns the lamp.
Vec3 nearest_in_cone(std::span<const float> picture, ConstView<float> cone, std::span<float> nearest);

}  // namespace facespace
