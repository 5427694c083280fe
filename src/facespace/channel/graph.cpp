#include <cmath>
#include <map>
#include <queue>

#include "facespace/channel/clusters.hpp"
#include "facespace/channel/yardstick.hpp"

namespace facespace::channel {
namespace {

constexpr std::size_t kMostCuts = 100;

/// For each two clusters that are neighbours, their closest images.
std::vector<Cut> closest_cuts(ConstView<Hit> neighbours, const Clusters& clusters) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Cut> closest;
  for (std::size_t node = 0; node < neighbours.rows(); ++node) {
    for (const Hit& hit : neighbours.row(node)) {
      if (clusters.of_node[node] == clusters.of_node[hit.row]) continue;
      const Cut cut{node, hit.row, hit.distance};
      Cut& known =
          closest.try_emplace(std::minmax(clusters.of_node[node], clusters.of_node[hit.row]), cut).first->second;
      if (cut.distance < known.distance) known = cut;
    }
  }
  std::vector<Cut> cuts;
  for (const auto& [pair, cut] : closest) cuts.push_back(cut);
  std::ranges::stable_sort(cuts, {}, &Cut::distance);
  cuts.resize(std::min(cuts.size(), kMostCuts));
  return cuts;
}

/// Within each cluster, always takes the shortest step next, starting from its labelled nodes. The result is for the
/// whole collection, and `clusters` for its kept nodes.
std::vector<Link> shortest_steps(const Thinned& nodes, const Clusters& clusters, Names names) {
  std::vector<std::vector<Hit>> steps(names.size());
  const auto connect = [&](std::uint32_t a, std::uint32_t b, double distance) {
    if (clusters.of_node[nodes.stand_in[a]] != clusters.of_node[nodes.stand_in[b]]) return;
    steps[a].push_back({.row = b, .distance = static_cast<float>(distance)});
    steps[b].push_back({.row = a, .distance = static_cast<float>(distance)});
  };
  for (std::size_t node = 0; node < nodes.kept.size(); ++node) {
    for (const Hit& hit : nodes.neighbours.row(node)) connect(nodes.kept[node], nodes.kept[hit.row], hit.distance);
  }
  for (const Cut& bridge : clusters.bridges)
    connect(nodes.kept[bridge.first], nodes.kept[bridge.second], bridge.distance);
  for (const Cut& link : nodes.near_copies) connect(link.first, link.second, link.distance);

  using Offer = std::tuple<float, std::uint32_t, std::uint32_t>;  // Distance, node, via.
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  for (const std::size_t node : labelled_nodes(names)) offers.emplace(-1, node, kNone);
  std::vector<Link> links(names.size());
  std::vector<bool> reached(names.size());
  // After the names have spread, each node that is still unreached starts a group.
  for (std::uint32_t unnamed = 0; unnamed < names.size();) {
    if (offers.empty()) offers.emplace(0, unnamed++, kNone);
    while (!offers.empty()) {
      const auto [distance, node, via] = offers.top();
      offers.pop();
      if (reached[node]) continue;
      reached[node] = true;
      if (via != kNone) links[node] = {via, distance, clusters.by_preference[nodes.stand_in[node]]};
      for (const Hit& step : steps[node]) offers.emplace(step.distance, step.row, node);
    }
  }
  return links;
}

/// What sets a plain link apart from the chance nearness of two people. In a small collection the farther neighbours
/// are its far side, not the next nearest of a crowd, so everybody's nearest neighbour stands out more. And any two
/// frontal views stand out from profiles, so a plain link must also be short.
Caution plain_links(ConstView<Hit> neighbours, const Yardstick& yardstick, double least_spreads) {
  const double share_seen = static_cast<double>(neighbours.cols() + 1) / static_cast<double>(neighbours.rows());
  return {.margin = 3 * (1 + share_seen) * yardstick.spread,
          .least_gap = least_spreads * yardstick.spread,
          .longest = yardstick.same.value_or(HUGE_VAL) * std::exp(4 * yardstick.spread)};
}

/// With few images of each person most neighbours are other people, and some stand out by chance. So faint links count
/// only where the scale is known and clear links alone already make long channels.
Clusters find_clusters(const Space& space, const Thinned& nodes, const Yardstick& yardstick) {
  const double spread = yardstick.spread;
  BondRules rules;
  // Without a name to misplace, a group may take every link.
  bool has_channels = !yardstick.same && labelled_nodes(nodes.names).empty();
  if (!has_channels) {
    has_channels =
        yardstick.same && join_by_bonds(nodes, {.any = {3 * spread, spread}}).usual_size(nodes.names) >= kNeighbours;
    rules.any = has_channels ? Caution{spread, 2 * spread} : plain_links(nodes.neighbours, yardstick, 3);
    rules.between_channels = plain_links(nodes.neighbours, yardstick, 1);
  }
  Clusters clusters = join_by_bonds(nodes, rules);
  join_named_by_preference(space, nodes.neighbours, spread, clusters);
  if (has_channels) join_large_by_preference(space, nodes.neighbours, spread, clusters);
  return clusters;
}

}  // namespace

Graph grow_on_graph(const Space& space, Names names, bool of_faces) {
  const Yardstick yardstick = yardstick_of(space, of_faces);
  const Thinned nodes = thin_out(space, names, yardstick.near_copy);
  const Clusters clusters = find_clusters(nodes.space ? *nodes.space : space, nodes, yardstick);
  Graph graph{{shortest_steps(nodes, clusters, names), closest_cuts(nodes.neighbours, clusters)},
              Matrix<Hit>::uninitialized(space.size(), nodes.neighbours.cols())};
  for (Cut& cut : graph.forest.cuts) cut = {nodes.kept[cut.first], nodes.kept[cut.second], cut.distance};
  for (std::size_t node = 0; node < space.size(); ++node) {
    std::ranges::copy(nodes.neighbours.row(nodes.stand_in[node]), graph.neighbours.row(node).begin());
  }
  for (Hit& hit : graph.neighbours.values()) hit.row = nodes.kept[hit.row];
  return graph;
}

}  // namespace facespace::channel
