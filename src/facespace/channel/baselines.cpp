#include "facespace/base/progress.hpp"
#include "facespace/channel/forest.hpp"
#include "facespace/channel/tracked_pca.hpp"

namespace facespace::channel {
namespace {

/// Links each unlabelled node in turn to the nearest one before it. With `refit`, the axes are found again
/// whenever the training set has grown by a quarter.
Forest admit_in_order(Space& space, Names given, bool refit) {
  Forest forest{std::vector<Link>(given.size())};
  std::vector<std::uint32_t> names(given.begin(), given.end());
  std::vector<std::size_t> members = labelled_nodes(given);
  const std::vector<std::size_t> waiting = space.nodes_where([&](std::size_t node) { return given[node] == kNone; });
  for (std::span<const std::size_t> rest = waiting; !rest.empty();) {
    space.fit(members, names);
    const std::size_t count = refit && space.has_axes() ? std::min(members.size() / 4 + 1, rest.size()) : rest.size();
    space.for_each_row(rest.first(count), [&](std::size_t node, std::span<const float> distances) {
      const std::uint32_t via = std::ranges::min(members, {}, [&](std::size_t other) { return distances[other]; });
      forest.links[node] = {via, distances[via]};
      names[node] = names[via];
      members.push_back(node);
    });
    rest = rest.subspan(count);
  }
  return forest;
}

Forest admit_with_tracked_pca(const Space& space, Names names) {
  Forest forest{std::vector<Link>(names.size())};
  std::vector<std::size_t> order = space.all_nodes();
  std::ranges::stable_partition(order, [&](std::size_t node) { return names[node] != kNone; });
  TrackedPca pca(space.samples().cols(), std::min(*space.options().components, order.size()));
  Stage stage("Following channels", order.size(), Stage::Inner::hidden);
  for (const std::size_t node : order) {
    const auto [position, distance] = pca.add(space.samples().middle_rows(node, 1));
    if (names[node] == kNone)
      forest.links[node] = {static_cast<std::uint32_t>(order[position]), static_cast<float>(distance)};
    stage.advance();
  }
  return forest;
}

}  // namespace

Forest grow_static(Space& space, Names names) {
  const std::vector<std::size_t> labelled = labelled_nodes(names);
  space.fit(labelled, names);
  const Matrix<Hit> nearest = space.nearest_people(space.all_nodes(), labelled, names, 1);
  Forest forest{std::vector<Link>(names.size())};
  for (std::size_t node = 0; node < names.size(); ++node) {
    if (names[node] == kNone) forest.links[node] = {nearest(node, 0).row, nearest(node, 0).distance};
  }
  return forest;
}

Forest grow_enrolling(Space& space, Names names) { return admit_in_order(space, names, false); }

Forest grow_channel(Space& space, Names names) {
  space.skip_complete_pca();
  if (!space.is_plain_pca()) return admit_in_order(space, names, true);
  space.fit(space.all_nodes(), names);  // For judging the links afterwards.
  return admit_with_tracked_pca(space, names);
}

}  // namespace facespace::channel
