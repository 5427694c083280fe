#include "facespace/appearance/resample.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/appearance/resample.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facespace::appearance::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kFractionBits = 5;
constexpr int kFractions = 1 << kFractionBits;
constexpr std::size_t kTaps = 4;
/// The values of one row of taps, at the most channels.
constexpr std::size_t kTapValues = 16;
/// Pixels go through each pass together, since values that were just stored are slow to load in other parts.
constexpr std::size_t kBlock = 32;
using Wide = hn::CappedTag<float, kTapValues>;
using Weights = std::array<std::array<float, kTaps>, kFractions>;

/// For each fraction, the weights of the pixels at -1, 0, 1 and 2. The cubic is Keys's, with a = -0.75.
Weights weights_of(Interpolation how) {
  const auto inner = [](float t) { return (1.25F * t - 2.25F) * t * t + 1; };
  const auto outer = [](float t) { return -0.75F * t * (1 - t) * (1 - t); };
  Weights weights;
  for (int i = 0; i < kFractions; ++i) {
    const float t = static_cast<float>(i) / kFractions;
    weights[i] = how == Interpolation::cubic ? std::array{outer(t), inner(t), inner(1 - t), outer(1 - t)}
                                             : std::array{0.0F, 1 - t, t, 0.0F};
  }
  return weights;
}

HWY_INLINE hn::Vec<Wide> load_levels(const float* levels) { return hn::LoadU(Wide(), levels); }
HWY_INLINE hn::Vec<Wide> load_levels(const std::uint8_t* levels) {
  const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Wide>(), levels);
  return hn::ConvertTo(Wide(), hn::PromoteTo(hn::RebindToSigned<Wide>(), bytes));
}

void store_levels(const float* values, std::size_t count, float* out) { std::copy_n(values, count, out); }
void store_levels(const float* values, std::size_t count, std::uint8_t* out) {
  const hn::Rebind<std::uint8_t, Wide> bytes;
  std::uint8_t levels[kBlock * kTaps];
  for (std::size_t i = 0; i < count; i += hn::Lanes(Wide())) {
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(hn::LoadU(Wide(), values + i))), bytes, levels + i);
  }
  std::copy_n(levels, count, out);
}

template <class Level>
class Resampler {
 public:
  Resampler(const cv::Mat& source, Interpolation how)
      : size_(source.size()), channels_(source.channels()), weights_(weights_of(how)) {
    // Places run from -1 to the size, with a tap before and two after. Whole vectors may be read past the last tap.
    cv::copyMakeBorder(source, padded_, 2, 3, 2, kTapValues, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  }

  void draw(const SourceLine& line, Level* picture) {
    for (std::size_t done = 0; done < line.count; done += kBlock) {
      const std::size_t count = std::min(kBlock, line.count - done);
      const Point start = line.start + static_cast<double>(done) * line.step;
      place(start.x, line.step.x, size_.width, x_);
      place(start.y, line.step.y, size_.height, y_);
      sum_rows(count);
      sum_columns(count);
      store_levels(values_, count * channels_, picture + (line.first + done) * channels_);
    }
  }

 private:
  /// The places of the first taps in the padded picture, in fractions of a pixel.
  static void place(double start, double step, int length, std::int32_t* places) {
    const hn::RebindToSigned<Wide> whole;
    const auto first = hn::Set(Wide(), static_cast<float>((start + 1) * kFractions));
    const auto gain = hn::Set(Wide(), static_cast<float>(step * kFractions));
    for (std::size_t i = 0; i < kBlock; i += hn::Lanes(whole)) {
      const auto at = hn::NearestInt(hn::MulAdd(hn::Iota(Wide(), static_cast<float>(i)), gain, first));
      hn::StoreU(hn::Clamp(at, hn::Zero(whole), hn::Set(whole, (length + 1) * kFractions)), whole, places + i);
    }
  }

  void sum_rows(std::size_t count) {
    const std::size_t stride = padded_.step1(), channels = channels_;
    const Level* levels = padded_.ptr<Level>();
    for (std::size_t k = 0; k < kTaps * channels; k += hn::Lanes(Wide())) {
      for (std::size_t i = 0; i < count; ++i) {
        const Level* taps = levels + (y_[i] >> kFractionBits) * stride + (x_[i] >> kFractionBits) * channels + k;
        const auto& weights = weights_[y_[i] & (kFractions - 1)];
        auto sum = load_levels(taps) * hn::Set(Wide(), weights[0]);
#pragma GCC unroll 3
        for (std::size_t row = 1; row < kTaps; ++row) {
          sum = hn::MulAdd(load_levels(taps + row * stride), hn::Set(Wide(), weights[row]), sum);
        }
        hn::StoreU(sum, Wide(), columns_[i] + k);
      }
    }
  }

  /// Each pixel writes four values, of which the next overwrites those past its channels.
  void sum_columns(std::size_t count) {
    const hn::CappedTag<float, kTaps> pixel;
    const std::size_t channels = channels_;
    for (std::size_t i = 0; i < count; ++i) {
      const auto& weights = weights_[x_[i] & (kFractions - 1)];
      for (std::size_t c = 0; c < kTaps; c += hn::Lanes(pixel)) {
        auto sum = hn::LoadU(pixel, columns_[i] + c) * hn::Set(pixel, weights[0]);
#pragma GCC unroll 3
        for (std::size_t tap = 1; tap < kTaps; ++tap) {
          sum = hn::MulAdd(hn::LoadU(pixel, columns_[i] + tap * channels + c), hn::Set(pixel, weights[tap]), sum);
        }
        hn::StoreU(sum, pixel, values_ + i * channels + c);
      }
    }
  }

  HWY_ALIGN_MAX float columns_[kBlock][kTapValues]{};
  float values_[kBlock * kTaps]{};
  std::int32_t x_[kBlock]{};
  std::int32_t y_[kBlock]{};
  cv::Size size_;
  std::size_t channels_;
  Weights weights_;
  cv::Mat padded_;
};

template <class Level>
void draw_lines_of(const cv::Mat& source, std::span<const SourceLine> lines, Interpolation how, cv::Mat& result) {
  Resampler<Level> resampler(source, how);
  for (const SourceLine& line : lines) resampler.draw(line, result.ptr<Level>());
}

void draw_lines(const cv::Mat& source, std::span<const SourceLine> lines, Interpolation how, cv::Mat& result) {
  if (source.depth() == CV_8U) return draw_lines_of<std::uint8_t>(source, lines, how, result);
  draw_lines_of<float>(source, lines, how, result);
}

}  // namespace facespace::appearance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::appearance {

HWY_EXPORT(draw_lines);

cv::Mat resample(const cv::Mat& source, std::span<const SourceLine> lines, cv::Size size, Interpolation how) {
  CV_Assert((source.depth() == CV_8U || source.depth() == CV_32F) && source.channels() <= 4);
  cv::Mat result = cv::Mat::zeros(size, source.type());
  HWY_DYNAMIC_DISPATCH(draw_lines)(source, lines, how, result);
  return result;
}

}  // namespace facespace::appearance
#endif
