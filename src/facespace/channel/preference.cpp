#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "facespace/base/quantile.hpp"
#include "facespace/channel/clusters.hpp"
#include "facespace/recognize/cohort.hpp"

// Some clusters are cores, and each of the others, a satellite, may join one. Being nearest to a core proves nothing:
// a core that is alone in its light, pose or camera is nearest to every image of that kind. So a satellite is compared
// with its peers, the neighbouring images of other satellites, and only what it prefers more than they do counts.
namespace facespace::channel {
namespace {

constexpr std::size_t kRounds = 3;
constexpr std::size_t kRankedCores = 21;
constexpr std::size_t kFewestSatellitesToCompare = 4;
/// If fewer members share its choice, a satellite is of several people, held together by something else such
/// as darkness.
constexpr double kLeastAgreement = 0.35;
constexpr double kSpreadsWithoutPeers = 3;  ///< Needed besides, over one more than the number of peers.
constexpr double kDeviationsNeeded = 1.5;   ///< And these, of the other cores' leads.
/// The usual spread counts as much as this many peers.
constexpr double kUsualSpreadWeight = 3;

/// The lead that a satellite needs, in spreads.
struct Demand {
  std::size_t fewest_cores = 0;
  double alone = 0;                ///< Over the root of the number of witnesses.
  std::size_t most_witnesses = 1;  ///< So many of a satellite's members count as independent.
  double with_one_rival = 0;       ///< Over the square of the number of other cores.
  bool follows_peers = false;      ///< Whether a spread is as wide as the scatter of the peers' leads.
};

/// By core: how much nearer it is than the mean of the ranked ones, in log distance.
using Leads = std::map<std::uint32_t, double>;

/// How one node sees its nearest cores.
class Leaning {
 public:
  /// `hits` have a core as Hit::person.
  void add(std::span<const Hit> hits) {
    nearest_.append_range(hits);
    std::ranges::stable_sort(nearest_, {}, &Hit::distance);
    std::set<std::uint32_t> seen;
    std::erase_if(nearest_, [&](const Hit& hit) { return !seen.insert(hit.person).second; });
    nearest_.resize(std::min(nearest_.size(), kRankedCores));
    mean_ = 0;
    for (const Hit& hit : nearest_) mean_ += log_distance(hit.distance) / static_cast<double>(nearest_.size());
  }

  [[nodiscard]] std::span<const Hit> nearest() const { return nearest_; }
  /// A core that is not among the nearest counts as the last of them.
  [[nodiscard]] double lead_of(std::uint32_t core) const {
    return mean_ - log_distance(std::ranges::find(nearest_.begin(), nearest_.end() - 1, core, &Hit::person)->distance);
  }

 private:
  std::vector<Hit> nearest_;
  double mean_ = 0;
};

class Election {
 public:
  Election(const Space& space, ConstView<Hit> neighbours, const std::vector<bool>& is_core, Clusters& clusters)
      : space_(space), neighbours_(neighbours), clusters_(clusters), leanings_(space.size()) {
    for (std::size_t node = 0; node < space.size(); ++node) {
      const std::uint32_t cluster = clusters.of_node[node];
      (is_core[cluster] ? newly_in_cores_ : satellites_[cluster]).push_back(node);
    }
  }

  /// A core that has grown may then be preferred by more satellites.
  void hold(double spread, const Demand& demand) {
    const float longest = longest_step(neighbours_);
    for (std::size_t round = 0; round < kRounds && !newly_in_cores_.empty() && !satellites_.empty(); ++round) {
      measure();
      std::map<std::uint32_t, std::uint32_t> choices;
      for (const auto& [satellite, members] : satellites_) choices[satellite] = preferred_core(members, spread, demand);
      for (const auto& [satellite, core] : choices) attach(satellite, core, longest);
    }
  }

 private:
  /// Updates the satellites' leanings, and each core's pull on all of them.
  void measure() {
    const std::vector<std::size_t> nodes =
        space_.nodes_where([&](std::size_t node) { return satellites_.contains(clusters_.of_node[node]); });
    Matrix<Hit> hits =
        space_.nearest_people(nodes, std::exchange(newly_in_cores_, {}), clusters_.of_node, kRankedCores);
    for (Hit& hit : hits.values()) hit.person = clusters_.of_node[hit.row];
    for (std::size_t i = 0; i < nodes.size(); ++i) leanings_[nodes[i]].add(hits.row(i));
    pull_.clear();
    if (satellites_.size() < kFewestSatellitesToCompare) return;
    std::map<std::uint32_t, std::vector<double>> leads;
    for (const std::size_t node : nodes) {
      for (const Hit& hit : leanings_[node].nearest()) leads[hit.person].push_back(leanings_[node].lead_of(hit.person));
    }
    for (auto& [core, values] : leads) pull_[core] = quantile(std::move(values), 0.5);
  }

  [[nodiscard]] std::set<std::size_t> peers_of(std::span<const std::size_t> members) const {
    std::set<std::size_t> peers;
    for (const std::size_t member : members) {
      for (const Hit& hit : neighbours_.row(member)) {
        const std::uint32_t cluster = clusters_.of_node[hit.row];
        if (cluster != clusters_.of_node[member] && satellites_.contains(cluster)) peers.insert(hit.row);
      }
    }
    return peers;
  }

  /// For each core that a member ranks, the peers' mean lead. The core's pull counts as one more peer.
  [[nodiscard]] Leads expected_leads(std::span<const std::size_t> members, const std::set<std::size_t>& peers) const {
    Leads expected;
    for (const std::size_t member : members) {
      for (const Hit& hit : leanings_[member].nearest()) expected[hit.person];
    }
    for (auto& [core, lead] : expected) {
      lead = pull_.contains(core) ? pull_.at(core) : 0;
      for (const std::size_t peer : peers) lead += leanings_[peer].lead_of(core);
      lead /= static_cast<double>(peers.size() + 1);
    }
    return expected;
  }

  /// The cores by how far the members' mean lead exceeds the expected one, best first.
  [[nodiscard]] std::vector<std::pair<double, std::uint32_t>> ranking(std::span<const std::size_t> members,
                                                                      const Leads& expected) const {
    std::vector<std::pair<double, std::uint32_t>> ranked;
    for (const auto& [core, lead] : expected) {
      double sum = 0;
      for (const std::size_t member : members) sum += leanings_[member].lead_of(core);
      ranked.emplace_back(sum / static_cast<double>(members.size()) - lead, core);
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(std::min(ranked.size(), kRankedCores));
    return ranked;
  }

  /// How far the peers' leads for a core lie from the `expected` one; at least `spread`.
  [[nodiscard]] double scatter(const std::set<std::size_t>& peers, std::uint32_t core, double expected,
                               double spread) const {
    double squares = kUsualSpreadWeight * spread * spread;
    for (const std::size_t peer : peers) squares += std::pow(leanings_[peer].lead_of(core) - expected, 2);
    return std::max(spread, std::sqrt(squares / (kUsualSpreadWeight + static_cast<double>(peers.size()))));
  }

  /// kNone unless the preference is clear.
  [[nodiscard]] std::uint32_t preferred_core(std::span<const std::size_t> members, double spread,
                                             const Demand& demand) const {
    const std::set<std::size_t> peers = peers_of(members);
    const Leads expected = expected_leads(members, peers);
    if (expected.size() < demand.fewest_cores) return kNone;
    const auto ranked = ranking(members, expected);
    const auto [best, core] = ranked.front();
    const auto rivals = static_cast<double>(ranked.size() - 1);
    double mean = 0, variance = 0;
    for (const auto& rival : std::span(ranked).subspan(1)) mean += rival.first / rivals;
    for (const auto& rival : std::span(ranked).subspan(1)) variance += std::pow(rival.first - mean, 2) / rivals;
    const double spreads = demand.alone / std::sqrt(std::min(members.size(), demand.most_witnesses)) +
                           kSpreadsWithoutPeers / static_cast<double>(peers.size() + 1) +
                           demand.with_one_rival / (rivals * rivals);
    const double unit = demand.follows_peers ? scatter(peers, core, expected.at(core), spread) : spread;
    if (best - mean <= spreads * unit + kDeviationsNeeded * std::sqrt(variance)) return kNone;
    const auto agreeing = std::ranges::count_if(
        members, [&](const std::size_t& member) { return ranking({&member, 1}, expected).front().second == core; });
    return static_cast<double>(agreeing) >= kLeastAgreement * static_cast<double>(members.size()) ? core : kNone;
  }

  /// Does nothing unless some member is within `longest` of the core.
  void attach(std::uint32_t satellite, std::uint32_t core, float longest) {
    const std::vector<std::size_t>& members = satellites_.at(satellite);
    const std::size_t before = clusters_.bridges.size();
    for (const std::size_t member : members) {
      for (const Hit& hit : leanings_[member].nearest()) {
        if (hit.person == core && hit.distance <= longest) clusters_.bridges.push_back({hit.row, member, hit.distance});
      }
    }
    if (clusters_.bridges.size() == before) return;
    for (const std::size_t member : members) {
      clusters_.of_node[member] = core;
      clusters_.by_preference[member] = true;
    }
    newly_in_cores_.append_range(members);
    satellites_.erase(satellite);
  }

  const Space& space_;
  ConstView<Hit> neighbours_;
  Clusters& clusters_;
  std::map<std::uint32_t, std::vector<std::size_t>> satellites_;
  std::vector<std::size_t> newly_in_cores_;  ///< The nodes that the leanings do not know yet.
  std::vector<Leaning> leanings_;            ///< By node.
  Leads pull_;                               ///< Some cores lie near every satellite.
};

}  // namespace

// A cluster may be all that there is of a stranger, so its size is no evidence. And among few people, a stranger
// often resembles one of them much more than the rest.
void join_named_by_preference(const Space& space, ConstView<Hit> neighbours, double spread, Clusters& clusters) {
  std::vector<bool> is_core(space.size());
  for (const std::uint32_t cluster : clusters.of_node) is_core[cluster] = clusters.names[cluster] != kNone;
  Election(space, neighbours, is_core, clusters)
      .hold(spread, {.fewest_cores = 4, .alone = 2.9, .with_one_rival = 18, .follows_peers = true});
}

void join_large_by_preference(const Space& space, ConstView<Hit> neighbours, double spread, Clusters& clusters) {
  const std::vector<std::size_t> sizes = clusters.sizes();
  const std::size_t usual = clusters.usual_size();
  std::vector<bool> is_core(space.size());
  for (const std::uint32_t cluster : clusters.of_node) {
    is_core[cluster] = clusters.names[cluster] != kNone || (sizes[cluster] > 1 && 2 * sizes[cluster] >= usual);
  }
  Election(space, neighbours, is_core, clusters)
      .hold(spread, {.fewest_cores = 3, .alone = 3.2, .most_witnesses = kNeighbours});
}

}  // namespace facespace::channel
