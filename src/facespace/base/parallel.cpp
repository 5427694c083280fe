#include "facespace/base/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <mutex>

#include "facespace/base/progress.hpp"

namespace facespace {
namespace {

/// A forked child has none of the pool's threads, and may have locks that they held, so it works alone.
bool lost_the_pool = false;

}  // namespace

std::size_t thread_count() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { lost_the_pool = true; });
  if (lost_the_pool) return 1;
  return std::min(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
                  static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()));
}

void set_thread_count(std::size_t threads) {
  if (lost_the_pool) return;
  static std::mutex mutex;
  static std::unique_ptr<tbb::global_control> cap;
  const std::scoped_lock lock(mutex);
  cap.reset();
  if (threads > 0) cap = std::make_unique<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&](std::size_t /*worker*/) {
    try {
      for (std::size_t i = next++; i < count; i = next++) {
        check_cancelled();
        body(i);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  const std::size_t workers = count < 2 ? 1 : std::min(count, thread_count());
  if (workers == 1) return drain(0);
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how oneTBB hands work over, so it gets plain threads to watch.
  std::vector<std::future<void>> tasks;
  for (std::size_t i = 0; i < workers; ++i) tasks.push_back(std::async(std::launch::async, drain, i));
  for (std::future<void>& task : tasks) task.get();
  return;
#endif
  // Isolation keeps a waiting thread from starting an outer item, so per-thread scratch stays intact. The
  // isolated context keeps an error in an outer loop from silently cutting this one short.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, workers, drain, tbb::simple_partitioner(), context);
  });
}

void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& body) {
  parallel_for((count + grain - 1) / grain, [&](std::size_t i) { body(i * grain, std::min(count, (i + 1) * grain)); });
}

}  // namespace facespace
