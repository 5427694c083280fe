#pragma once

#include "facespace/base/samples.hpp"
#include "facespace/base/shape.hpp"

namespace facespace {

/// Whether one crop's edges are likelier in a built-in space of faces, in all poses and lights, than in one of
/// backgrounds. It knows nothing of any gallery. False for a crop under 24 pixels a side.
[[nodiscard]] bool looks_like_any_face(SamplesView crop, Shape shape);

}  // namespace facespace
