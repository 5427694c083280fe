#include "facespace/base/memory.hpp"

#include <re2/re2.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>
#include <fstream>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace {
namespace {

constexpr double kMebibyte = 1 << 20;
constexpr std::string_view kUnits = "KMGT";
thread_local const MemoryBudget* current_budget = nullptr;
thread_local int keep_in_memory_depth = 0;

/// How much of the scratch files may be resident, and the size from which a matrix goes there.
double window_of(double budget) { return std::clamp(budget / 32, 2 * kMebibyte, 256 * kMebibyte); }

double machine_memory() {
  static const double total = [] {
    const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    double container = 0;
    std::ifstream("/sys/fs/cgroup/memory.max") >> container;
    rlimit process{RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &process);
    return std::min({physical, container > 0 ? container : physical, static_cast<double>(process.rlim_cur)});
  }();
  return total;
}

std::filesystem::path usual_scratch_folder() {
  // /tmp is often held in memory.
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

}  // namespace

void parse_text(std::string_view text, Bytes& bytes) {
  static const RE2 form(R"((?i) *(\d{1,15}(?:\.\d+)?) *(?:([KMGT])i?)?B? *)");
  std::string unit;
  if (!RE2::FullMatch(text, form, &bytes.count, &unit) || bytes.count == 0) {
    throw OptionError(std::format("'{}' is not an amount of memory, such as 512M or 1.5G", text));
  }
  if (!unit.empty()) bytes.count *= std::pow(1024, kUnits.find(static_cast<char>(std::toupper(unit[0]))) + 1);
}

std::string to_text(Bytes bytes) {
  std::size_t unit = 0;
  double amount = bytes.count / 1024;
  for (; amount > 999 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  const double steps = amount < 10 ? 100 : amount < 100 ? 10 : 1;
  return std::format("{}{}", std::ceil(amount * steps) / steps, kUnits[unit]);
}

std::vector<Option> options_of(MemoryOptions& options) {
  return {{"memory", "SIZE", options.memory, "Stream from disk and keep within this much memory, such as 1G"},
          {"scratch", "DIR", options.scratch, "Where --memory keeps its temporary files"}};
}

MemoryBudget::MemoryBudget(const MemoryOptions& options)
    : total_(std::min(options.memory.value_or(Bytes{}).count, machine_memory())),
      allocated_before_(resident_memory().allocated),
      folder_(options.scratch ? std::filesystem::path(*options.scratch) : usual_scratch_folder()),
      outer_(current_budget) {
  if (total_ == 0) return;
  current_budget = this;
  open_scratch_window(window_of(total_));
}

MemoryBudget::~MemoryBudget() {
  if (total_ == 0) return;
  current_budget = outer_;
  close_scratch_window(window_of(total_));
}

const MemoryBudget* MemoryBudget::current() { return current_budget; }

double MemoryBudget::reserve() const {
  // The program's code, each thread's buffers and pages in use, the window, and a few matrices below its
  // size.
  return (20 + 6 * static_cast<double>(thread_count())) * kMebibyte + 4 * window_of(total_);
}

double MemoryBudget::left() const {
  return total_ - reserve() - std::max(0.0, resident_memory().allocated - allocated_before_);
}

KeepInMemory::KeepInMemory() { ++keep_in_memory_depth; }
KeepInMemory::~KeepInMemory() { --keep_in_memory_depth; }

double memory_left() {
  return current_budget != nullptr ? current_budget->left() : machine_memory() - resident_memory().allocated;
}

void require_memory(double bytes, std::string_view job, std::string_view cure) {
  if (current_budget == nullptr && bytes < 16 * kMebibyte) return;  // Not worth asking the system.
  const double missing = bytes - memory_left();
  if (missing <= 0) return;
  const bool budgeted = current_budget != nullptr;
  const double total = budgeted ? current_budget->total() : machine_memory();
  // An eighth of a larger budget goes to its reserve, and more of the input then stays in memory.
  const double needed = budgeted ? 1.1 * (total + 1.15 * missing) : total + missing;
  throw DataError(std::format("{} needs about {} of memory, but {} {}; {}", job, to_text(Bytes{needed}),
                              budgeted ? "the budget is" : "this machine has", to_text(Bytes{total}), cure));
}

const std::filesystem::path* detail::scratch_folder_for(std::size_t bytes) {
  const bool spills = current_budget != nullptr && keep_in_memory_depth == 0 &&
                      static_cast<double>(bytes) >= window_of(current_budget->total());
  return spills ? &current_budget->folder() : nullptr;
}

}  // namespace facespace
