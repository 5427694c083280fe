#pragma once

#include <format>
#include <iterator>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace facespace {

/// The items as std::format writes them, with `separator` between each two.
[[nodiscard]] std::string join(std::ranges::input_range auto&& items, std::string_view separator) {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) std::format_to(std::back_inserter(text), "{}{}", std::exchange(gap, separator), item);
  return text;
}

}  // namespace facespace
