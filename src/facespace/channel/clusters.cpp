#include "facespace/channel/clusters.hpp"

#include <algorithm>

#include "facespace/base/quantile.hpp"

namespace facespace::channel {

std::vector<std::size_t> Clusters::sizes() const {
  std::vector<std::size_t> counts(of_node.size());
  for (const std::uint32_t cluster : of_node) ++counts[cluster];
  return counts;
}

std::size_t Clusters::usual_size(Names given) const {
  std::vector<std::size_t> counts = sizes();
  for (const std::size_t node : labelled_nodes(given)) --counts[of_node[node]];
  std::vector<std::size_t> own(of_node.size());
  std::ranges::transform(of_node, own.begin(), [&](std::uint32_t cluster) { return counts[cluster]; });
  return quantile(std::move(own), 0.5);
}

float longest_step(ConstView<Hit> neighbours) {
  std::vector<float> steps;
  for (std::size_t node = 0; node < neighbours.rows(); ++node) steps.push_back(neighbours(node, 0).distance);
  return 2 * quantile(std::move(steps), 0.9);
}

}  // namespace facespace::channel
