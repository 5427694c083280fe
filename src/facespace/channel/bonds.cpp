#include <cmath>
#include <map>
#include <queue>
#include <utility>

#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/channel/clusters.hpp"
#include "facespace/recognize/cohort.hpp"

namespace facespace::channel {
namespace {

/// A weaker bond, in units of a usual image's links, is a bottleneck.
constexpr double kWeakestBond = 0.045;
/// The part of a link's weight that does not need the other end to agree.
constexpr double kOneSidedShare = 0.1;
constexpr double kLargestGap = 1.5;
/// Past this size a cluster needs no stronger bond, so that a long thin channel holds together.
constexpr double kLargestCountedSize = 150;
/// From this size on, a cluster may well be all that there is of a person.
constexpr double kLongChannel = 24;
constexpr double kCautionWithoutCrowd = 6;

/// For each neighbour, how far it stands out from the farther half, in log distance.
Matrix<double> gaps_of(ConstView<Hit> neighbours) {
  Matrix<double> gaps(neighbours.rows(), neighbours.cols());
  for (std::size_t node = 0; node < neighbours.rows(); ++node) {
    const auto farther = neighbours.row(node).subspan(neighbours.cols() / 2);
    double background = 0;
    for (const Hit& hit : farther) background += log_distance(hit.distance) / static_cast<double>(farther.size());
    for (std::size_t k = 0; k < neighbours.cols(); ++k) {
      gaps(node, k) = background - log_distance(neighbours(node, k).distance);
    }
  }
  return gaps;
}

/// The weight of a link that stands out by these gaps at its two ends.
double link_weight(double distance, double ours, double theirs, const Caution& caution) {
  const double most = std::clamp(std::log(caution.longest) - log_distance(distance), 0.0, kLargestGap);
  const double a = std::clamp(ours - caution.margin, 0.0, most);
  const double b = std::clamp(theirs - caution.margin, 0.0, most);
  return (1 - kOneSidedShare) * a * b + kOneSidedShare * (a * a + b * b) / 2;
}

/// All the links between two clusters.
struct Tie {
  double weight = 0;
  double between_channels = 0;  ///< Their weight by the margin for long channels.
};

class BondGraph {
 public:
  BondGraph(ConstView<Hit> neighbours, Names names, const BondRules& rules)
      : rules_(rules),
        ties_(names.size()),
        sizes_(names.size(), 1),
        names_(names.begin(), names.end()),
        merged_into_(names.size(), kNone) {
    const Matrix<double> gaps = gaps_of(neighbours);
    for (std::uint32_t node = 0; node < neighbours.rows(); ++node) {
      for (std::size_t k = 0; k < neighbours.cols(); ++k) {
        const std::uint32_t other = neighbours(node, k).row;
        const auto theirs = neighbours.row(other);
        const auto back = std::ranges::find(theirs, node, &Hit::row);
        const double returned = back == theirs.end() ? 0 : gaps(other, back - theirs.begin());
        const double distance = neighbours(node, k).distance;
        const Tie tie{link_weight(distance, gaps(node, k), returned, rules.any),
                      link_weight(distance, gaps(node, k), returned, rules.between_channels)};
        if (tie.weight > 0) ties_[node][other] = ties_[other][node] = tie;
      }
    }
    weakest_ = std::max(kWeakestBond * usual_weight(), std::pow(rules.any.least_gap, 2));
  }

  void join_namesakes() {
    std::map<std::uint32_t, std::uint32_t> cluster_of_name;
    for (std::uint32_t node = 0; node < names_.size(); ++node) {
      if (names_[node] == kNone) continue;
      const auto [known, is_first] = cluster_of_name.try_emplace(names_[node], node);
      if (!is_first) known->second = merge(known->second, node);
    }
  }

  /// Joins two nodes' clusters, unless both have a name.
  void join(std::uint32_t first, std::uint32_t second) {
    const std::uint32_t a = cluster_of(first), b = cluster_of(second);
    if (a != b && (names_[a] == kNone || names_[b] == kNone)) merge(a, b);
  }

  void join_down_to_bottlenecks() {
    for (std::uint32_t a = 0; a < ties_.size(); ++a) {
      for (const auto& [b, tie] : ties_[a]) offer(a, b);
    }
    while (!offers_.empty()) {
      const auto [offered, a, b] = offers_.top();
      offers_.pop();
      if (!ties_[a].contains(b) || (names_[a] != kNone && names_[b] != kNone) || bond(a, b) < weakest_) continue;
      if (are_separate_channels(a, b)) continue;
      // Growing weakens a cluster's other bonds, so an old offer may be too high.
      urgency(a, b) < offered ? offer(a, b) : void(merge(a, b));
    }
  }

  [[nodiscard]] Clusters clusters() const {
    Clusters result{.of_node = std::vector<std::uint32_t>(names_.size()),
                    .names = names_,
                    .by_preference = std::vector<bool>(names_.size())};
    for (std::uint32_t node = 0; node < names_.size(); ++node) result.of_node[node] = cluster_of(node);
    return result;
  }

 private:
  /// The median sum of a node's weights.
  [[nodiscard]] double usual_weight() const {
    std::vector<double> sums(ties_.size());
    for (std::size_t node = 0; node < sums.size(); ++node) {
      for (const auto& [other, tie] : ties_[node]) sums[node] += tie.weight;
    }
    return quantile(std::move(sums), 0.5);
  }

  [[nodiscard]] std::uint32_t cluster_of(std::uint32_t node) const {
    while (merged_into_[node] != kNone) node = merged_into_[node];
    return node;
  }

  /// The border of a patch of a surface grows with the square root of its area.
  [[nodiscard]] double bond(std::uint32_t a, std::uint32_t b) const {
    return ties_[a].at(b).weight / std::sqrt(std::min({sizes_[a], sizes_[b], kLargestCountedSize}));
  }

  /// Two people's like poses or lights are each other's neighbours, and many faint links add up to a bond. The more of
  /// the collection the two make up, the fewer other people there are to show that these links are nothing special.
  [[nodiscard]] bool are_separate_channels(std::uint32_t a, std::uint32_t b) const {
    const double share = (sizes_[a] + sizes_[b]) / static_cast<double>(sizes_.size());
    const double least_gap = rules_.between_channels.least_gap * (1 + kCautionWithoutCrowd * share);
    return std::min(sizes_[a], sizes_[b]) >= kLongChannel && ties_[a].at(b).between_channels < least_gap * least_gap;
  }

  /// Small clusters join first; else one large cluster would roll across a bridge, taking an image at a time.
  [[nodiscard]] double urgency(std::uint32_t a, std::uint32_t b) const {
    return ties_[a].at(b).weight / std::sqrt(sizes_[a] * sizes_[b]);
  }

  void offer(std::uint32_t a, std::uint32_t b) { offers_.emplace(urgency(a, b), a, b); }

  std::uint32_t merge(std::uint32_t kept, std::uint32_t gone) {
    check_cancelled();
    if (sizes_[kept] < sizes_[gone]) std::swap(kept, gone);
    merged_into_[gone] = kept;
    sizes_[kept] += sizes_[gone];
    names_[kept] = std::min(names_[kept], names_[gone]);
    for (const auto& [other, tie] : std::exchange(ties_[gone], {})) {
      ties_[other].erase(gone);
      if (other == kept) continue;
      Tie& sum = ties_[kept][other];
      sum = {sum.weight + tie.weight, sum.between_channels + tie.between_channels};
      ties_[other][kept] = sum;
      offer(kept, other);
    }
    return kept;
  }

  BondRules rules_;
  double weakest_ = 0;
  std::vector<std::map<std::uint32_t, Tie>> ties_;  ///< Between clusters.
  std::vector<double> sizes_;
  std::vector<std::uint32_t> names_;
  std::vector<std::uint32_t> merged_into_;
  std::priority_queue<std::tuple<double, std::uint32_t, std::uint32_t>> offers_;
};

}  // namespace

Clusters join_by_bonds(const Thinned& nodes, const BondRules& rules) {
  BondGraph graph(nodes.neighbours, nodes.names, rules);
  graph.join_namesakes();
  for (const Cut& link : nodes.near_copies) graph.join(nodes.stand_in[link.first], nodes.stand_in[link.second]);
  graph.join_down_to_bottlenecks();
  return graph.clusters();
}

}  // namespace facespace::channel
