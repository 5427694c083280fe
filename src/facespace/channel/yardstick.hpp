#pragma once

#include <optional>

#include "facespace/channel/space.hpp"

namespace facespace::channel {

/// What a collection's distances mean.
struct Yardstick {
  double spread = 0;           ///< How much an image's log distances to other people vary by chance.
  double near_copy = 0;        ///< Nearer than this, two images differ by little but noise; 0 if that cannot be told.
  std::optional<double> same;  ///< See DistanceScale. Unset unless the scale is known.
};

/// A method's known scale was measured on faces. For anything else, the spread is the collection's own.
[[nodiscard]] Yardstick yardstick_of(const Space& space, bool of_faces);

}  // namespace facespace::channel
