#include <utility>

#include "facespace/base/quantile.hpp"
#include "facespace/channel/forest.hpp"

namespace facespace::channel {
namespace {

constexpr std::size_t kMostPasses = 40;
constexpr float kFar = std::numeric_limits<float>::infinity();

/// The training set of the corrected strategy, with its new groups.
class TrainingForest {
 public:
  TrainingForest(Space& space, Names names, const LabelOptions& options)
      : space_(space),
        names_(names),
        options_(options),
        forest_{std::vector<Link>(names.size())},
        member_(names.size()) {
    for (const std::size_t node : labelled_nodes(names)) member_[node] = true;
  }

  /// Recomputes the axes, and the thresholds that depend on them.
  void refit() {
    std::vector<std::size_t> nodes = nodes_where(true);
    const std::vector<std::uint32_t> names = current_names();
    if (space_.needs_labels()) std::erase_if(nodes, [&](std::size_t node) { return names[node] == kNone; });
    space_.fit(std::move(nodes), names);
    low = options_.low ? *options_.low : std::min(usual_step(), options_.high.value_or(kFar));
    high = options_.high.value_or(1.5 * low);
  }

  /// Admits, defers or starts a group with each waiting node in turn. Returns whether any came in.
  bool admit() {
    std::vector<std::size_t> members = nodes_where(true);
    const std::size_t before = members.size();
    space_.for_each_row(nodes_where(false), [&](std::size_t node, std::span<const float> distances) {
      const std::uint32_t via = std::ranges::min(members, {}, [&](std::size_t other) { return distances[other]; });
      if (distances[via] > high) return;
      if (distances[via] < low) forest_.links[node] = {via, distances[via]};
      member_[node] = true;
      members.push_back(node);
    });
    return members.size() != before;
  }

  /// Sends back each member that no longer matches, with all that came in through it.
  void cut() {
    std::vector<bool> leaves(member_.size());
    const std::vector<std::size_t> linked =
        space_.nodes_where([&](std::size_t node) { return forest_.links[node].via != kNone && !was_cut(node); });
    space_.for_each_row(linked, [&](std::size_t node, std::span<const float> distances) {
      const Link& link = forest_.links[node];
      leaves[node] = distances[link.via] >= low;
      if (leaves[node]) forest_.cuts.push_back({link.via, node, distances[link.via]});
    });
    for (const std::uint32_t node : forest_.outward()) {
      const std::uint32_t via = forest_.links[node].via;
      if (via == kNone || !(leaves[node] || !member_[via])) continue;
      member_[node] = false;
      forest_.links[node] = {};
    }
  }

  /// Joins each new group within H of a named member to it, nearest first; then the remaining groups to each other.
  void match_groups() {
    const std::vector<std::uint32_t> roots = forest_.roots();
    std::vector<Link> offers(roots.size(), {kNone, kFar});
    std::vector<bool> open(roots.size());
    for (std::size_t node = 0; node < open.size(); ++node) open[node] = member_[node] && names_[roots[node]] == kNone;
    std::vector<std::size_t> joined =
        space_.nodes_where([&](std::size_t node) { return member_[node] && !open[node]; });
    while (std::ranges::count(open, true) != 0) {
      space_.for_each_row(joined, [&](std::size_t from, std::span<const float> distances) {
        for (std::size_t node = 0; node < open.size(); ++node) {
          if (distances[node] < offers[node].distance)
            offers[node] = {static_cast<std::uint32_t>(from), distances[node]};
        }
      });
      std::uint32_t next = kNone;
      for (std::uint32_t node = 0; node < open.size(); ++node) {
        if (open[node] && (next == kNone || offers[node].distance < offers[next].distance)) next = node;
      }
      if (offers[next].distance <= high) hang(next, offers[next]);
      joined.clear();
      for (std::size_t node = 0; node < open.size(); ++node) {
        if (!open[node] || roots[node] != roots[next]) continue;
        open[node] = false;
        forest_.links[node].through_group = true;
        joined.push_back(node);
      }
    }
  }

  [[nodiscard]] const Forest& forest() const { return forest_; }

  double low = 0;
  double high = 0;

 private:
  [[nodiscard]] std::vector<std::size_t> nodes_where(bool member) const {
    return space_.nodes_where([&](std::size_t node) { return member_[node] == member; });
  }

  [[nodiscard]] std::vector<std::uint32_t> current_names() const {
    std::vector<std::uint32_t> names = forest_.roots();
    for (std::uint32_t& name : names) name = names_[name];
    return names;
  }

  /// A link is cut only once, so that the passes end.
  [[nodiscard]] bool was_cut(std::size_t node) const {
    return std::ranges::count(forest_.cuts, node, &Cut::second) != 0;
  }

  /// A little more than the distance within which three images in four have their nearest neighbour.
  [[nodiscard]] double usual_step() const {
    if (space_.size() < 2) return 0;
    const Matrix<Hit> nearest = space_.neighbours(draw_rows(fingerprints(space_.samples()), 300), 1);
    std::vector<float> steps;
    for (const Hit& hit : nearest.values()) steps.push_back(hit.distance);
    return 1.05 * quantile(std::move(steps), 0.75);
  }

  /// Makes `node` the root of its group, and hangs it on `link`.
  void hang(std::uint32_t node, Link link) {
    while (node != kNone) {
      const Link old = std::exchange(forest_.links[node], link);
      link = {node, old.distance};
      node = old.via;
    }
  }

  Space& space_;
  Names names_;
  const LabelOptions& options_;
  Forest forest_;
  std::vector<bool> member_;
};

}  // namespace

Forest grow_corrected(Space& space, Names names, LabelOptions& options) {
  space.skip_complete_pca();
  TrainingForest training(space, names, options);
  training.refit();
  // Without axes to recompute, no member can stop matching.
  for (std::size_t pass = 1; training.admit() && pass < kMostPasses; ++pass) {
    if (!space.has_axes()) continue;
    training.refit();
    training.cut();
  }
  training.match_groups();
  options.low = training.low;
  options.high = training.high;
  return training.forest();
}

}  // namespace facespace::channel
