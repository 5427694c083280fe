#include "unlock.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "facespace/base/progress.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

std::atomic<std::size_t> unlocked_calls = 0;

/// Lets go of the GIL for as long as it lives.
class Unlock {
 public:
  Unlock() : thread_(PyEval_SaveThread()) { ++unlocked_calls; }
  ~Unlock() {
    --unlocked_calls;
    lock();
  }
  Unlock(const Unlock&) = delete;
  Unlock& operator=(const Unlock&) = delete;

  /// Calls `function` with the GIL, and returns what it throws.
  std::exception_ptr locked(const std::function<void()>& function) {
    lock();
    std::exception_ptr thrown;
    try {
      function();
    } catch (const std::exception&) {
      thrown = std::current_exception();
    }
    thread_ = PyEval_SaveThread();
    return thrown;
  }

 private:
  void lock() {
    try {
      PyEval_RestoreThread(thread_);
    } catch (...) {
      // An interpreter that is closing unwinds daemon threads here, which would abort the process.
      for (;;) pause();
    }
  }

  PyThreadState* thread_;
};

void report(const Progress& progress) {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  // A listener may call the library, and the outer observer must not then ask for the GIL again.
  const Observer quiet([](const Progress& /*progress*/) { return true; });
  nb::module_::import_("facespace._progress")
      .attr("report")(std::string(progress.stage), progress.done, progress.total);
}

/// exit() would destroy the static objects of OpenCV, oneTBB and the library under a thread that is using them.
void leave_at_once_if_busy(int status, void* /*unused*/) {
  if (unlocked_calls == 0) return;
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

void run_unlocked(const std::function<void()>& work) {
  std::exception_ptr interruption;
  try {
    Unlock unlock;
    const Observer observer([&](const Progress& progress) {
      interruption = unlock.locked([&] { report(progress); });
      return !interruption;
    });
    work();
  } catch (const std::exception&) {
    if (!interruption) throw;
  }
  if (interruption) std::rethrow_exception(interruption);
}

void prepare_for_exit() {
  pthread_atfork(nullptr, nullptr, [] { unlocked_calls = 0; });
  // Exit handlers run last to first, so this one is added only when Python has finished.
  Py_AtExit([] { on_exit(leave_at_once_if_busy, nullptr); });
}

}  // namespace facespace::python
