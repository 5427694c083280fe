#include "facespace/base/scratch.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <format>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <system_error>

#include "facespace/base/error.hpp"
#include "facespace/base/memory.hpp"

namespace facespace {
namespace {

struct ScratchState {
  std::mutex mutex;
  std::map<void*, std::size_t> mappings;
  std::multiset<double> windows;
  double mapped_after_trim = 0;
};

/// Never destroyed, since static matrices are released after it would be.
ScratchState& scratch_state() {
  static auto* state = new ScratchState;
  constexpr auto kUnlock = [] { state->mutex.unlock(); };
  [[maybe_unused]] static const int kRegistered = pthread_atfork([] { state->mutex.lock(); }, kUnlock, kUnlock);
  return *state;
}

std::atomic<std::size_t> scratch_mappings = 0;

}  // namespace

void* map_scratch(std::size_t bytes, const std::filesystem::path& folder) {
  std::string name = folder / ".facespace-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  // With the space claimed now, a full disk is an error here and not a crash later.
  int error = file < 0 || unlink(name.c_str()) != 0 ? errno : posix_fallocate(file, 0, static_cast<off_t>(bytes));
  void* memory = error != 0 ? nullptr : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) error = errno;
  close(file);
  if (error != 0) {
    throw FileError(folder.string(),
                    std::format("cannot hold a scratch file of {} ({}); choose another folder with --scratch",
                                to_text(Bytes{static_cast<double>(bytes)}), std::generic_category().message(error)));
  }
  ScratchState& state = scratch_state();
  const std::scoped_lock lock(state.mutex);
  // Reading ahead is faster, but lets the touch of one row make megabytes resident.
  constexpr double kWindowForReadingAhead = 16 << 20;
  const bool roomy = state.windows.empty() || *state.windows.begin() >= kWindowForReadingAhead;
  madvise(memory, bytes, roomy ? MADV_NOHUGEPAGE : MADV_RANDOM);
  state.mappings[memory] = bytes;
  ++scratch_mappings;
  return memory;
}

bool unmap_scratch(void* memory) noexcept {
  if (scratch_mappings == 0) return false;
  ScratchState& state = scratch_state();
  const std::scoped_lock lock(state.mutex);
  const auto mapping = state.mappings.extract(memory);
  if (!mapping) return false;
  munmap(memory, mapping.mapped());
  --scratch_mappings;
  return true;
}

void open_scratch_window(double bytes) {
  ScratchState& state = scratch_state();
  const std::scoped_lock lock(state.mutex);
  state.windows.insert(bytes);
  state.mapped_after_trim = 0;
}

void close_scratch_window(double bytes) {
  ScratchState& state = scratch_state();
  const std::scoped_lock lock(state.mutex);
  state.windows.extract(bytes);
}

void trim_scratch() {
  if (scratch_mappings.load(std::memory_order_relaxed) == 0) return;
  constexpr std::chrono::microseconds kInterval{100};
  thread_local std::chrono::steady_clock::time_point next_look;
  if (std::chrono::steady_clock::now() < next_look) return;
  ScratchState& state = scratch_state();
  const std::scoped_lock lock(state.mutex);
  if (!state.windows.empty() && resident_memory().mapped > state.mapped_after_trim + *state.windows.begin()) {
    for (const auto& [memory, bytes] : state.mappings) madvise(memory, bytes, MADV_DONTNEED);
    state.mapped_after_trim = resident_memory().mapped;
  }
  next_look = std::chrono::steady_clock::now() + kInterval;
}

ResidentMemory resident_memory() {
  double size = 0;
  double resident = 0;
  double mapped = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> mapped;
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  return {(resident - mapped) * page, mapped * page};
}

}  // namespace facespace
