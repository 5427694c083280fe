#include "facespace/base/huge_pages.hpp"

#include <sys/mman.h>

#include "facespace/base/matrix.hpp"

namespace facespace {
namespace {

constexpr std::size_t kLargestShared = 2 * kHugePage;
constexpr std::size_t kLeastWorthSharing = kHugePage / 4;

std::shared_ptr<char> allocate_alone(std::size_t bytes) {
  return {static_cast<char*>(detail::allocate(bytes, 1, 1)), detail::Release()};
}

}  // namespace

void prefer_huge_pages(std::span<char> memory) {
  void* start = memory.data();
  std::size_t bytes = memory.size();
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

std::vector<std::shared_ptr<char>> allocate_together(std::span<const std::size_t> sizes) {
  std::size_t total = 0;
  for (const std::size_t size : sizes) total += size <= kLargestShared ? rounded_up(size, kCacheLine) : 0;
  const std::shared_ptr<char> block =
      total >= kLeastWorthSharing ? allocate_alone(rounded_up(total, kHugePage)) : nullptr;
  std::vector<std::shared_ptr<char>> pieces;
  std::size_t used = 0;
  for (const std::size_t size : sizes) {
    const bool shares = block && size != 0 && size <= kLargestShared;
    pieces.push_back(shares ? std::shared_ptr<char>(block, block.get() + used) : allocate_alone(size));
    used += shares ? rounded_up(size, kCacheLine) : 0;
  }
  return pieces;
}

}  // namespace facespace
