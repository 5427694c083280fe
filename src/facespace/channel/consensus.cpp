#include <cmath>
#include <map>

#include "facespace/base/quantile.hpp"
#include "facespace/channel/clusters.hpp"
#include "facespace/recognize/cohort.hpp"
#include "facespace/recognize/methods.hpp"

// A large or named cluster is a core, and any other a satellite. A satellite, such as the views from far
// below, often lies nearer to other people's like satellites than to its own core; but among the cores, all
// its members lean the same way.
namespace facespace::channel {
namespace {

constexpr std::size_t kWideNeighbours = 400;
constexpr std::size_t kRounds = 3;
/// How often chance alone may pass for a preference: of a satellite, and of one image.
constexpr double kChanceTogether = 0.1;
constexpr double kChanceAlone = 0.02;
/// If fewer members share its choice, a satellite is of several people, held together by something else such
/// as darkness.
constexpr double kLeastAgreement = 0.35;
constexpr std::size_t kFewestToCompare = 4;

std::vector<bool> find_cores(const Clusters& clusters) {
  const std::vector<std::size_t> sizes = clusters.sizes();
  const std::size_t usual = clusters.usual_size();
  std::vector<bool> is_core(sizes.size());
  for (std::size_t cluster = 0; cluster < sizes.size(); ++cluster) {
    is_core[cluster] = clusters.names[cluster] != kNone || (sizes[cluster] > 1 && 2 * sizes[cluster] >= usual);
  }
  return is_core;
}

/// How one node sees the cores among its neighbours.
struct Leaning {
  std::size_t node = 0;
  std::map<std::uint32_t, Hit> nearest;  ///< By core.
  double mean = 0;                       ///< Of their log distances.
  double beyond = 0;                     ///< The log distance of the last neighbour.

  [[nodiscard]] double towards(std::uint32_t core) const {
    const auto found = nearest.find(core);
    return (found == nearest.end() ? beyond : log_distance(found->second.distance)) - mean;
  }
};

class Vote {
 public:
  Vote(const Clusters& clusters, const std::vector<bool>& is_core, std::span<const std::size_t> nodes,
       ConstView<Hit> wide) {
    std::map<std::uint32_t, std::vector<double>> leanings;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      Leaning leaning{.node = nodes[i], .beyond = log_distance(wide.row(i).back().distance)};
      const std::uint32_t own = clusters.of_node[nodes[i]];
      for (const Hit& hit : wide.row(i)) {
        const std::uint32_t core = clusters.of_node[hit.row];
        if (is_core[core] && core != own) leaning.nearest.try_emplace(core, hit);
      }
      for (const auto& [core, hit] : leaning.nearest)
        leaning.mean += log_distance(hit.distance) / leaning.nearest.size();
      for (const auto& [core, hit] : leaning.nearest) leanings[core].push_back(leaning.towards(core));
      if (!is_core[own]) satellites[own].push_back(std::move(leaning));
    }
    if (satellites.size() < kFewestToCompare) return;
    for (const auto& [core, values] : leanings) pull_[core] = quantile(values, 0.5);
  }

  /// The cores as Hit::person, by the members' mean distance with each core's pull on all satellites taken
  /// out. If the members see only one core, their last neighbours follow it.
  [[nodiscard]] std::vector<Hit> ranking(std::span<const Leaning> members) const {
    std::map<std::uint32_t, double> means;
    for (const Leaning& member : members) {
      for (const auto& [core, hit] : member.nearest)
        means.try_emplace(core, pull_.contains(core) ? -pull_.at(core) : 0);
    }
    if (means.size() == 1) means[kNone] = 0;
    std::vector<Hit> hits;
    for (auto [core, mean] : means) {
      for (const Leaning& member : members) mean += member.towards(core) / static_cast<double>(members.size());
      hits.push_back({.person = core, .distance = static_cast<float>(std::exp(mean))});
    }
    std::ranges::stable_sort(hits, {}, &Hit::distance);
    return hits;
  }

  std::map<std::uint32_t, std::vector<Leaning>> satellites;

 private:
  std::map<std::uint32_t, double> pull_;  ///< Some cores lie near every satellite.
};

/// The core that `members` clearly prefer, or kNone.
std::uint32_t preferred_core(const Vote& vote, std::span<const Leaning> members, double least_spread) {
  const std::vector<Hit> ranking = vote.ranking(members);
  if (ranking.empty()) return kNone;
  const std::span<const Hit> others = std::span(ranking).subspan(1);
  const double spread = others.size() >= kFewestToCompare ? Cohort(others).spread : least_spread;
  const double chance = members.size() == 1 ? kChanceAlone : kChanceTogether;
  if (Cohort(others).standout(ranking[0].distance, spread) <= standout_by_chance(chance, ranking.size())) return kNone;
  const auto agreeing = std::ranges::count_if(members, [&](const Leaning& member) {
    return !member.nearest.empty() && vote.ranking({&member, 1})[0].person == ranking[0].person;
  });
  return static_cast<double>(agreeing) >= kLeastAgreement * static_cast<double>(members.size()) ? ranking[0].person
                                                                                                : kNone;
}

/// Returns false, changing nothing, unless some member is within `longest` of the core.
bool attach(std::span<const Leaning> members, std::uint32_t core, float longest, Clusters& clusters) {
  const std::size_t before = clusters.bridges.size();
  for (const Leaning& member : members) {
    const auto found = member.nearest.find(core);
    if (found == member.nearest.end() || found->second.distance > longest) continue;
    clusters.bridges.push_back({found->second.row, member.node, found->second.distance});
  }
  if (clusters.bridges.size() == before) return false;
  for (const Leaning& member : members) {
    clusters.of_node[member.node] = core;
    clusters.by_consensus[member.node] = true;
  }
  return true;
}

}  // namespace

void join_by_consensus(const Space& space, ConstView<Hit> neighbours, Clusters& clusters) {
  const std::vector<bool> is_core = find_cores(clusters);
  const std::vector<std::size_t> nodes =
      space.nodes_where([&](std::size_t node) { return !is_core[clusters.of_node[node]]; });
  if (nodes.empty() || neighbours.cols() == 0) return;
  const Matrix<Hit> wide = space.neighbours(nodes, kWideNeighbours);
  const float longest = longest_step(neighbours);
  const std::optional<DistanceScale>& scale = method_row(*space.options().method).scale;
  for (std::size_t round = 0; round < kRounds; ++round) {
    const Vote vote(clusters, is_core, nodes, wide);
    const auto join = [&](std::span<const Leaning> members) {
      return attach(members, preferred_core(vote, members, scale ? scale->spread : 0.1), longest, clusters);
    };
    for (const auto& [satellite, members] : vote.satellites) {
      if (join(members)) continue;
      for (const Leaning& member : members) join({&member, 1});
    }
  }
}

}  // namespace facespace::channel
