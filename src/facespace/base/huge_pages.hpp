#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace facespace {

inline constexpr std::size_t kCacheLine = 64;
inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

[[nodiscard]] constexpr std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Asks for huge pages under memory that has not been touched: small ones can take longer to get than to work on.
void prefer_huge_pages(std::span<char> memory);

/// Uninitialized memory of each of these sizes, aligned as a Matrix's. Small pieces lie together on huge pages, which
/// take a seventh of the time to get, and are freed together.
[[nodiscard]] std::vector<std::shared_ptr<char>> allocate_together(std::span<const std::size_t> sizes);

}  // namespace facespace
