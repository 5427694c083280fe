#include <algorithm>

#include "facespace/channel/forest.hpp"
#include "facespace/recognize/methods.hpp"

// Near copies, such as the frames of a burst, fill each other's neighbours and so hide the steps between poses.
namespace facespace::channel {
namespace {

/// Thinning is not worth another search unless it takes away this share.
constexpr double kLeastThinned = 0.1;
constexpr std::size_t kFewestKept = 3;

/// For each node that a near copy can stand in for, the link to it. Labelled nodes stay, then the most central.
std::vector<Link> stand_ins(ConstView<Hit> neighbours, Names names, double limit) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t node = 0; node < names.size(); ++node) {
    double remoteness = 0;
    for (const Hit& hit : neighbours.row(node)) remoteness += hit.distance;
    order.emplace_back(names[node] != kNone ? -1 : remoteness, node);
  }
  std::ranges::sort(order);
  std::vector<bool> stays(names.size());
  const auto nearest_staying = [&](std::uint32_t node) {
    for (const Hit& hit : neighbours.row(node)) {
      if (stays[hit.row] && hit.distance < limit) return Link{hit.row, hit.distance};
    }
    return Link{};
  };
  for (const auto& [remoteness, node] : order) stays[node] = names[node] != kNone || nearest_staying(node).via == kNone;
  std::vector<Link> links(names.size());
  for (std::uint32_t node = 0; node < names.size(); ++node) {
    if (!stays[node]) links[node] = nearest_staying(node);
  }
  return links;
}

/// `part` is about the `kept` nodes. Each other node gets its stand-in's neighbours.
Graph widened(const Graph& part, std::span<const std::size_t> kept, std::vector<Link> links) {
  Graph whole{{links, part.forest.cuts}, Matrix<Hit>::uninitialized(links.size(), part.neighbours.cols())};
  for (std::size_t i = 0; i < kept.size(); ++i) {
    Link& link = whole.forest.links[kept[i]] = part.forest.links[i];
    if (link.via != kNone) link.via = kept[link.via];
    std::ranges::transform(part.neighbours.row(i), whole.neighbours.row(kept[i]).begin(), [&](const Hit& hit) {
      return Hit{.row = static_cast<std::uint32_t>(kept[hit.row]), .distance = hit.distance};
    });
  }
  for (std::size_t node = 0; node < links.size(); ++node) {
    if (links[node].via == kNone) continue;
    std::ranges::copy(whole.neighbours.row(links[node].via), whole.neighbours.row(node).begin());
  }
  for (Cut& cut : whole.forest.cuts) cut = {kept[cut.first], kept[cut.second], cut.distance};
  return whole;
}

}  // namespace

Graph grow_without_bursts(const Space& space, Names names) {
  Matrix<Hit> neighbours = space.neighbours(space.all_nodes(), kNeighbours);
  const std::optional<DistanceScale>& scale = method_row(*space.options().method).scale;
  std::vector<Link> links =
      stand_ins(neighbours, names, scale ? scale->near_copy : 0);
  std::vector<std::size_t> kept;
  std::vector<std::uint32_t> kept_names;
  for (std::size_t node = 0; node < names.size(); ++node) {
    if (links[node].via != kNone) continue;
    kept.push_back(node);
    kept_names.push_back(names[node]);
  }
  if (kept.size() < kFewestKept ||
      static_cast<double>(kept.size()) > (1 - kLeastThinned) * static_cast<double>(names.size())) {
    Forest forest = grow_on_graph(space, neighbours, names);
    return {std::move(forest), std::move(neighbours)};
  }
  return widened(grow_without_bursts(space.subset(kept), kept_names), kept, std::move(links));
}

}  // namespace facespace::channel
