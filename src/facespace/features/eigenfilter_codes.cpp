#include "facespace/features/eigenfilter_codes.hpp"

#include <array>
#include <numbers>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/features/eigenfilter_codes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/features/eigenfilter_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::eigenfilter::HWY_NAMESPACE {

using Floats = hn::ScalableTag<float>;
using Codes = hn::ScalableTag<std::uint8_t>;
using Vector = hn::Vec<Floats>;

constexpr std::size_t kMargin = kFilterSide / 2;
constexpr std::size_t kHalf = kFilters / 2;
constexpr std::size_t kCodes = 1U << kHalf;
constexpr std::uint8_t kNoCode = kCodes;

/// Pictures are held with a margin, and with every fourth row together. A pass over one of these four phases
/// is then a single long loop, and the same index in each belongs to the same cell.
struct Phases {
  explicit Phases(Grid grid)
      : pixels(grid.pixels()),
        cell_stride(grid.cells.width + 1),
        cells(hwy::RoundUpTo(cell_stride * grid.cells.height, 2 * kLanes)),
        stride(cell_stride * kCellSide),
        length(cells * kCellSide) {}

  [[nodiscard]] std::size_t plane_size() const { return kCellSide * phase_size(); }
  /// Where a row starts, counting the margin's rows too.
  [[nodiscard]] std::size_t row(std::size_t y) const { return y % kCellSide * phase_size() + y / kCellSide * stride; }
  [[nodiscard]] std::size_t phase_size() const { return length + stride + kCellSide; }

  Size pixels;
  std::size_t cell_stride;
  std::size_t cells;   ///< With a spare one after each row, and more up to a whole number of vectors.
  std::size_t stride;  ///< From a row to the next of its phase.
  std::size_t length;  ///< Of a pass over a phase.
};

void repeat_edges(const Phases& phases, float* plane) {
  const auto [width, height] = phases.pixels;
  for (std::size_t y = kMargin; y < height + kMargin; ++y) {
    float* row = plane + phases.row(y);
    std::fill_n(row, kMargin, row[kMargin]);
    std::fill_n(row + kMargin + width, kMargin, row[kMargin + width - 1]);
  }
  for (std::size_t y = 0; y < kMargin; ++y) {
    std::copy_n(plane + phases.row(kMargin), phases.stride, plane + phases.row(y));
    std::copy_n(plane + phases.row(height + kMargin - 1), phases.stride, plane + phases.row(height + kMargin + y));
  }
}

/// How many phases share their loads: as many as the registers hold.
constexpr std::size_t kRows = kLanes == 16 ? 4 : 2;

/// Adds one pair of columns, already folded into `column`, to the responses of one half of the filters.
template <std::size_t kFirst>
HWY_INLINE void add_column(const Vector* column, const float* HWY_RESTRICT taps, Vector (*sums)[kHalf]) {
#pragma GCC unroll 3
  for (std::size_t y = 0; y <= kMargin; ++y) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kRows; ++row) {
      const Vector upper = column[row + y], lower = column[row + kFilterSide - 1 - y];
#pragma GCC unroll 4
      for (std::size_t f = 0; f < kHalf; ++f) {
        const bool odd = kOddVertically[kFirst + f];
        if (odd && y == kMargin) continue;
        const Vector folded = odd ? upper - lower : y == kMargin ? upper : upper + lower;
        const Vector tap = hn::Set(Floats(), taps[(kFirst + f) * kTaps + y * kFilterSide]);
        sums[row][f] = hn::MulAdd(folded, tap, sums[row][f]);
      }
    }
  }
}

/// Calls `use(phase, index, responses)` for each vector of pixels, with the responses to kHalf filters from
/// kFirst on. Their symmetries leave a quarter of the multiplications.
template <std::size_t kFirst, class Use>
HWY_INLINE void convolve(const Phases& phases, const float* plane, const float* HWY_RESTRICT filters, Use use) {
  constexpr bool kOdd = kFirst == kHalf;
  const Floats tag;
  for (std::size_t phase = 0; phase < kCellSide; phase += kRows) {
    std::array<const float*, kRows + 2 * kMargin> rows{};
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = plane + phases.row(phase + y);
    for (std::size_t i = 0, end = phases.length; i < end; i += kLanes) {
      Vector sums[kRows][kHalf];
#pragma GCC unroll 16
      for (std::size_t k = 0; k < kRows * kHalf; ++k) sums[k / kHalf][k % kHalf] = hn::Zero(tag);
#pragma GCC unroll 3
      for (std::size_t x = 0; x < kMargin + (kOdd ? 0 : 1); ++x) {
        Vector column[rows.size()];
#pragma GCC unroll 8
        for (std::size_t y = 0; y < rows.size(); ++y) {
          const Vector left = hn::LoadU(tag, rows[y] + i + x);
          const Vector right = hn::LoadU(tag, rows[y] + i + kFilterSide - 1 - x);
          column[y] = kOdd ? left - right : x == kMargin ? left : left + right;
        }
        add_column<kFirst>(column, filters + x, sums);
      }
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kRows; ++row) use(phase + row, i, sums[row]);
    }
  }
}

/// Fills a row of `maps` for each of kHalf filters.
template <std::size_t kFirst>
HWY_NOINLINE void respond(const Phases& phases, const float* plane, const float* filters, MatrixView<float> maps) {
  std::array<float*, kCellSide> starts{};
  for (std::size_t phase = 0; phase < kCellSide; ++phase) {
    starts[phase] = &maps(kFirst, phases.row(phase + kMargin) + kMargin);
  }
  convolve<kFirst>(phases, plane, filters,
                   [starts, step = maps.stride()](std::size_t phase, std::size_t i, const Vector* sums) HWY_ATTR {
#pragma GCC unroll 4
                     for (std::size_t f = 0; f < kHalf; ++f)
                       hn::StoreU(sums[f], Floats(), starts[phase] + f * step + i);
                   });
}

void first_stage(const Phases& phases, ConstView<float> picture, const float* filters, MatrixView<float> maps) {
  std::vector<float> plane(phases.plane_size());
  for (std::size_t y = 0; y < picture.rows(); ++y) {
    std::ranges::copy(picture.row(y), &plane[phases.row(y + kMargin) + kMargin]);
  }
  repeat_edges(phases, plane.data());
  respond<0>(phases, plane.data(), filters, maps);
  respond<kHalf>(phases, plane.data(), filters, maps);
  for (std::size_t f = 0; f < kFilters; ++f) repeat_edges(phases, maps.row(f).data());
}

/// Fills a row of `codes` for each phase, from the signs behind kHalf filters.
template <std::size_t kFirst>
HWY_NOINLINE void second_stage(const Phases& phases, const float* map, const float* filters,
                               MatrixView<std::uint8_t> codes) {
  convolve<kFirst>(phases, map, filters, [codes](std::size_t phase, std::size_t i, const Vector* sums) HWY_ATTR {
    const Ints ints;
    const auto flat = hn::Abs(sums[0]) + hn::Abs(sums[kHalf - 1]) < hn::Set(Floats(), kFlatResponse);
    auto code = hn::Zero(ints);
#pragma GCC unroll 4
    for (std::size_t f = 0; f < kHalf; ++f) {
      code = hn::OrAnd(code, hn::BroadcastSignBit(hn::BitCast(ints, sums[f])), hn::Set(ints, 1 << f));
    }
    code = hn::IfThenElse(hn::RebindMask(ints, flat), hn::Set(ints, kNoCode), code);
    const hn::Rebind<std::uint8_t, Ints> narrow;
    hn::StoreU(hn::U8FromU32(hn::BitCast(hn::RebindToUnsigned<Ints>(), code)), narrow, &codes(phase, i));
  });
}

/// Turns one kind of code into kCodes rows of `roots`.
class CodeCounter {
 public:
  CodeCounter(const Phases& phases, Grid grid)
      : cells_(phases.cells),
        stride_(phases.cell_stride),
        border_(hwy::RoundUpTo(stride_ + 1, kLanes)),
        is_cell_(1, cells_),
        counts_(kCodes, cells_ + 2 * border_) {
    for (std::size_t y = 0; y < grid.cells.height; ++y) {
      std::fill_n(&is_cell_(0, y * stride_), grid.cells.width, 1);
    }
  }

  void count(ConstView<std::uint8_t> codes, MatrixView<float> roots) {
    count_cells(codes);
    for (std::size_t code = 0; code < kCodes; ++code) pool(&counts_(code, border_), roots.row(code).data());
  }

 private:
  void count_cells(ConstView<std::uint8_t> codes) {
    const Codes bytes;
    const Ints ints;
    const MatrixView<std::int32_t> counts = counts_.view().middle_cols(border_, cells_);
    for (std::size_t i = 0; i < counts.cols(); i += kLanes) {
      hn::Vec<Codes> rows[kCellSide];
      for (std::size_t y = 0; y < kCellSide; ++y) rows[y] = hn::Load(bytes, &codes(y, i * kCellSide));
      // The product adds a lane's four bytes up in its highest.
      const auto adder = hn::Load(ints, &is_cell_(0, i)) * hn::Set(ints, 0x01010101);
      for (std::uint8_t code = 0; code < kCodes; ++code) {
        auto sum = hn::Zero(bytes);
        for (const auto& row : rows) sum = sum - hn::VecFromMask(bytes, row == hn::Set(bytes, code));
        hn::Store(hn::ShiftRight<24>(hn::BitCast(ints, sum) * adder), ints, &counts(code, i));
      }
    }
  }

  void pool(const std::int32_t* HWY_RESTRICT counts, float* HWY_RESTRICT roots) const {
    const Ints ints;
    const auto along = [&](const std::int32_t* middle) HWY_ATTR {
      const auto own = hn::LoadU(ints, middle);
      return hn::LoadU(ints, middle - 1) + hn::ShiftLeft<2>(own) + hn::LoadU(ints, middle + 1);
    };
    for (std::size_t i = 0, end = cells_, stride = stride_; i < end; i += kLanes) {
      const auto own = along(counts + i);
      const auto sum = along(counts + i - stride) + hn::ShiftLeft<2>(own) + along(counts + i + stride);
      hn::Store(hn::Sqrt(hn::ConvertTo(Floats(), sum)), Floats(), roots + i);
    }
  }

  std::size_t cells_;
  std::size_t stride_;
  std::size_t border_;
  Matrix<std::int32_t> is_cell_;
  Matrix<std::int32_t> counts_;  ///< Zero outside the cells.
};

/// A mirror turns each of these codes into its complement.
void fold(ConstView<float> roots, MatrixView<float> even, MatrixView<float> odd) {
  constexpr float kScale = std::numbers::sqrt2_v<float> / 2;
  const Floats tag;
  for (std::size_t code = 0; code < kCodes / 2; ++code) {
    for (std::size_t i = 0; i < roots.cols(); i += kLanes) {
      const Vector own = hn::Load(tag, &roots(code, i)), other = hn::Load(tag, &roots(kCodes - 1 - code, i));
      hn::Store((own + other) * hn::Set(tag, kScale), tag, &even(code, i));
      hn::Store((own - other) * hn::Set(tag, kScale), tag, &odd(code, i));
    }
  }
}

CellValues histogram_kernel(ConstView<float> picture, ConstView<float> filters, Grid grid) {
  const Phases phases(grid);
  Matrix<float> maps(kFilters, phases.plane_size());
  first_stage(phases, picture, filters.data(), maps);

  CellValues result{Matrix<float>::uninitialized(kBins, phases.cells), phases.cell_stride};
  auto codes = Matrix<std::uint8_t>::uninitialized(2 * kCellSide, phases.length);
  auto roots = Matrix<float>::uninitialized(kCodes, phases.cells);
  CodeCounter counter(phases, grid);
  for (std::size_t f = 0; f < kFilters; ++f) {
    const float* second = filters.row(kFilters).data();
    second_stage<0>(phases, maps.row(f).data(), second, codes);
    second_stage<kHalf>(phases, maps.row(f).data(), second, codes.view().middle_rows(kCellSide, kCellSide));
    const auto even = result.values.view().middle_rows(f * kEvenBins / kFilters, kEvenBins / kFilters);
    const auto odd = result.values.view().middle_rows(kEvenBins + f * kOddBins / kFilters, kOddBins / kFilters);
    // A mirror keeps the signs behind two even filters, and behind two odd ones.
    const std::size_t kept = f / kHalf;
    counter.count(codes.view().middle_rows(kept * kCellSide, kCellSide), even);
    counter.count(codes.view().middle_rows((1 - kept) * kCellSide, kCellSide), roots);
    fold(roots, even.middle_rows(kCodes, kCodes / 2), odd);
  }
  return result;
}

}  // namespace facespace::eigenfilter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::eigenfilter {

HWY_EXPORT(histogram_kernel);

CellValues code_histograms(ConstView<float> picture, ConstView<float> filters, Grid grid) {
  return HWY_DYNAMIC_DISPATCH(histogram_kernel)(picture, filters, grid);
}

}  // namespace facespace::eigenfilter
#endif
