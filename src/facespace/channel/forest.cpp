#include "facespace/channel/forest.hpp"

namespace facespace::channel {

std::vector<std::uint32_t> Forest::outward() const {
  std::vector<std::vector<std::uint32_t>> reached(links.size());
  std::vector<std::uint32_t> order;
  for (std::uint32_t node = 0; node < links.size(); ++node) {
    (links[node].via == kNone ? order : reached[links[node].via]).push_back(node);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::vector<std::uint32_t>& next = reached[order[i]];
    order.append_range(next);
  }
  return order;
}

std::vector<std::uint32_t> Forest::roots() const {
  std::vector<std::uint32_t> result(links.size());
  for (const std::uint32_t node : outward()) result[node] = links[node].via == kNone ? node : result[links[node].via];
  return result;
}

std::vector<std::size_t> labelled_nodes(Names names) {
  std::vector<std::size_t> nodes;
  for (std::size_t node = 0; node < names.size(); ++node) {
    if (names[node] != kNone) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace facespace::channel
