#include "facespace/channel/yardstick.hpp"

#include <algorithm>

#include "facespace/base/quantile.hpp"
#include "facespace/recognize/cohort.hpp"
#include "facespace/recognize/methods.hpp"

namespace facespace::channel {
namespace {

constexpr std::size_t kDrawn = 24;
constexpr double kLeastSpread = 0.035;
/// A wider spread is that of long channels or of separate sources, not of chance.
constexpr double kMostSpread = 0.12;
/// Simple objects of two kinds can differ as little as two frames of a face.
constexpr double kNearCopyShareOfObjects = 0.5;

}  // namespace

Yardstick yardstick_of(const Space& space, bool of_faces) {
  std::vector<std::size_t> nodes(std::min(kDrawn, space.size()));
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = i * space.size() / nodes.size();
  const Space drawn = space.subset(nodes);
  std::vector<float> distances;
  std::vector<double> spreads;
  drawn.for_each_row(drawn.all_nodes(), [&](std::size_t /*node*/, std::span<const float> row) {
    distances.append_range(row);
    // Only the farther half is sure to hold other people.
    const std::vector<float> own(std::from_range, row);
    spreads.push_back(log_distance(quantile(own, 0.75)) - log_distance(quantile(own, 0.5)));
  });
  // Near copies follow the collection's own distances, which a shared background makes shorter.
  const double usual = quantile(std::move(distances), 0.6);
  const std::optional<DistanceScale>& scale = method_row(*space.options().method).scale;
  if (scale && of_faces) return {scale->spread, scale->near_copy_share * usual, scale->same};
  return {std::clamp(quantile(std::move(spreads), 0.5), kLeastSpread, kMostSpread),
          scale ? kNearCopyShareOfObjects * usual : 0};
}

}  // namespace facespace::channel
