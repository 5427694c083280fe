#pragma once

#include <span>
#include <vector>

#include "facespace/recognize/recognizer.hpp"

namespace facespace {

/// Models that hold no crops and were made alike, moved onto one basis and the strictest of their thresholds,
/// so that their vectors can stand in one gallery. Eigenfaces get the principal axes of all that their
/// vectors keep of the images; the first model's notes say which parts had lost some. Throws ModelError for
/// different Fisher axes.
[[nodiscard]] std::vector<Recognizer> on_joint_basis(std::span<const Recognizer> parts);

}  // namespace facespace
