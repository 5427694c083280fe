#pragma once

#include <functional>
#include <optional>
#include <utility>

namespace facespace::python {

/// Calls `work` without the GIL. It reports progress, and stops with the exception of a signal's handler.
void run_unlocked(const std::function<void()>& work);

template <class Work>
auto unlocked(Work work) {
  std::optional<decltype(work())> result;
  run_unlocked([&] { result.emplace(work()); });
  return std::move(*result);
}

/// Lets the process end while a daemon thread is in run_unlocked(). To be called once.
void prepare_for_exit();

}  // namespace facespace::python
