#include "facespace/linalg/product.hpp"

#include <numeric>
#include <vector>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/scratch.hpp"
#include "facespace/linalg/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/linalg/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/linalg/multiply_add-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {
namespace {

// A tile of kTileRows x kTileVectors sums lives in registers while it runs along kDepthBytes of the inner
// dimension. A task keeps up to kGroupBytes of `b` in the second-level cache and sweeps the rows of `a` past
// it.
constexpr std::size_t kTileRows = 6;
constexpr std::size_t kTileVectors = kManyRegisters ? 4 : 2;
constexpr std::size_t kDepthBytes = 2048;
constexpr std::size_t kGroupBytes = (kManyRegisters ? 512 : 256) << 10;
constexpr std::size_t kBlockRows = 8 * kTileRows;
constexpr std::size_t kScratchRows = 64;
constexpr std::size_t kRowsAhead = 16;
constexpr std::size_t kShortBytes = 512;

constexpr std::size_t ceil_div(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// The thread's own, which products of all types share.
void* working_memory() {
  thread_local auto memory =
      Matrix<std::byte>::uninitialized(kGroupBytes / kDepthBytes + 2 * kScratchRows, kDepthBytes);
  return memory.data();
}

template <class T, class Value>
void convert_row(const T* HWY_RESTRICT in, const double* HWY_RESTRICT centre, Value flip, std::size_t count,
                 Value* HWY_RESTRICT out) {
  if constexpr (std::is_integral_v<Value>) {
    for (std::size_t j = 0; j < count; ++j) out[j] = static_cast<Value>(in[j]) ^ flip;
  } else if (centre != nullptr) {
    for (std::size_t j = 0; j < count; ++j) out[j] = static_cast<Value>(in[j] - centre[j]);
  } else {
    for (std::size_t j = 0; j < count; ++j) out[j] = static_cast<Value>(in[j]);
  }
}

template <class Step, class Out>
class Multiplier {
  using Value = typename Step::Value;
  using Lane = typename Step::Lane;
  using Tag = hn::ScalableTag<Lane>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  static constexpr std::size_t kPanel = kTileVectors * kLanes;
  static constexpr std::size_t kDepth = kDepthBytes / sizeof(Lane);
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the two are one type for reals.
  static constexpr std::size_t kValuesPerLane = sizeof(Lane) / sizeof(Value);
  static constexpr bool kInteger = std::is_integral_v<Value>;

 public:
  /// Integer steps take only 8-bit factors that run along the inner dimension. `flip` is XORed into those of
  /// `b`.
  Multiplier(const Factor& a, const Factor& b, MatrixView<Out> out, Update update, Part part, Value flip = 0)
      : a_(a), b_(transposed(b)), out_(out), update_(update), lower_(part == Part::lower), flip_(flip) {}

  void run() const {
    const std::size_t m = out_.rows();
    const std::size_t n = out_.cols();
    if (m == 0 || n == 0) return;
    const std::size_t work = m * n * a_.cols() / kValuesPerLane / kLanes;
    const std::size_t tasks = std::clamp<std::size_t>(work >> 15, 1, (lower_ ? 4 : 2) * thread_count());
    const std::size_t panels = ceil_div(n, kPanel);
    std::size_t groups = ceil_div(panels, kGroupBytes / kDepthBytes / kPanel);
    if (n >= m) groups = std::max(groups, std::min(panels, tasks));
    const std::size_t cols = ceil_div(panels, groups) * kPanel;
    groups = ceil_div(n, cols);
    const std::size_t rows = std::min(ceil_div(m, ceil_div(tasks, groups) * kTileRows), std::size_t{512}) * kTileRows;
    const std::size_t bands = ceil_div(m, rows);
    parallel_for(groups * bands, [&](std::size_t task) {
      const std::size_t col = task / bands * cols;
      const std::size_t row = task % bands * rows;
      run_task(lower_ ? std::max(row, col) : row, std::min(m, row + rows), col, std::min(n, col + cols));
    });
  }

 private:
  /// Converts stored values into `target`, whose rows are filled up with zeros to a whole lane.
  static void convert(const Factor& factor, std::size_t row, std::size_t col, std::size_t count, Value flip,
                      MatrixView<Lane> target) {
    const auto from = [&]<class T>(ConstView<T> source) HWY_ATTR {
      const double* centre = factor.centre.empty() ? nullptr : &factor.centre[col];
      for (std::size_t i = 0; i < target.rows(); ++i) {
        // The processor does not foresee short pieces of long rows.
        if (i + kRowsAhead < target.rows() && count * sizeof(T) <= kShortBytes) {
          const auto* ahead = reinterpret_cast<const char*>(&source(row + i + kRowsAhead, col));
          for (std::size_t byte = 0; byte < count * sizeof(T) + 63; byte += 64) __builtin_prefetch(ahead + byte);
        }
        auto* values = reinterpret_cast<Value*>(target.row(i).data());
        convert_row(&source(row + i, col), centre, flip, count, values);
        std::fill(values + count, values + target.cols() * kValuesPerLane, Value{});
      }
    };
    if constexpr (kInteger) {
      from(*factor.values.as<std::uint8_t>());
    } else {
      factor.values.visit(from);
    }
  }

  /// A stored block as lanes: in place if it needs no conversion, else in `scratch`.
  static ConstView<Lane> lanes_of(const Factor& factor, std::size_t row, std::size_t rows, std::size_t col,
                                  std::size_t count, Value flip, Lane* scratch) {
    if constexpr (!kInteger) {
      const ConstView<Lane>* plain = factor.values.as<Lane>();
      if (plain != nullptr && factor.centre.empty()) return plain->middle_rows(row, rows).middle_cols(col, count);
    }
    const std::size_t lanes = ceil_div(count, kValuesPerLane);
    const MatrixView<Lane> target(scratch, rows, lanes, ceil_div(lanes, kLanes) * kLanes);
    convert(factor, row, col, count, flip, target);
    return target;
  }

  void run_task(std::size_t first_row, std::size_t last_row, std::size_t first_col, std::size_t last_col) const {
    if (first_row >= last_row) return;
    auto* scratch = static_cast<Lane*>(working_memory());
    Lane* turned = scratch + kScratchRows * kDepth;
    Lane* packed = turned + kScratchRows * kDepth;

    for (std::size_t inner = 0; inner == 0 || inner < a_.cols(); inner += kDepth * kValuesPerLane) {
      const std::size_t count = std::min(kDepth * kValuesPerLane, a_.cols() - inner);
      const std::size_t depth = ceil_div(count, kValuesPerLane);
      const Update update = inner > 0 && update_ == Update::assign ? Update::add : update_;
      for (std::size_t col = first_col; col < last_col; col += kPanel) {
        const std::size_t width = std::min(kPanel, last_col - col);
        const MatrixView<Lane> panel(packed + (col - first_col) * depth, depth, ceil_div(width, kLanes) * kLanes);
        if (b_.is_transposed) {
          convert(b_, inner, col, width, flip_, panel);
        } else {
          if (width < panel.cols()) std::fill_n(panel.data(), depth * panel.cols(), Lane{});
          transpose<Lane>(lanes_of(b_, col, width, inner, count, flip_, scratch), panel);
        }
      }
      for (std::size_t row = first_row; row < last_row; row += kBlockRows) {
        const std::size_t rows = std::min(kBlockRows, last_row - row);
        ConstView<Lane> block(turned, rows, depth);
        if (a_.is_transposed) {
          transpose<Lane>(lanes_of(a_, inner, count, row, rows, 0, scratch), {turned, rows, depth});
        } else {
          block = lanes_of(a_, row, rows, inner, count, 0, scratch);
        }
        for (std::size_t i = 0; i < rows; i += kTileRows) {
          const std::size_t height = std::min(kTileRows, rows - i);
          const std::size_t end = lower_ ? std::min(last_col, row + i + height) : last_col;
          for (std::size_t col = first_col; col < end; col += kPanel) {
            const std::size_t width = std::min(kPanel, last_col - col);
            tile<kTileVectors>(block.middle_rows(i, height), packed + (col - first_col) * depth,
                               out_.middle_rows(row + i, height).middle_cols(col, width), update);
          }
        }
        trim_scratch();
      }
      check_cancelled();
    }
  }

  template <std::size_t kVectors>
  static HWY_NOINLINE void tile(ConstView<Lane> a, const Lane* HWY_RESTRICT panel, MatrixView<Out> out, Update update) {
    if constexpr (kVectors > 1) {
      if (out.cols() <= (kVectors - 1) * kLanes) return tile<kVectors - 1>(a, panel, out, update);
    }
    const Tag tag;
    const Lane* rows[kTileRows];
    hn::Vec<Tag> sums[kTileRows][kVectors];
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kTileRows; ++r) {
      const std::size_t row = std::min(r, a.rows() - 1);
      rows[r] = a.row(row).data();
      for (std::size_t j = 0; j < out.cols(); j += 64 / sizeof(Out)) __builtin_prefetch(&out(row, j), 1, 2);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(tag);
    }
    for (std::size_t k = 0; k < a.cols(); ++k, panel += kVectors * kLanes) {
      hn::Vec<Tag> b[kVectors];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) b[v] = hn::Load(tag, panel + v * kLanes);
#pragma GCC unroll 8
      for (std::size_t r = 0; r < kTileRows; ++r) {
        Lane lane;
        hwy::CopyBytes<sizeof(Lane)>(rows[r] + k, &lane);
        const auto spread = hn::Set(tag, lane);
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) sums[r][v] = Step::apply(spread, b[v], sums[r][v]);
      }
    }
    HWY_ALIGN Lane result[kTileRows][kVectors * kLanes];
#pragma GCC unroll 8
    for (std::size_t r = 0; r < kTileRows; ++r) {
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) hn::Store(sums[r][v], tag, &result[r][v * kLanes]);
    }
    for (std::size_t r = 0; r < out.rows(); ++r) store(result[r], out.row(r).data(), out.cols(), update);
  }

  static HWY_NOINLINE void store(const Lane* HWY_RESTRICT sums, Out* HWY_RESTRICT out, std::size_t count,
                                 Update update) {
    if (update == Update::assign) {
      for (std::size_t j = 0; j < count; ++j) out[j] = sums[j];
    } else {
      const Out sign = update == Update::add ? 1 : -1;
      for (std::size_t j = 0; j < count; ++j) out[j] += sign * sums[j];
    }
  }

  Factor a_;
  Factor b_;  ///< Turned to n x k, like `a_`.
  MatrixView<Out> out_;
  Update update_;
  bool lower_;
  Value flip_;
};

}  // namespace

void multiply_float(const Factor& a, const Factor& b, MatrixView<float> out, Update update, Part part) {
  Multiplier<RealStep<float>, float>(a, b, out, update, part).run();
}

void multiply_double(const Factor& a, const Factor& b, MatrixView<double> out, Update update, Part part) {
  Multiplier<RealStep<double>, double>(a, b, out, update, part).run();
}

/// No int32 sum runs past kDepthBytes products before it moves to a double, so none can overflow.
void byte_products(ConstView<std::uint8_t> x, ConstView<std::uint8_t> y, MatrixView<double> out, Update update,
                   Part part) {
#if HWY_TARGET == HWY_AVX3_DL
  // The signed side holds y - 128, which leaves each row short by 128 times its sum.
  Multiplier<ByteStep, double>(x, transposed(y), out, update, part, 0x80).run();
  parallel_ranges(x.rows(), grain_for(x.cols() / 8 + y.rows()), [&](std::size_t begin, std::size_t end) HWY_ATTR {
    const hn::ScalableTag<std::uint8_t> bytes;
    const hn::ScalableTag<std::uint64_t> totals;
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint8_t* row = x.row(i).data();
      auto sums = hn::Zero(totals);
      std::size_t j = 0;
      for (; j + hn::Lanes(bytes) <= x.cols(); j += hn::Lanes(bytes)) sums += hn::SumsOf8(hn::LoadU(bytes, row + j));
      const double shortfall =
          128.0 * std::accumulate(row + j, row + x.cols(), hn::GetLane(hn::SumOfLanes(totals, sums)));
      for (double& value : out.row(i).first(part == Part::lower ? i + 1 : y.rows())) value += shortfall;
    }
  });
#else
  Multiplier<Int16Step, double>(x, transposed(y), out, update, part).run();
#endif
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(multiply_float);
HWY_EXPORT(multiply_double);
HWY_EXPORT(byte_products);

template <>
void multiply(const Factor& a, const Factor& b, MatrixView<float> out, Update update, Part part) {
  HWY_DYNAMIC_DISPATCH(multiply_float)(a, b, out, update, part);
}

template <>
void multiply(const Factor& a, const Factor& b, MatrixView<double> out, Update update, Part part) {
  HWY_DYNAMIC_DISPATCH(multiply_double)(a, b, out, update, part);
}

Matrix<double> exact_products(ConstView<std::uint8_t> x, ConstView<std::uint8_t> y) {
  auto out = Matrix<double>::uninitialized(x.rows(), y.rows());
  HWY_DYNAMIC_DISPATCH(byte_products)(x, y, out, Update::assign, Part::whole);
  return out;
}

void exact_gram(ConstView<std::uint8_t> x, bool of_columns, MatrixView<double> out, Update update) {
  if (!of_columns) return HWY_DYNAMIC_DISPATCH(byte_products)(x, x, out, update, Part::lower);
  constexpr std::size_t kBatchRows = 8192;
  // An odd number of cache lines a row keeps the rows out of each other's cache sets.
  auto turned = Matrix<std::uint8_t>::uninitialized(x.cols(), (std::min(kBatchRows, x.rows()) + 63) / 128 * 128 + 64);
  Stage stage("Summing", x.rows());
  for (std::size_t row = 0; row < x.rows(); row += kBatchRows) {
    const std::size_t rows = std::min(kBatchRows, x.rows() - row);
    const MatrixView<std::uint8_t> batch = turned.view().middle_cols(0, rows);
    parallel_ranges(rows, 512, [&](std::size_t begin, std::size_t end) {
      transpose(x.middle_rows(row + begin, end - begin), batch.middle_cols(begin, end - begin));
    });
    HWY_DYNAMIC_DISPATCH(byte_products)(batch, batch, out, row == 0 ? update : Update::add, Part::lower);
    stage.advance(rows);
  }
}

}  // namespace facespace
#endif
