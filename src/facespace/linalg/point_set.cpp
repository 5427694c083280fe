#include "facespace/linalg/point_set.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"
#include "facespace/linalg/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/linalg/point_set.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/linalg/multiply_add-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {
namespace {

constexpr std::size_t kPanel = 16;
using Tag = hn::ScalableTag<float>;
constexpr std::size_t kLanes = hn::MaxLanes(Tag());

/// Distances from up to kQueries queries to kVectors vectors of points, starting at point `first`.
template <bool kAbsolute, std::size_t kQueries, std::size_t kVectors>
HWY_NOINLINE void measure_tile(ConstView<float> panels, std::size_t first, ConstView<float> queries, bool root,
                               MatrixView<float> out) {
  const Tag tag;
  const float* points[kVectors];
  const float* rows[kQueries];
  hn::Vec<Tag> sums[kQueries][kVectors];
  for (std::size_t v = 0; v < kVectors; ++v) {
    const std::size_t point = first + v * kLanes < out.cols() ? first + v * kLanes : first;
    points[v] = &panels(point / kPanel, point % kPanel);
  }
#pragma GCC unroll 8
  for (std::size_t q = 0; q < kQueries; ++q) {
    rows[q] = queries.row(std::min(q, queries.rows() - 1)).data();
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) sums[q][v] = hn::Zero(tag);
  }
  for (std::size_t k = 0; k < queries.cols(); ++k) {
    hn::Vec<Tag> coordinates[kVectors];
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) coordinates[v] = hn::Load(tag, points[v] + k * kPanel);
#pragma GCC unroll 8
    for (std::size_t q = 0; q < kQueries; ++q) {
      const auto spread = hn::Set(tag, rows[q][k]);
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kVectors; ++v) {
        const auto gap = coordinates[v] - spread;
        sums[q][v] = kAbsolute ? sums[q][v] + hn::Abs(gap) : hn::MulAdd(gap, gap, sums[q][v]);
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t q = 0; q < kQueries; ++q) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::size_t point = first + v * kLanes;
      if (q >= queries.rows() || point >= out.cols()) continue;
      const auto distances = root ? hn::Sqrt(sums[q][v]) : sums[q][v];
      if (point + kLanes <= out.cols()) {
        hn::StoreU(distances, tag, &out(q, point));
      } else {
        HWY_ALIGN float last[kLanes];
        hn::Store(distances, tag, last);
        std::copy_n(last, out.cols() - point, &out(q, point));
      }
    }
  }
}

template <bool kAbsolute, std::size_t kQueries, std::size_t kVectors>
void measure_tiles(ConstView<float> panels, ConstView<float> queries, bool root, MatrixView<float> out) {
  for (std::size_t first = 0; first < out.cols(); first += kVectors * kLanes) {
    for (std::size_t q = 0; q < queries.rows(); q += kQueries) {
      const std::size_t count = std::min(kQueries, queries.rows() - q);
      measure_tile<kAbsolute, kQueries, kVectors>(panels, first, queries.middle_rows(q, count), root,
                                                  out.middle_rows(q, count));
    }
  }
}

template <bool kAbsolute>
void measure_with(ConstView<float> panels, ConstView<float> queries, bool root, MatrixView<float> out) {
  if (queries.rows() == 1) return measure_tiles<kAbsolute, 1, 4>(panels, queries, root, out);
  measure_tiles<kAbsolute, 4, kManyRegisters ? 4 : 2>(panels, queries, root, out);
}

HWY_INLINE float least_of(const float* values, std::size_t count) {
  const Tag tag;
  if (count < kLanes) {
    float least = values[0];
    for (std::size_t i = 1; i < count; ++i) least = std::min(least, values[i]);
    return least;
  }
  auto least = hn::LoadU(tag, values + count - kLanes);
  for (std::size_t i = 0; i + kLanes < count; i += kLanes) least = hn::Min(least, hn::LoadU(tag, values + i));
  return hn::GetLane(hn::MinOfLanes(tag, least));
}

}  // namespace

void measure_panels(ConstView<float> panels, ConstView<float> queries, Norm norm, MatrixView<float> out) {
  if (norm == Norm::l1) return measure_with<true>(panels, queries, false, out);
  measure_with<false>(panels, queries, norm == Norm::l2, out);
}

void measure_each_row(ConstView<float> points, ConstView<float> queries, bool root, MatrixView<float> out) {
  constexpr std::size_t kAtOnce = 4;
  const Tag tag;
  const std::size_t whole = points.cols() / kLanes * kLanes;
  for (std::size_t q = 0; q < queries.rows(); ++q) {
    const float* query = queries.row(q).data();
    for (std::size_t first = 0; first < points.rows(); first += kAtOnce) {
      const float* rows[kAtOnce];
      hn::Vec<Tag> sums[kAtOnce];
      for (std::size_t r = 0; r < kAtOnce; ++r) {
        rows[r] = points.row(std::min(first + r, points.rows() - 1)).data();
        sums[r] = hn::Zero(tag);
      }
      for (std::size_t k = 0; k < whole; k += kLanes) {
#pragma GCC unroll 4
        for (std::size_t r = 0; r < kAtOnce; ++r) {
          const auto gap = hn::LoadU(tag, rows[r] + k) - hn::LoadU(tag, query + k);
          sums[r] = hn::MulAdd(gap, gap, sums[r]);
        }
      }
      for (std::size_t r = 0; r < kAtOnce && first + r < points.rows(); ++r) {
        float sum = hn::GetLane(hn::SumOfLanes(tag, sums[r]));
        for (std::size_t k = whole; k < points.cols(); ++k) sum += (rows[r][k] - query[k]) * (rows[r][k] - query[k]);
        out(q, first + r) = root ? std::sqrt(sum) : sum;
      }
    }
  }
}

std::size_t find_least(std::span<const float> values) {
  const Tag tag;
  const float least = least_of(values.data(), values.size());
  std::size_t i = 0;
  while (i + kLanes < values.size() && hn::AllFalse(tag, hn::LoadU(tag, &values[i]) == hn::Set(tag, least)))
    i += kLanes;
  while (i + 1 < values.size() && values[i] != least) ++i;
  return i;
}

std::size_t find_first_below(std::span<const float> values, float limit) {
  const Tag tag;
  std::size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    const std::intptr_t lane = hn::FindFirstTrue(tag, hn::LoadU(tag, &values[i]) < hn::Set(tag, limit));
    if (lane >= 0) return i + lane;
  }
  while (i < values.size() && !(values[i] < limit)) ++i;
  return i;
}

void find_least_in_groups(const float* values, std::span<const std::size_t> starts, float* least) {
  for (std::size_t g = 0; g + 1 < starts.size(); ++g)
    least[g] = least_of(values + starts[g], starts[g + 1] - starts[g]);
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(measure_panels);
HWY_EXPORT(measure_each_row);
HWY_EXPORT(find_least);
HWY_EXPORT(find_first_below);
HWY_EXPORT(find_least_in_groups);
using HWY_NAMESPACE::kPanel;

PointSet::PointSet(ConstView<float> points)
    : size_(points.rows()),
      dimensions_(points.cols()),
      panels_(Matrix<float>::uninitialized((size_ + kPanel - 1) / kPanel, dimensions_ * kPanel)) {
  parallel_ranges(panels_.rows(), grain_for(panels_.cols()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t panel = begin; panel < end; ++panel) {
      const std::size_t count = std::min(kPanel, size_ - panel * kPanel);
      if (count < kPanel) std::ranges::fill(panels_.row(panel), 0);
      transpose<float>(points.middle_rows(panel * kPanel, count), {panels_.row(panel).data(), dimensions_, kPanel});
    }
  });
}

Matrix<float> PointSet::points() const {
  auto points = Matrix<float>::uninitialized(size_, dimensions_);
  for (std::size_t first = 0; first < size_; first += kPanel) {
    const std::size_t count = std::min(kPanel, size_ - first);
    transpose<float>({panels_.row(first / kPanel).data(), dimensions_, count, kPanel},
                     points.view().middle_rows(first, count));
  }
  return points;
}

void PointSet::measure(ConstView<float> queries, Norm norm, MatrixView<float> out) const {
  const auto kernel = HWY_DYNAMIC_DISPATCH(measure_panels);
  const std::size_t grain = 4 * grain_for(4 * panels_.cols());
  if (panels_.rows() <= grain) return kernel(panels_, queries, norm, out);
  parallel_ranges(panels_.rows(), grain, [&](std::size_t begin, std::size_t end) {
    kernel(panels_.view().middle_rows(begin, end - begin), queries, norm,
           out.middle_cols(begin * kPanel, std::min(size_, end * kPanel) - begin * kPanel));
  });
}

void measure_rows(ConstView<float> points, ConstView<float> queries, Norm norm, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(measure_each_row)(points, queries, norm == Norm::l2, out);
}

std::size_t position_of_least(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(find_least)(values); }

std::size_t position_of_first_below(std::span<const float> values, float limit) {
  return HWY_DYNAMIC_DISPATCH(find_first_below)(values, limit);
}

void least_in_groups(const float* values, std::span<const std::size_t> starts, float* least) {
  HWY_DYNAMIC_DISPATCH(find_least_in_groups)(values, starts, least);
}

}  // namespace facespace
#endif
