#pragma once

#include <cmath>

#include "facespace/channel/bursts.hpp"

// The steps of the graph strategy.
namespace facespace::channel {

/// Nodes that belong together. A cluster never holds two names.
struct Clusters {
  std::vector<std::uint32_t> of_node;  ///< A cluster's number is that of one of its nodes.
  std::vector<std::uint32_t> names;    ///< By cluster; kNone if it has none.
  std::vector<Cut> bridges;            ///< Links that the later steps added, between nodes.
  std::vector<bool> by_preference;     ///< By node.

  [[nodiscard]] std::vector<std::size_t> sizes() const;
  /// The median over the nodes of their cluster's size. Nodes that `given` names do not count towards a size.
  [[nodiscard]] std::size_t usual_size(Names given = {}) const;
};

/// Twice the distance within which nine images in ten have a neighbour. No channel jumps further.
[[nodiscard]] float longest_step(ConstView<Hit> neighbours);

/// What links count for, in log distance.
struct Caution {
  double margin = 0;          ///< A link counts only by how much more than this it stands out,
  double least_gap = 0;       ///< and the links must outweigh one that counts this much.
  double longest = HUGE_VAL;  ///< No link counts more than by how much shorter than this it is.
};

struct BondRules {
  Caution any;
  Caution between_channels;  ///< Two long channels must pass this too.
};

/// Joins near copies, and then clusters, strongest bond first, while the bond is more than a bottleneck. A bond is made
/// of all the links between neighbours, so that one chance link cannot carry a name across.
[[nodiscard]] Clusters join_by_bonds(const Thinned& nodes, const BondRules& rules);

/// Hard light can cut a person's images off from the rest and still leave them recognisable. Joins each unnamed cluster
/// to the named one that it clearly prefers, more than the images around it do.
void join_named_by_preference(const Space& space, ConstView<Hit> neighbours, double spread, Clusters& clusters);

/// The same for the small clusters among long channels, such as the views from far below. They choose among all large
/// ones, named or not.
void join_large_by_preference(const Space& space, ConstView<Hit> neighbours, double spread, Clusters& clusters);

}  // namespace facespace::channel
