#include "facespace/subspace/stream_plan.hpp"

#include <format>
#include <limits>

#include "facespace/base/memory.hpp"
#include "facespace/linalg/krylov.hpp"

namespace facespace {
namespace {

constexpr double kDoubleBytes = sizeof(double);
/// A batch takes up to this share of the memory, and exists up to three times: as read, as converted, and
/// turned.
constexpr double kBatchShare = 1.0 / 24;
constexpr double kWorkingShare = 1 - 3 * kBatchShare;
constexpr double kLargestBatch = 32 << 20;

/// With the Gram or the scatter matrix, in batches.
double memory_to_stream_directly(const FitSize& size) {
  const auto side = static_cast<double>(std::min(size.samples, size.dimensions));
  // The sums are kept beside the centred matrix; a slab of columns is up to twice as wide as it is high.
  const double extra = size.samples >= size.dimensions ? kDoubleBytes : 2 * static_cast<double>(size.value_bytes);
  return memory_to_fit(size) + extra * side * side;
}

std::size_t least_krylov_room(const FitSize& size) {
  if (size.classes != 0) return krylov_solve_room(size.classes) + 3 * size.classes;
  // How many axes a share of the variance takes is not known beforehand.
  return krylov_eigenpairs_room(size.wanted.variance ? std::min<std::size_t>(size.axes(), 96) : size.axes());
}

/// The vectors, and a few square matrices of the inner products of half of them.
double memory_for_krylov(const FitSize& size, std::size_t room) {
  if (size.textbook) return std::numeric_limits<double>::infinity();
  return kDoubleBytes * static_cast<double>(room) *
         (static_cast<double>(size.dimensions) + 0.6 * static_cast<double>(room));
}

}  // namespace

std::size_t FitSize::axes() const {
  return std::min({wanted.components.value_or(samples), classes != 0 ? classes : samples, dimensions});
}

double memory_to_fit(const FitSize& size) {
  const auto side = static_cast<double>(std::min(size.samples, size.dimensions));
  const auto d = static_cast<double>(size.dimensions);
  const auto axes = static_cast<double>(size.axes());
  const double by_class = static_cast<double>(size.classes) * (4 * side + (size.samples < size.dimensions ? 0 : 2 * d));
  // The matrix and the solver's copy of it, the eigenvectors, and the axes in double and in float.
  return kDoubleBytes * ((size.textbook ? 4 : 2) * side * side + by_class + axes * side + 1.5 * axes * d);
}

double memory_to_stream(const FitSize& size) {
  return std::min(memory_to_stream_directly(size), memory_for_krylov(size, least_krylov_room(size))) / kWorkingShare;
}

StreamPlan plan_stream(const FitSize& size) {
  require_memory(memory_to_stream(size),
                 std::format("finding {} axes of {} samples of {} values", size.axes(), size.samples, size.dimensions),
                 "ask for fewer components, choose a smaller size, or allow more memory");
  const double left = memory_left();
  const double working = kWorkingShare * left;
  const double batch = std::min(kBatchShare * left, kLargestBatch);
  const double direct = memory_to_stream_directly(size);
  if (std::size_t room = least_krylov_room(size); direct > working && memory_for_krylov(size, room) < direct) {
    while (memory_for_krylov(size, room + 1) <= working) ++room;
    return {.route = StreamPlan::Route::krylov, .batch_bytes = batch, .krylov_room = room};
  }
  return {size.samples < size.dimensions ? StreamPlan::Route::gram : StreamPlan::Route::scatter, batch,
          std::max(0.0, working - direct)};
}

}  // namespace facespace
