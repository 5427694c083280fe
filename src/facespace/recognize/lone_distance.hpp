#pragma once

#include <vector>

#include "facespace/recognize/model.hpp"

namespace facespace {

/// See Calibration::lone_distance. `within` are the plain distances of held-out images to their own people, and
/// `between` those of images to the nearest other person; either may be empty, and none is 0.
[[nodiscard]] double lone_distance(const Model& model, const std::vector<double>& within,
                                   const std::vector<double>& between);

}  // namespace facespace
