#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace facespace {

/// "1 image", "2 images". `many` is for words that do not just add an s.
[[nodiscard]] inline std::string counted(std::size_t count, std::string_view one, std::string_view many = {}) {
  const std::string number = std::to_string(count) + ' ';
  if (count == 1) return number + std::string(one);
  return many.empty() ? number + std::string(one) + 's' : number + std::string(many);
}

[[nodiscard]] inline std::string counted_people(std::size_t count) { return counted(count, "person", "people"); }

}  // namespace facespace
