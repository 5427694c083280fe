#include <cmath>
#include <map>

#include "facespace/channel/clusters.hpp"
#include "facespace/recognize/cohort.hpp"

namespace facespace::channel {
namespace {

constexpr std::size_t kFewestPeople = 5;
/// How often a stranger may seem to resemble somebody.
constexpr double kChanceOfLikeness = 0.001;

/// The people by the geometric mean of the members' distances. Somebody missing from a list counts as its
/// last.
std::vector<Hit> joint_ranking(std::span<const std::size_t> members, ConstView<Hit> people) {
  std::map<std::uint32_t, double> leads;
  for (const std::size_t member : members) {
    const double last = log_distance(people.row(member).back().distance);
    for (const Hit& hit : people.row(member)) leads[hit.person] += log_distance(hit.distance) - last;
  }
  std::vector<Hit> ranking;
  for (const auto& [person, lead] : leads) {
    ranking.push_back({.person = person, .distance = static_cast<float>(std::exp(lead / members.size()))});
  }
  std::ranges::stable_sort(ranking, {}, &Hit::distance);
  return ranking;
}

bool resembles_first(std::span<const Hit> ranking) {
  const Cohort others = Cohort::after_first(ranking);
  return others.standout(ranking[0].distance, others.spread) > standout_by_chance(kChanceOfLikeness, ranking.size());
}

}  // namespace

void join_by_likeness(const Space& space, ConstView<Hit> neighbours, Names names, Clusters& clusters) {
  const std::vector<std::size_t> labelled = labelled_nodes(names);
  const std::vector<std::size_t> nodes =
      space.nodes_where([&](std::size_t node) { return clusters.names[clusters.of_node[node]] == kNone; });
  if (labelled.empty() || nodes.empty()) return;
  const Matrix<Hit> people = space.nearest_people(nodes, labelled, names, kCohort + 1);
  if (people.cols() < kFewestPeople) return;
  const float longest = longest_step(neighbours);
  std::map<std::uint32_t, std::vector<std::size_t>> members_of;  // As positions in `nodes`.
  for (std::size_t i = 0; i < nodes.size(); ++i) members_of[clusters.of_node[nodes[i]]].push_back(i);
  for (const auto& [cluster, members] : members_of) {
    const std::vector<Hit> ranking = joint_ranking(members, people);
    std::vector<Cut> bridges;
    for (const std::size_t member : members) {
      const Hit& nearest = people(member, 0);
      if (nearest.person != ranking[0].person || nearest.distance > longest) continue;
      bridges.push_back({nearest.row, nodes[member], nearest.distance});
    }
    if (3 * bridges.size() < 2 * members.size() || !resembles_first(ranking)) continue;
    for (const std::size_t member : members) {
      clusters.of_node[nodes[member]] = clusters.of_node[bridges.front().first];
      clusters.by_consensus[nodes[member]] = true;
    }
    clusters.bridges.append_range(bridges);
  }
}

}  // namespace facespace::channel
