#pragma once

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <optional>

namespace facespace {

/// A mutex that is free in a forked child, which lacks the thread that may have held it.
class ProcessMutex {
 public:
  void lock() {
    const pid_t self = getpid();
    while (holder_.exchange(self, std::memory_order_acquire) == self) holder_.wait(self, std::memory_order_relaxed);
  }
  void unlock() {
    holder_.store(0, std::memory_order_release);
    holder_.notify_all();
  }

 private:
  std::atomic<pid_t> holder_ = 0;
};

/// A value that is made when it is first wanted. Any number of threads may ask; the others wait for the first.
template <class T>
class Lazy {
 public:
  /// If `make` throws, the next call tries again.
  template <class Make>
  const T& get(const Make& make) const {
    if (!is_made_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_.emplace(make());
      is_made_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::atomic<bool> is_made_ = false;
  mutable ProcessMutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace facespace
