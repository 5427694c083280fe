#include "facespace/features/eigenfilter_sketches.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "facespace/base/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/features/eigenfilter_sketches.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/features/eigenfilter_bytes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::eigenfilter::HWY_NAMESPACE {

constexpr std::size_t kPanelRows = 16;
constexpr std::size_t kCodesInWord = 8;
constexpr std::size_t kCodesInValue = 2 * sizeof(Value);
constexpr std::size_t kValuesInWord = kCodesInWord / kCodesInValue;

/// A row of `panels` gives kPanelRows of `result`.
void sketch_kernel(ConstView<std::uint32_t> panels, ConstView<std::int8_t> weights, std::array<std::int32_t, 2> offsets,
                   std::int32_t* HWY_RESTRICT result) {
  // Each word is shifted kCodesInValue times, and then holds a code in each Value.
  auto ordered = Matrix<Value>::uninitialized(2, weights.cols());
  for (std::size_t j = 0; j < weights.cols(); ++j) {
    const std::size_t place =
        j - j % kCodesInWord + j % kCodesInValue * kValuesInWord + j % kCodesInWord / kCodesInValue;
    for (std::size_t query = 0; query < 2; ++query) ordered(query, place) = static_cast<Value>(int{weights(query, j)});
  }
  const Ints tag;
  const auto mask = hn::BitCast(tag, hn::Set(Values(), 15));
  const auto spread = [&](std::size_t query, std::size_t place) HWY_ATTR {
    std::int32_t packed = 0;
    std::memcpy(&packed, &ordered(query, place), sizeof packed);
    return hn::Set(tag, packed);
  };
  for (std::size_t first = 0; first < panels.rows() * kPanelRows; first += kLanes) {
    const std::uint32_t* words = &panels(first / kPanelRows, first % kPanelRows);
    hn::Vec<Ints> sums[2][2] = {{hn::Set(tag, offsets[0]), hn::Zero(tag)}, {hn::Set(tag, offsets[1]), hn::Zero(tag)}};
    for (std::size_t j = 0; j < weights.cols(); j += kCodesInWord, words += kPanelRows) {
      __builtin_prefetch(words + 2 * panels.cols());
      auto codes = hn::BitCast(tag, hn::Load(hn::RebindToUnsigned<Ints>(), words));
#pragma GCC unroll 4
      for (std::size_t shift = 0; shift < kCodesInValue; ++shift, codes = hn::ShiftRight<4>(codes)) {
        sums[0][shift % 2] = Step::apply(codes & mask, spread(0, j + shift * kValuesInWord), sums[0][shift % 2]);
        sums[1][shift % 2] = Step::apply(codes & mask, spread(1, j + shift * kValuesInWord), sums[1][shift % 2]);
      }
    }
    hn::StoreU(hn::Max(sums[0][0] + sums[0][1], sums[1][0] + sums[1][1]), tag, result + first);
  }
}

}  // namespace facespace::eigenfilter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::eigenfilter {

HWY_EXPORT(sketch_kernel);
using HWY_NAMESPACE::kCodesInWord;
using HWY_NAMESPACE::kPanelRows;

Sketches::Sketches(ConstView<std::uint8_t> directions)
    : size_(directions.rows()),
      panels_((size_ + kPanelRows - 1) / kPanelRows, directions.cols() / kCodesInWord * kPanelRows) {
  constexpr double kStepsInDeviation = 2.5;  // The codes then span three standard deviations each way.
  const std::size_t length = directions.cols();
  std::vector<std::uint64_t> sums(length), squares(length);
  for (std::size_t row = 0; row < size_; ++row) {
    for (std::size_t j = 0; j < length; ++j) {
      const std::uint64_t value = directions(row, j);
      sums[j] += value;
      squares[j] += value * value;
    }
  }
  Matrix<std::uint8_t> code_of(length, 256);
  for (std::size_t j = 0; j < length; ++j) {
    const double mean = static_cast<double>(sums[j]) / static_cast<double>(size_);
    const double variance = static_cast<double>(squares[j]) / static_cast<double>(size_) - mean * mean;
    const int step =
        std::clamp(static_cast<int>(std::lround(std::sqrt(std::abs(variance)) / kStepsInDeviation)), 1, 17);
    const auto low = static_cast<int>(std::lround(mean - 7.5 * step));
    for (int byte = 0; byte < 256; ++byte) code_of(j, byte) = std::clamp((byte - low + step / 2) / step, 0, 15);
    steps_.push_back(step);
    lows_.push_back(low - kZeroByte);
  }
  parallel_ranges(size_, 64 * kPanelRows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t j = 0; j < length; ++j) {
        panels_(row / kPanelRows, j / kCodesInWord * kPanelRows + row % kPanelRows) |=
            std::uint32_t{code_of(j, directions(row, j))} << j % kCodesInWord * 4;
      }
    }
  });
}

std::vector<float> Sketches::distances(ConstView<std::uint8_t> queries) const {
  const auto weight = [&](std::size_t query, std::size_t j) { return (queries(query, j) - kZeroByte) * steps_[j]; };
  int unit = 1;
  for (std::size_t j = 0; j < steps_.size(); ++j) {
    unit = std::max(unit, std::max(std::abs(weight(0, j)), std::abs(weight(1, j))) / 127 + 1);
  }
  Matrix<std::int8_t> weights(2, steps_.size());
  std::array<std::int32_t, 2> offsets{};
  for (std::size_t query = 0; query < 2; ++query) {
    for (std::size_t j = 0; j < steps_.size(); ++j) {
      weights(query, j) = static_cast<std::int8_t>(std::lrint(static_cast<double>(weight(query, j)) / unit));
      // The offset makes up for the weight's rounding at the middle code.
      offsets[query] += (queries(query, j) - kZeroByte) * lows_[j] + 8 * (weight(query, j) - unit * weights(query, j));
    }
    offsets[query] /= unit;
  }
  constexpr std::size_t kPanelsAtOnce = 256;
  std::vector<float> result(panels_.rows() * kPanelRows);
  parallel_ranges(panels_.rows(), kPanelsAtOnce, [&](std::size_t begin, std::size_t end) {
    std::array<std::int32_t, kPanelsAtOnce * kPanelRows> sums;
    HWY_DYNAMIC_DISPATCH(sketch_kernel)(panels_.view().middle_rows(begin, end - begin), weights, offsets, sums.data());
    std::transform(sums.begin(), sums.begin() + (end - begin) * kPanelRows, &result[begin * kPanelRows],
                   [unit](std::int32_t sum) { return static_cast<float>(-unit * sum); });
  });
  result.resize(size_);
  return result;
}

}  // namespace facespace::eigenfilter
#endif
