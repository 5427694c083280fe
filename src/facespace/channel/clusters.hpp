#pragma once

#include "facespace/channel/bursts.hpp"

// The steps of the graph strategy.
namespace facespace::channel {

/// Nodes that belong together. A cluster never holds two names.
struct Clusters {
  std::vector<std::uint32_t> of_node;  ///< A cluster's number is that of one of its nodes.
  std::vector<std::uint32_t> names;    ///< By cluster; kNone if it has none.
  std::vector<Cut> bridges;            ///< Links that the later steps added, between nodes.
  std::vector<bool> by_consensus;      ///< By node.

  [[nodiscard]] std::vector<std::size_t> sizes() const;
  /// The median over the nodes of their cluster's size.
  [[nodiscard]] std::size_t usual_size() const;
};

/// Twice the distance within which nine images in ten have a neighbour. No channel jumps further.
[[nodiscard]] float longest_step(ConstView<Hit> neighbours);

/// Joins near copies, and then clusters, strongest bond first, while the bond is more than a bottleneck. A bond is made
/// of all the links between neighbours, so that one chance link cannot carry a name across. A link counts only by how
/// much more than `margin` it stands out, in log distance, and a bond must outweigh one link that counts `least_gap`.
[[nodiscard]] Clusters join_by_bonds(const Thinned& nodes, double margin, double least_gap);

/// Hard light can cut a person's images off from the rest and still leave them recognisable. Joins each
/// unnamed cluster to the labelled person whom its members, taken together, plainly resemble.
void join_by_likeness(const Space& space, ConstView<Hit> neighbours, Names names, Clusters& clusters);

/// Joins each small unnamed cluster to the large one that its members, taken together, clearly prefer.
void join_by_consensus(const Space& space, ConstView<Hit> neighbours, Clusters& clusters);

}  // namespace facespace::channel
