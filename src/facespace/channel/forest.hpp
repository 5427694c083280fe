#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "facespace/channel/labelling.hpp"
#include "facespace/channel/space.hpp"

// What a strategy finds. A node is a distinct crop: a row of the Space.
namespace facespace::channel {

inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

struct Link {
  std::uint32_t via = kNone;
  float distance = 0;
  bool through_group = false;
};

/// Each node has the name of its root. The labelled nodes are roots.
struct Forest {
  std::vector<Link> links;
  std::vector<Cut> cuts;  ///< Between nodes.

  [[nodiscard]] std::vector<std::uint32_t> roots() const;
  /// All nodes, each after the one that it was reached from.
  [[nodiscard]] std::vector<std::uint32_t> outward() const;
};

// `names` has a person's number for each labelled node and kNone for the others.
using Names = std::span<const std::uint32_t>;

[[nodiscard]] std::vector<std::size_t> labelled_nodes(Names names);

[[nodiscard]] Forest grow_static(Space& space, Names names);
/// These three take the nodes in order.
[[nodiscard]] Forest grow_enrolling(Space& space, Names names);
[[nodiscard]] Forest grow_channel(Space& space, Names names);
/// Fills in the thresholds that `options` leave open.
[[nodiscard]] Forest grow_corrected(Space& space, Names names, LabelOptions& options);

inline constexpr std::size_t kNeighbours = 16;

struct Graph {
  Forest forest;
  Matrix<Hit> neighbours;  ///< For each node, those that show how far other channels are.
};

/// A method's known scale is used only if the collection is `of_faces`.
[[nodiscard]] Graph grow_on_graph(const Space& space, Names names, bool of_faces);

}  // namespace facespace::channel
