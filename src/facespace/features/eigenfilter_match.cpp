#include "facespace/features/eigenfilter_match.hpp"

#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/features/eigenfilter_match.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/features/eigenfilter_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::eigenfilter::HWY_NAMESPACE {

using Sums = hn::Vec<Ints>;

constexpr std::size_t kWords = kAxes * sizeof(Value) / sizeof(std::int32_t);         // In a descriptor.
constexpr std::size_t kTogether = facespace::HWY_NAMESPACE::kManyRegisters ? 8 : 4;  // Candidates.

/// A lane for each move, row by row; the few left over are given a cost that keeps them from winning.
constexpr std::size_t kMoveLanes = 48;
constexpr std::size_t kVectorsAtOnce = 3;

/// Row 0 holds what each cell's products start from, and the others its descriptor's words. The cells have a
/// margin of kReach, in which the edges repeat.
Matrix<std::int32_t> cell_planes(ConstView<std::uint8_t> descriptors, Size cells, std::size_t stride) {
  Matrix<std::int32_t> planes(1 + kWords, stride * (cells.height + 2 * kReach) + kReach);
  const MatrixView<std::int32_t> inner = planes.view().middle_cols(kReach * stride, cells.height * stride);
  for (std::size_t y = 0; y < cells.height; ++y) {
    for (std::size_t x = 0; x < cells.width; ++x) {
      std::array<Value, kAxes> values;
      std::int32_t* HWY_RESTRICT cell = &inner(0, y * stride + kReach + x);
      *cell = write_weights({descriptors.row(y * cells.width + x).data(), kAxes}, values.data());
#pragma GCC unroll 32
      for (std::size_t word = 0; word < kWords; ++word) {
        std::memcpy(cell + (1 + word) * inner.stride(), &values[word * (kAxes / kWords)], sizeof *cell);
      }
    }
  }
  for (std::size_t plane = 0; plane <= kWords; ++plane) {
    for (std::size_t y = 0; y < cells.height; ++y) {
      std::int32_t* row = &inner(plane, y * stride + kReach);
      std::fill_n(row - kReach, kReach, row[0]);
      std::fill_n(row + cells.width, kReach, row[cells.width - 1]);
    }
    std::int32_t *top = &inner(plane, 0), *bottom = top + (cells.height - 1) * stride;
    for (std::size_t y = 1; y <= kReach; ++y) {
      std::copy_n(top, stride, top - y * stride);
      std::copy_n(bottom, stride, bottom + y * stride);
    }
  }
  return planes;
}

std::array<std::int32_t, kMoveLanes> move_costs() {
  std::array<std::int32_t, kMoveLanes> costs{};
  costs.fill(1 << 24);
  std::size_t lane = 0;
  for (int y = -kReach; y <= kReach; ++y) {
    for (int x = -reach_across(y); x <= reach_across(y); ++x) costs[lane++] = kMoveCost * (x * x + y * y);
  }
  return costs;
}

/// Each block gets a row of the table: for each plane, the cell that each move leads to.
Matrix<std::int32_t> table_kernel(ConstView<std::uint8_t> descriptors, Grid grid) {
  constexpr std::size_t kCopied = 2 * kReach + 2;  // More than a row of moves; the next row overwrites the rest.
  const std::size_t stride = grid.cells.width + 2 * kReach;
  const Matrix<std::int32_t> planes = cell_planes(descriptors, grid.cells, stride);
  const std::array costs = move_costs();
  const Size blocks = grid.blocks();
  auto table = Matrix<std::int32_t>::uninitialized(blocks.area(), (1 + kWords) * kMoveLanes);
  for (std::size_t block = 0; block < blocks.area(); ++block) {
    std::int32_t* HWY_RESTRICT row = table.row(block).data();
    const std::int32_t* top = &planes(0, 2 * (block / blocks.width * stride + block % blocks.width) + kReach);
    for (std::size_t plane = 0, step = planes.cols(); plane <= kWords; ++plane, top += step) {
      std::int32_t* lanes = row + plane * kMoveLanes;
#pragma GCC unroll 7
      for (int y = -kReach; y <= kReach; ++y) {
        std::memcpy(lanes, top + (y + kReach) * stride - reach_across(y), kCopied * sizeof *lanes);
        lanes += 2 * reach_across(y) + 1;
      }
    }
    for (std::size_t lane = 0; lane < kMoveLanes; ++lane) row[lane] -= costs[lane];
  }
  return table;
}

/// Copies a row of a candidate's blocks, each to every kTogether'th descriptor of `staged`, and asks memory for
/// that row of a `later` one.
void stage(Stored candidate, Stored later, std::size_t line, std::size_t width, Value* HWY_RESTRICT staged) {
  alignas(64) static constexpr std::array<std::array<std::uint8_t, kAxes>, 2> kNegated = [] {
    std::array<std::array<std::uint8_t, kAxes>, 2> masks{};
    std::fill_n(masks[1].begin() + kEvenAxes, kOddAxes, 0xFF);
    return masks;
  }();
  const std::uint8_t* HWY_RESTRICT negated = kNegated[candidate.mirrored ? 1 : 0].data();
  const Bytes bytes;
  __builtin_prefetch(later.blocks + line * width * kAxes, 0, 2);
  for (std::size_t x = 0; x < width; ++x, staged += kTogether * kAxes) {
    const std::uint8_t* block = candidate.blocks + (line * width + (candidate.mirrored ? width - 1 - x : x)) * kAxes;
    __builtin_prefetch(later.blocks + (line * width + x + 1) * kAxes - 1, 0, 2);
    for (std::size_t a = 0; a < kAxes; a += hn::Lanes(bytes)) {
      const auto mask = hn::Load(bytes, negated + a);
      hn::Store(widen((hn::LoadU(bytes, block + a) ^ mask) - mask), Values(), staged + a);
    }
  }
}

/// One block's product at each move, for kTogether candidates.
HWY_INLINE void multiply_block(const std::int32_t* HWY_RESTRICT row, const Value* HWY_RESTRICT staged,
                               std::int32_t* HWY_RESTRICT products) {
  const Ints tag;
  for (std::size_t lane = 0; lane < kMoveLanes; lane += kVectorsAtOnce * kLanes) {
    constexpr std::size_t kSums = kTogether * kVectorsAtOnce;
    Sums sums[kSums];
#pragma GCC unroll 24
    for (std::size_t k = 0; k < kSums; ++k) sums[k] = hn::Load(tag, row + lane + k % kVectorsAtOnce * kLanes);
#pragma GCC unroll 32
    for (std::size_t word = 0; word < kWords; ++word) {
      const std::int32_t* cells = row + (1 + word) * kMoveLanes + lane;
#pragma GCC unroll 24
      for (std::size_t k = 0; k < kSums; ++k) {
        std::int32_t packed = 0;
        std::memcpy(&packed, staged + k / kVectorsAtOnce * kAxes + word * (kAxes / kWords), sizeof packed);
        sums[k] = Step::apply(hn::Set(tag, packed), hn::Load(tag, cells + k % kVectorsAtOnce * kLanes), sums[k]);
      }
    }
#pragma GCC unroll 24
    for (std::size_t k = 0; k < kSums; ++k) {
      hn::Store(sums[k], tag, products + k / kVectorsAtOnce * kMoveLanes + lane + k % kVectorsAtOnce * kLanes);
    }
  }
}

/// The largest lane of each of `kCount` vectors, in the first kCount lanes.
template <std::size_t kCount>
HWY_INLINE Sums largest_lanes(const Sums* vectors) {
  const Ints tag;
  const auto halve = [&](Sums low, Sums high)
                         HWY_ATTR { return hn::Max(hn::ConcatEven(tag, high, low), hn::ConcatOdd(tag, high, low)); };
  Sums level[kCount];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kCount; ++i) level[i] = vectors[i];
#pragma GCC unroll 3
  for (std::size_t count = kCount / 2; count > 0; count /= 2) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) level[i] = halve(level[2 * i], level[2 * i + 1]);
  }
  for (std::size_t spread = kLanes / kCount; spread > 1; spread /= 2) level[0] = halve(level[0], level[0]);
  return level[0];
}

/// Adds to `totals` the best of each patch on a line of blocks. `lines` are the products above, on and below
/// it.
void add_patches(std::array<const std::int32_t*, 3> lines, std::size_t width, std::int32_t* totals) {
  constexpr std::size_t kCount = std::min(kTogether, kLanes), kStep = kTogether * kMoveLanes;
  const Ints tag;
  const auto column = [&](std::size_t at) HWY_ATTR {
    return hn::Load(tag, lines[0] + at) + hn::Load(tag, lines[1] + at) + hn::Load(tag, lines[2] + at);
  };
  constexpr std::size_t kParts = kMoveLanes / kLanes;
  Sums best[kMostCells / 2 + 1][kTogether];
  for (std::size_t c = 0; c < kTogether; ++c) {
    for (std::size_t part = 0; part < kParts; ++part) {
      const std::size_t at = c * kMoveLanes + part * kLanes;
      Sums before = column(at), own = before;
      for (std::size_t x = 0; x < width; ++x) {
        const Sums after = x + 1 < width ? column(at + (x + 1) * kStep) : own;
        best[x][c] = part == 0 ? before + own + after : hn::Max(best[x][c], before + own + after);
        before = own;
        own = after;
      }
    }
  }
  for (std::size_t c = 0; c < kTogether; c += kCount) {
    Sums sum = hn::Zero(tag);
    for (std::size_t x = 0; x < width; ++x) sum = sum + largest_lanes<kCount>(&best[x][c]);
    alignas(64) std::array<std::int32_t, kLanes> lanes;
    hn::Store(sum, tag, lanes.data());
    for (std::size_t i = 0; i < kCount; ++i) totals[c + i] += lanes[i];
  }
}

void score_kernel(ConstView<std::int32_t> table, Size blocks, std::span<const Stored> candidates, Lines lines,
                  float* scores) {
  const std::size_t width = blocks.width, step = lines == Lines::all || blocks.height < 3 ? 1 : 3;
  const std::size_t height = (blocks.height + step / 2) / step;
  const float share = static_cast<float>(height) / static_cast<float>(blocks.height);
  const auto candidate = [&](std::size_t i) { return candidates[std::min(i, candidates.size() - 1)]; };
  auto staged = Matrix<Value>::uninitialized(width, kTogether * kAxes);
  auto products = Matrix<std::int32_t>::uninitialized(3, width * kTogether * kMoveLanes);  // The last 3 lines.
  const auto line = [&](std::size_t y) { return products.row(std::min(y, height - 1) % 3).data(); };
  for (std::size_t first = 0; first < candidates.size(); first += kTogether) {
    const std::size_t count = std::min(kTogether, candidates.size() - first);
    std::array<std::int32_t, kTogether> totals{};
    for (std::size_t y = 0; y <= height; ++y) {
      if (y < height) {
        const std::size_t source = y * step + step / 2;
        for (std::size_t c = 0; c < kTogether; ++c) {
          stage(candidate(first + c), candidate(first + c + kTogether), source, width, &staged(0, c * kAxes));
        }
        for (std::size_t x = 0; x < width; ++x) {
          multiply_block(&table(source * width + x, 0), &staged(x, 0), line(y) + x * kTogether * kMoveLanes);
        }
      }
      if (y > 0) add_patches({line(y < 2 ? 0 : y - 2), line(y - 1), line(y)}, width, totals.data());
    }
    for (std::size_t c = 0; c < count; ++c) scores[first + c] = static_cast<float>(totals[c]) / (9 * share);
  }
}

}  // namespace facespace::eigenfilter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::eigenfilter {

HWY_EXPORT(table_kernel);
HWY_EXPORT(score_kernel);

ElasticQuery::ElasticQuery(ConstView<std::uint8_t> descriptors, Grid grid)
    : blocks_(grid.blocks()), table_(HWY_DYNAMIC_DISPATCH(table_kernel)(descriptors, grid)) {}

void ElasticQuery::score(std::span<const Stored> candidates, std::span<float> scores, Lines lines) const {
  HWY_DYNAMIC_DISPATCH(score_kernel)(table_, blocks_, candidates, lines, scores.data());
}

}  // namespace facespace::eigenfilter
#endif
