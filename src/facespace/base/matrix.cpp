#include "facespace/base/matrix.hpp"

#include <sanitizer/asan_interface.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "facespace/base/huge_pages.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace::detail {
namespace {

void*& block_behind(void* memory) { return static_cast<void**>(memory)[-1]; }

/// glibc's own aligned allocation is slow, and cannot fit a block into the hole that an equal one left.
void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  auto* const block = static_cast<char*>(std::malloc(bytes + alignment));
  if (block == nullptr) throw std::bad_alloc();
  const std::size_t offset = alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
  char* const memory = block + offset;
  block_behind(memory) = block;
  ASAN_POISON_MEMORY_REGION(block, offset);
  ASAN_POISON_MEMORY_REGION(memory + bytes, alignment - offset);
  return memory;
}

}  // namespace

void* allocate(std::size_t rows, std::size_t cols, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(rows, cols, &bytes) || __builtin_mul_overflow(bytes, element_size, &bytes) ||
      bytes > PTRDIFF_MAX) {
    throw std::bad_alloc();
  }
  if (bytes == 0) return nullptr;
  if (const std::filesystem::path* folder = scratch_folder_for(bytes)) return map_scratch(bytes, *folder);
  const std::size_t in_huge_pages = rounded_up(bytes, kHugePage);
  const std::size_t taken = in_huge_pages - bytes <= bytes / 2 ? in_huge_pages : bytes;
  if (taken < kHugePage) return allocate_aligned(bytes, kCacheLine);
  auto* const memory = static_cast<char*>(allocate_aligned(taken, kHugePage));
  prefer_huge_pages({memory, taken});
  ASAN_POISON_MEMORY_REGION(memory + bytes, taken - bytes);
  return memory;
}

void Release::operator()(void* memory) const noexcept {
  if (memory == nullptr || unmap_scratch(memory)) return;
  ASAN_UNPOISON_MEMORY_REGION(&block_behind(memory), sizeof(void*));
  std::free(block_behind(memory));
}

}  // namespace facespace::detail
