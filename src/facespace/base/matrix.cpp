#include "facespace/base/matrix.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#include "facespace/base/joint_memory.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace::detail {

void* allocate(std::size_t rows, std::size_t cols, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(rows, cols, &bytes) || __builtin_mul_overflow(bytes, element_size, &bytes)) {
    throw std::bad_alloc();
  }
  if (bytes == 0) return nullptr;
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  if (const std::filesystem::path* folder = scratch_folder_for(bytes)) return map_scratch(bytes, *folder);
  if (const std::size_t waste = rounded_up(bytes, kHugePage) - bytes; waste <= bytes / 2) bytes += waste;
  const bool huge = bytes >= kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kCacheLine, bytes) != 0) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // Faulting in small pages can take longer than the arithmetic done on them.
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void Release::operator()(void* memory) const noexcept {
  if (!unmap_scratch(memory)) std::free(memory);
}

}  // namespace facespace::detail
