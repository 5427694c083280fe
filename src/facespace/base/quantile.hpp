#pragma once

#include <algorithm>
#include <vector>

namespace facespace {

/// The value that lies `share` of the way from the least to the greatest, or the next below. Needs one or more.
template <class T>
[[nodiscard]] T quantile(std::vector<T> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace facespace
