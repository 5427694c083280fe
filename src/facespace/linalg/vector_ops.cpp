#include "facespace/linalg/vector_ops.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/linalg/vector_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void standardize_kernel(std::span<float> values, float damping) {
  const hn::ScalableTag<float> tag;
  const std::size_t whole = values.size() / hn::Lanes(tag) * hn::Lanes(tag);
  auto sums = hn::Zero(tag), squares = hn::Zero(tag);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(tag)) {
    const auto next = hn::LoadU(tag, &values[i]);
    sums = sums + next;
    squares = hn::MulAdd(next, next, squares);
  }
  float sum = hn::GetLane(hn::SumOfLanes(tag, sums)), square = hn::GetLane(hn::SumOfLanes(tag, squares));
  for (const float value : values.subspan(whole)) {
    sum += value;
    square += value * value;
  }
  const float mean = sum / static_cast<float>(values.size());
  const float factor = 1 / std::sqrt(std::max(square - sum * mean, 0.0F) + damping);
  for (float& value : values) value = (value - mean) * factor;
}

double dot_kernel(const double* a, const double* b, std::size_t count) {
  const hn::ScalableTag<double> tag;
  const std::size_t lanes = hn::Lanes(tag);
  hn::Vec<decltype(tag)> sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
  std::size_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    for (std::size_t v = 0; v < 4; ++v) {
      sums[v] = hn::MulAdd(hn::LoadU(tag, a + i + v * lanes), hn::LoadU(tag, b + i + v * lanes), sums[v]);
    }
  }
  for (; i + lanes <= count; i += lanes) sums[0] = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sums[0]);
  double sum = hn::GetLane(hn::SumOfLanes(tag, (sums[0] + sums[1]) + (sums[2] + sums[3])));
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// The compiler vectorises the plain loops for each instruction set.
void add_scaled_kernel(const double* HWY_RESTRICT source, double factor, double* HWY_RESTRICT target,
                       std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) target[i] += factor * source[i];
}

void scale_kernel(double* values, double factor, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) values[i] *= factor;
}

template <class Real>
double peak_of(std::span<const Real> values) {
  const hn::ScalableTag<Real> tag;
  const std::size_t lanes = hn::Lanes(tag);
  auto most = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) most = hn::Max(most, hn::Abs(hn::LoadU(tag, &values[i])));
  Real largest = hn::GetLane(hn::MaxOfLanes(tag, most));
  for (; i < values.size(); ++i) largest = std::max(largest, std::abs(values[i]));
  const Real bar = largest * static_cast<Real>(1 - 1e-5);
  for (i = 0; i + lanes <= values.size(); i += lanes) {
    if (!hn::AllFalse(tag, hn::Abs(hn::LoadU(tag, &values[i])) >= hn::Set(tag, bar))) break;
  }
  for (; i < values.size(); ++i) {
    if (std::abs(values[i]) >= bar) return std::copysign(largest, values[i]);
  }
  return 0;
}
double float_peak(std::span<const float> values) { return peak_of(values); }
double double_peak(std::span<const double> values) { return peak_of(values); }

template <class T>
void add_rows_of(ConstView<T> rows, double* HWY_RESTRICT sums) {
  const std::size_t cols = rows.cols();
  if constexpr (std::is_integral_v<T>) {
    constexpr std::size_t kRowsThatFit = 256;  // In 16 bits.
    std::vector<std::uint16_t> partial(cols);
    for (std::size_t first = 0; first < rows.rows(); first += kRowsThatFit) {
      std::uint16_t* HWY_RESTRICT counts = partial.data();
      std::fill_n(counts, cols, 0);
      for (std::size_t i = first; i < std::min(rows.rows(), first + kRowsThatFit); ++i) {
        const T* HWY_RESTRICT row = rows.row(i).data();
        for (std::size_t j = 0; j < cols; ++j) counts[j] += row[j];
      }
      for (std::size_t j = 0; j < cols; ++j) sums[j] += counts[j];
    }
  } else {
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      const T* HWY_RESTRICT row = rows.row(i).data();
      for (std::size_t j = 0; j < cols; ++j) sums[j] += row[j];
    }
  }
}
void add_rows_kernel(SamplesView samples, double* sums) {
  samples.visit([&](auto rows) HWY_ATTR { add_rows_of(rows, sums); });
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(dot_kernel);
HWY_EXPORT(standardize_kernel);
HWY_EXPORT(add_scaled_kernel);
HWY_EXPORT(scale_kernel);
HWY_EXPORT(float_peak);
HWY_EXPORT(double_peak);
HWY_EXPORT(add_rows_kernel);

double dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(dot_kernel)(a.data(), b.data(), a.size());
}

void add_scaled(std::span<const double> source, double factor, std::span<double> target) {
  HWY_DYNAMIC_DISPATCH(add_scaled_kernel)(source.data(), factor, target.data(), source.size());
}

void scale(std::span<double> values, double factor) {
  HWY_DYNAMIC_DISPATCH(scale_kernel)(values.data(), factor, values.size());
}

double normalize(std::span<double> values) {
  const double length = std::sqrt(dot(values, values));
  if (length > 0) scale(values, 1 / length);
  return length;
}

void standardize(std::span<float> values, float damping) { HWY_DYNAMIC_DISPATCH(standardize_kernel)(values, damping); }

double peak(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(float_peak)(values); }
double peak(std::span<const double> values) { return HWY_DYNAMIC_DISPATCH(double_peak)(values); }

void add_rows(SamplesView samples, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(add_rows_kernel)(samples, sums.data());
}

std::vector<double> column_sums(SamplesView samples) {
  constexpr std::size_t kMostParts = 8;
  const std::size_t grain = std::max(grain_for(samples.cols()), 1 + samples.rows() / kMostParts);
  Matrix<double> parts((samples.rows() + grain - 1) / grain, samples.cols());
  parallel_ranges(samples.rows(), grain, [&](std::size_t begin, std::size_t end) {
    add_rows(samples.middle_rows(begin, end - begin), parts.row(begin / grain));
  });
  std::vector<double> sums(samples.cols());
  add_rows(parts, sums);
  return sums;
}

}  // namespace facespace
#endif
