#pragma once

#include <optional>

#include "facespace/channel/forest.hpp"

namespace facespace::channel {

/// A collection in which one node stands in for its near copies, such as the frames of a burst. Those would fill
/// each other's neighbours, and so hide the steps between poses.
struct Thinned {
  std::optional<Space> space;           ///< Of the nodes that are kept; unset if all are.
  std::vector<std::size_t> kept;        ///< Their numbers in the whole collection.
  std::vector<std::uint32_t> names;     ///< By kept node.
  Matrix<Hit> neighbours;               ///< Among the kept nodes.
  std::vector<std::uint32_t> stand_in;  ///< For each node of the whole, a kept node.
  std::vector<Cut> near_copies;         ///< Between nodes of the whole, closest first.
};

/// Near copies are nearer than `limit`.
[[nodiscard]] Thinned thin_out(const Space& whole, Names names, double limit);

}  // namespace facespace::channel
