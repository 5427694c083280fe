#include <cmath>
#include <map>
#include <queue>
#include <utility>

#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/channel/clusters.hpp"
#include "facespace/recognize/calibration.hpp"

namespace facespace::channel {
namespace {

/// A weaker bond, in units of a usual image's links, is a bottleneck.
constexpr double kWeakestBond = 0.045;
/// The part of a link's weight that does not need the other end to agree.
constexpr double kOneSidedShare = 0.1;
constexpr double kLargestGap = 1.5;
/// Past this size a cluster needs no stronger bond, so that a long thin channel holds together.
constexpr double kLargestCountedSize = 150;

/// For each neighbour, the square of how far it stands out from the farther half, in log distance, beyond `margin`.
Matrix<double> affinities(ConstView<Hit> neighbours, double margin) {
  Matrix<double> result(neighbours.rows(), neighbours.cols());
  for (std::size_t node = 0; node < neighbours.rows(); ++node) {
    const auto farther = neighbours.row(node).subspan(neighbours.cols() / 2);
    double background = -margin;
    for (const Hit& hit : farther) background += log_distance(hit.distance) / static_cast<double>(farther.size());
    for (std::size_t k = 0; k < neighbours.cols(); ++k) {
      result(node, k) =
          std::pow(std::clamp(background - log_distance(neighbours(node, k).distance), 0.0, kLargestGap), 2);
    }
  }
  return result;
}

class BondGraph {
 public:
  BondGraph(ConstView<Hit> neighbours, Names names, double margin)
      : weights_(names.size()),
        sizes_(names.size(), 1),
        names_(names.begin(), names.end()),
        merged_into_(names.size(), kNone) {
    const Matrix<double> affinity = affinities(neighbours, margin);
    for (std::uint32_t node = 0; node < neighbours.rows(); ++node) {
      for (std::size_t k = 0; k < neighbours.cols(); ++k) {
        const std::uint32_t other = neighbours(node, k).row;
        const auto theirs = neighbours.row(other);
        const auto back = std::ranges::find(theirs, node, &Hit::row);
        const double ours = affinity(node, k);
        const double returned = back == theirs.end() ? 0 : affinity(other, back - theirs.begin());
        const double weight =
            (1 - kOneSidedShare) * std::sqrt(ours * returned) + kOneSidedShare * (ours + returned) / 2;
        if (weight > 0) weights_[node][other] = weights_[other][node] = weight;
      }
    }
  }

  /// The median sum of a node's weights.
  [[nodiscard]] double usual_weight() const {
    std::vector<double> sums(weights_.size());
    for (std::size_t node = 0; node < sums.size(); ++node) {
      for (const auto& [other, weight] : weights_[node]) sums[node] += weight;
    }
    return quantile(std::move(sums), 0.5);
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

  void join_down_to(double weakest) {
    for (std::uint32_t a = 0; a < weights_.size(); ++a) {
      for (const auto& [b, weight] : weights_[a]) offer(a, b);
    }
    while (!offers_.empty()) {
      const auto [offered, a, b] = offers_.top();
      offers_.pop();
      if (!weights_[a].contains(b) || (names_[a] != kNone && names_[b] != kNone) || bond(a, b) < weakest) continue;
      // Growing weakens a cluster's other bonds, so an old offer may be too high.
      urgency(a, b) < offered ? offer(a, b) : void(merge(a, b));
    }
  }

  [[nodiscard]] Clusters clusters() const {
    Clusters result{.of_node = std::vector<std::uint32_t>(names_.size()),
                    .names = names_,
                    .by_consensus = std::vector<bool>(names_.size())};
    for (std::uint32_t node = 0; node < names_.size(); ++node) result.of_node[node] = cluster_of(node);
    return result;
  }

 private:
  [[nodiscard]] std::uint32_t cluster_of(std::uint32_t node) const {
    while (merged_into_[node] != kNone) node = merged_into_[node];
    return node;
  }

  /// The border of a patch of a surface grows with the square root of its area.
  [[nodiscard]] double bond(std::uint32_t a, std::uint32_t b) const {
    return weights_[a].at(b) / std::sqrt(std::min({sizes_[a], sizes_[b], kLargestCountedSize}));
  }

  /// Small clusters join first; else one large cluster would roll across a bridge, taking an image at a time.
  [[nodiscard]] double urgency(std::uint32_t a, std::uint32_t b) const {
    return weights_[a].at(b) / std::sqrt(sizes_[a] * sizes_[b]);
  }

  void offer(std::uint32_t a, std::uint32_t b) { offers_.emplace(urgency(a, b), a, b); }

  std::uint32_t merge(std::uint32_t kept, std::uint32_t gone) {
    check_cancelled();
    if (sizes_[kept] < sizes_[gone]) std::swap(kept, gone);
    merged_into_[gone] = kept;
    sizes_[kept] += sizes_[gone];
    names_[kept] = std::min(names_[kept], names_[gone]);
    for (const auto& [other, weight] : std::exchange(weights_[gone], {})) {
      weights_[other].erase(gone);
      if (other == kept) continue;
      weights_[other][kept] = weights_[kept][other] += weight;
      offer(kept, other);
    }
    return kept;
  }

  std::vector<std::map<std::uint32_t, double>> weights_;  ///< Between clusters.
  std::vector<double> sizes_;
  std::vector<std::uint32_t> names_;
  std::vector<std::uint32_t> merged_into_;
  std::priority_queue<std::tuple<double, std::uint32_t, std::uint32_t>> offers_;
};

}  // namespace

Clusters join_by_bonds(const Thinned& nodes, double margin, double least_gap) {
  BondGraph graph(nodes.neighbours, nodes.names, margin);
  const double weakest = std::max(kWeakestBond * graph.usual_weight(), least_gap * least_gap);
  graph.join_namesakes();
  for (const Cut& link : nodes.near_copies) graph.join(nodes.stand_in[link.first], nodes.stand_in[link.second]);
  graph.join_down_to(weakest);
  return graph.clusters();
}

}  // namespace facespace::channel
