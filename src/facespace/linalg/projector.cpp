#include "facespace/linalg/projector.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"
#include "facespace/linalg/vector_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/linalg/projector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/linalg/multiply_add-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {
namespace {

/// An int32 lane holds 256 products of 32767 x 255, two a step.
constexpr std::size_t kStepsPerFlush = 128;

template <class Vector>
HWY_INLINE double total(Vector sums) {
  const hn::DFromV<Vector> tag;
  if constexpr (std::is_integral_v<hn::TFromV<Vector>>) {
    const hn::Repartition<double, decltype(tag)> wide;
    const hn::Half<decltype(tag)> half;
    return hn::GetLane(hn::SumOfLanes(
        wide, hn::PromoteTo(wide, hn::LowerHalf(half, sums)) + hn::PromoteTo(wide, hn::UpperHalf(half, sums))));
  } else {
    return hn::GetLane(hn::SumOfLanes(tag, sums));
  }
}

/// out(i, j) += a.row(i) · b.row(j), for up to kA x kB rows. A last part of a vector is read as a whole one that ends
/// there, so that many values must lie before it.
template <class Step, std::size_t kA, std::size_t kB>
HWY_NOINLINE void dot_tile(ConstView<typename Step::Value> a, ConstView<typename Step::Value> b,
                           MatrixView<double> out) {
  const hn::ScalableTag<typename Step::Value> values;
  const hn::ScalableTag<typename Step::Lane> lanes;
  const typename Step::Value* a_rows[kA];
  const typename Step::Value* b_rows[kB];
  typename Step::Vector sums[kA][kB];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kA; ++i) {
    a_rows[i] = a.row(std::min(i, a.rows() - 1)).data();
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kB; ++j) sums[i][j] = hn::Zero(lanes);
  }
  for (std::size_t j = 0; j < kB; ++j) b_rows[j] = b.row(std::min(j, b.rows() - 1)).data();
  const auto step = [&](std::ptrdiff_t k, auto mask) HWY_ATTR __attribute__((always_inline)) {
    typename Step::Vector left[kA];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kA; ++i) left[i] = hn::BitCast(lanes, mask(hn::LoadU(values, a_rows[i] + k)));
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kB; ++j) {
      const auto right = hn::BitCast(lanes, hn::LoadU(values, b_rows[j] + k));
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kA; ++i) sums[i][j] = Step::apply(left[i], right, sums[i][j]);
    }
  };
  const auto width = static_cast<std::ptrdiff_t>(hn::Lanes(values));
  const auto length = static_cast<std::ptrdiff_t>(a.cols());
  for (std::ptrdiff_t k = 0; k + width <= length; k += width) step(k, [](auto all) HWY_ATTR { return all; });
  if (const std::ptrdiff_t rest = length % width; rest != 0) {
    step(length - width,
         [&](auto some) HWY_ATTR { return hn::IfThenZeroElse(hn::FirstN(values, width - rest), some); });
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kA; ++i) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < kB; ++j) {
      if (i < a.rows() && j < b.rows()) out(i, j) += total(sums[i][j]);
    }
  }
}

template <class Step, std::size_t kA, std::size_t kB>
void dot_tiles(ConstView<typename Step::Value> a, ConstView<typename Step::Value> b, MatrixView<double> out) {
  constexpr std::size_t kLanes = hn::MaxLanes(hn::ScalableTag<typename Step::Value>());
  const std::size_t whole = a.cols() < kLanes ? 0 : a.cols();
  for (std::size_t j = 0; j < b.rows(); j += kB) {
    const auto b_tile = b.middle_rows(j, std::min(kB, b.rows() - j));
    for (std::size_t k = 0; k < whole; k += kStepsPerFlush * kLanes) {
      const std::size_t count = std::min(kStepsPerFlush * kLanes, whole - k);
      for (std::size_t i = 0; i < a.rows(); i += kA) {
        dot_tile<Step, kA, kB>(a.middle_rows(i, std::min(kA, a.rows() - i)).middle_cols(k, count),
                               b_tile.middle_cols(k, count), out.middle_rows(i, 1).middle_cols(j, 1));
      }
    }
  }
  for (std::size_t k = whole; k < a.cols(); ++k) {
    for (std::size_t i = 0; i < a.rows(); ++i) {
      for (std::size_t j = 0; j < b.rows(); ++j) out(i, j) += static_cast<double>(a(i, k)) * b(j, k);
    }
  }
}

template <class Step>
void add_dots(ConstView<typename Step::Value> a, ConstView<typename Step::Value> b, MatrixView<double> out) {
  if (a.rows() == 1) return dot_tiles<Step, 1, 4>(a, b, out);
  dot_tiles<Step, kManyRegisters ? 4 : 3, kManyRegisters ? 6 : 3>(a, b, out);
}

template <class T>
void centre_row(const T* HWY_RESTRICT in, const double* HWY_RESTRICT mean, std::span<float> out) {
  for (std::size_t j = 0; j < out.size(); ++j) out[j] = static_cast<float>(in[j] - mean[j]);
}

}  // namespace

void add_integer_dots(ConstView<std::int16_t> a, ConstView<std::int16_t> b, MatrixView<double> out) {
  add_dots<Int16Step>(a, b, out);
}

double squared_length_of(std::span<const float> values) {
  double sum = 0;
  dot_tiles<RealStep<float>, 1, 1>(as_row(values), as_row(values), {&sum, 1, 1});
  return sum;
}

void add_real_dots(ConstView<float> a, ConstView<float> b, MatrixView<double> out) {
  add_dots<RealStep<float>>(a, b, out);
}

/// Fills `out`, whose rows are padded with zeros to whole vectors, and the squared length of each row.
void centre_bytes(ConstView<std::uint8_t> samples, const std::int16_t* HWY_RESTRICT levels,
                  MatrixView<std::int16_t> out, double* squares) {
  const hn::ScalableTag<std::int16_t> words;
  const hn::ScalableTag<std::int32_t> lanes;
  const std::size_t count = samples.cols();
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    const std::uint8_t* HWY_RESTRICT in = samples.row(i).data();
    std::int16_t* HWY_RESTRICT row = out.row(i).data();
    for (std::size_t j = 0; j < count; ++j) row[j] = static_cast<std::int16_t>(in[j] - levels[j]);
    std::fill(row + count, row + out.cols(), 0);
    if (squares == nullptr) continue;
    squares[i] = 0;
    for (std::size_t j = 0; j < out.cols();) {
      auto sums = hn::Zero(lanes);
      for (const std::size_t end = std::min(out.cols(), j + 65536); j < end; j += hn::Lanes(words)) {
        const auto values = hn::BitCast(lanes, hn::Load(words, row + j));
        sums += Int16Step::apply(values, values, hn::Zero(lanes));
      }
      squares[i] += total(sums);
    }
  }
}

void centre_reals(SamplesView samples, const double* mean, MatrixView<float> out) {
  samples.visit([&](auto rows) HWY_ATTR {
    for (std::size_t i = 0; i < rows.rows(); ++i) centre_row(rows.row(i).data(), mean, out.row(i));
  });
}

/// Rounds `values` x `factor` into `rounded`, and keeps the same as doubles.
void round_row(std::span<const float> values, double factor, std::int16_t* HWY_RESTRICT rounded,
               double* HWY_RESTRICT as_doubles) {
  for (std::size_t j = 0; j < values.size(); ++j) {
    const int nearest = static_cast<int>(values[j] * factor + 32768.5) - 32768;
    rounded[j] = static_cast<std::int16_t>(nearest);
    as_doubles[j] = nearest;
  }
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(add_integer_dots);
HWY_EXPORT(add_real_dots);
HWY_EXPORT(squared_length_of);
HWY_EXPORT(centre_bytes);
HWY_EXPORT(centre_reals);
HWY_EXPORT(round_row);

namespace {

/// All dot products of `a`'s rows with `b`'s. A lone query is limited by reading `b`, so threads share its
/// rows.
template <class T, class Kernel>
Matrix<double> dots(ConstView<T> a, ConstView<T> b, Kernel kernel) {
  constexpr std::size_t kBytesWorthSharing = 1U << 20;
  Matrix<double> out(a.rows(), b.rows());
  if (a.rows() > 1 || b.rows() * b.cols() * sizeof(T) < kBytesWorthSharing) {
    kernel(a, b, out);
  } else {
    parallel_ranges(b.rows(), (b.rows() / thread_count() / 4 + 1) * 4, [&](std::size_t begin, std::size_t end) {
      kernel(a, b.middle_rows(begin, end - begin), out.view().middle_cols(begin, end - begin));
    });
  }
  return out;
}

}  // namespace

Projector::Projector(std::span<const double> mean, ConstView<float> basis, bool for_bytes)
    : mean_(mean), basis_(basis) {
  if (!for_bytes || !std::ranges::all_of(mean, [](double value) { return value >= 0 && value <= 255; })) return;
  const std::size_t padded = (mean.size() + 31) / 32 * 32;
  levels_ = Matrix<std::int16_t>(1, padded);
  std::vector<double> rest(mean.size());
  for (std::size_t j = 0; j < mean.size(); ++j) {
    levels_(0, j) = static_cast<std::int16_t>(std::lrint(mean[j]));
    rest[j] = mean[j] - levels_(0, j);
  }
  const std::vector<float> rest_row(rest.begin(), rest.end());
  axes_ = Matrix<std::int16_t>::uninitialized(basis.rows() + 1, padded);
  units_.resize(axes_.rows());
  offsets_.resize(axes_.rows());
  parallel_ranges(axes_.rows(), grain_for(padded), [&](std::size_t begin, std::size_t end) {
    std::vector<double> rounded(mean.size());
    for (std::size_t k = begin; k < end; ++k) {
      const std::span<const float> row = k < basis.rows() ? basis.row(k) : rest_row;
      units_[k] = std::max(std::abs(peak(row)), 1e-100) / 32767;
      HWY_DYNAMIC_DISPATCH(round_row)(row, 1 / units_[k], axes_.row(k).data(), rounded.data());
      std::ranges::fill(axes_.row(k).subspan(mean.size()), 0);
      offsets_[k] = units_[k] * dot(rounded, rest);
    }
  });
}

void Projector::project(SamplesView samples, MatrixView<float> coefficients, std::span<double> squared_offsets) const {
  // A batch is small enough to stay in the second-level cache while the axes stream past it.
  const std::size_t batch = std::clamp<std::size_t>((256U << 10) / samples.cols() / 12 * 12, 12, 96);
  const auto run = [&](std::size_t begin, std::size_t end) {
    const SamplesView rows = samples.middle_rows(begin, end - begin);
    const MatrixView<float> out = coefficients.middle_rows(begin, end - begin);
    const std::span<double> squares =
        squared_offsets.empty() ? squared_offsets : squared_offsets.subspan(begin, end - begin);
    const auto* bytes = rows.as<std::uint8_t>();
    bytes != nullptr&& axes_.rows() > 0 ? project_bytes(*bytes, out, squares) : project_reals(rows, out, squares);
  };
  samples.rows() <= batch ? run(0, samples.rows()) : parallel_ranges(samples.rows(), batch, run);
}

void Projector::project_bytes(ConstView<std::uint8_t> samples, MatrixView<float> coefficients,
                              std::span<double> squared_offsets) const {
  const std::size_t last = basis_.rows();
  auto centred = Matrix<std::int16_t>::uninitialized(samples.rows(), axes_.cols());
  HWY_DYNAMIC_DISPATCH(centre_bytes)
  (samples, levels_.data(), centred, squared_offsets.empty() ? nullptr : squared_offsets.data());
  const Matrix<double> sums =
      dots<std::int16_t>(centred, axes_.view().middle_rows(0, squared_offsets.empty() ? last : last + 1),
                         HWY_DYNAMIC_DISPATCH(add_integer_dots));
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    for (std::size_t k = 0; k < last; ++k)
      coefficients(i, k) = static_cast<float>(sums(i, k) * units_[k] - offsets_[k]);
    if (!squared_offsets.empty()) squared_offsets[i] += offsets_[last] - 2 * sums(i, last) * units_[last];
  }
}

void Projector::project_reals(SamplesView samples, MatrixView<float> coefficients,
                              std::span<double> squared_offsets) const {
  auto centred = Matrix<float>::uninitialized(samples.rows(), samples.cols());
  HWY_DYNAMIC_DISPATCH(centre_reals)(samples, mean_.data(), centred);
  const Matrix<double> sums = dots<float>(centred, basis_, HWY_DYNAMIC_DISPATCH(add_real_dots));
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    std::ranges::copy(sums.row(i), coefficients.row(i).begin());
    if (!squared_offsets.empty()) squared_offsets[i] = HWY_DYNAMIC_DISPATCH(squared_length_of)(centred.row(i));
  }
}

}  // namespace facespace
#endif
