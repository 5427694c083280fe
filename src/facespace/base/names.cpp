#include "facespace/base/names.hpp"

#include <algorithm>

namespace facespace {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t typing_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& least = cost[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      least = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        least = std::min(least, cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::optional<std::string> nearest_name(std::string_view word, std::span<const std::string> names) {
  const std::string typed = lower_case(std::string(word));
  std::optional<std::string> nearest;
  std::size_t least = word.size() / 3 + 1;
  const auto begun = [&](const std::string& name) { return word.size() >= 3 && name.starts_with(word); };
  if (std::ranges::count_if(names, begun) == 1) return *std::ranges::find_if(names, begun);
  for (const std::string& name : names) {
    if (word.size() > 2 * name.size()) continue;
    const std::size_t distance = typing_distance(typed, lower_case(name));
    if (distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

}  // namespace facespace
