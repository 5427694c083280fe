#include "facespace/channel/bursts.hpp"

#include <algorithm>

namespace facespace::channel {
namespace {

/// Thinning is not worth another search unless it takes away this share.
constexpr double kLeastThinned = 0.1;
constexpr std::size_t kFewestKept = 3;

/// For each node, itself or a near copy that stays. Labelled nodes stay, and then the most central.
std::vector<std::uint32_t> stand_ins(ConstView<Hit> neighbours, Names names, double limit) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t node = 0; node < names.size(); ++node) {
    double remoteness = 0;
    for (const Hit& hit : neighbours.row(node)) remoteness += hit.distance;
    order.emplace_back(names[node] != kNone ? -1 : remoteness, node);
  }
  std::ranges::sort(order);
  std::vector<std::uint32_t> chosen(names.size(), kNone);
  for (const auto& [remoteness, node] : order) {
    const std::span<const Hit> near = neighbours.row(node);
    const auto staying = std::ranges::find_if(near, [&](const Hit& hit) { return chosen[hit.row] == hit.row; });
    chosen[node] = names[node] == kNone && staying != near.end() && staying->distance < limit ? staying->row : node;
  }
  return chosen;
}

/// Returns false, changing nothing, if there is too little to take away.
bool thin_once(const Space& whole, double limit, Thinned& now) {
  const std::vector<std::uint32_t> chosen = stand_ins(now.neighbours, now.names, limit);
  Thinned next;
  std::vector<std::uint32_t> place(chosen.size());
  for (std::size_t node = 0; node < chosen.size(); ++node) {
    if (chosen[node] != node) continue;
    place[node] = next.kept.size();
    next.kept.push_back(now.kept[node]);
    next.names.push_back(now.names[node]);
  }
  const double kept_share = static_cast<double>(next.kept.size()) / static_cast<double>(chosen.size());
  if (next.kept.size() < kFewestKept || kept_share > 1 - kLeastThinned) return false;

  next.near_copies = std::move(now.near_copies);
  for (std::size_t node = 0; node < chosen.size(); ++node) {
    for (const Hit& hit : now.neighbours.row(node)) {
      if (hit.distance < limit) next.near_copies.push_back({now.kept[node], now.kept[hit.row], hit.distance});
    }
  }
  for (const std::uint32_t node : now.stand_in) next.stand_in.push_back(place[chosen[node]]);
  const Space& space = next.space.emplace(whole.subset(next.kept));
  next.neighbours = space.neighbours(space.all_nodes(), kNeighbours);
  now = std::move(next);
  return true;
}

}  // namespace

Thinned thin_out(const Space& whole, Names names, double limit) {
  Thinned result{.kept = whole.all_nodes(),
                 .names = {names.begin(), names.end()},
                 .neighbours = whole.neighbours(whole.all_nodes(), kNeighbours)};
  result.stand_in.assign(result.kept.begin(), result.kept.end());
  while (thin_once(whole, limit, result)) {
  }
  std::ranges::stable_sort(result.near_copies, {}, &Cut::distance);
  return result;
}

}  // namespace facespace::channel
