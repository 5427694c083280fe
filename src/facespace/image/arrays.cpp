#include "facespace/image/arrays.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace {
namespace {

/// The nearest whole number, for magnitudes below 2^22. Unlike std::round it vectorises on every processor.
template <class T>
T nearest_whole(T value) {
  constexpr T kShift = T{1.5} / std::numeric_limits<T>::epsilon();
  return (value + kShift) - kShift;
}

/// Whether `test` holds for every floating-point value. Looks at blocks, so that it vectorises yet ends
/// early.
template <class T, class Test>
bool all_values(ConstView<T> values, Test test) {
  constexpr std::size_t kBlock = 256;
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t first = 0; first < values.cols(); first += kBlock) {
      T failed = 0;
      for (const T value : values.row(i).subspan(first, std::min(kBlock, values.cols() - first))) {
        failed = test(value) ? failed : T{1};
      }
      if (failed != 0) return false;
    }
    trim_scratch();
  }
  return true;
}

/// A matrix of `cols` columns whose rows `fill(source_row, row)` writes.
template <class Out, class In, class Fill>
Samples map_rows(ConstView<In> source, std::size_t cols, Fill fill) {
  auto result = Matrix<Out>::uninitialized(source.rows(), cols);
  parallel_ranges(source.rows(), grain_for(cols), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) fill(source.row(i), result.row(i));
  });
  return result;
}

/// The least and the greatest usable value, or 0. In lanes, so that it vectorises.
template <class T>
std::pair<T, T> extremes(ConstView<T> values) {
  constexpr std::size_t kLanes = 32;
  constexpr auto kUsable = static_cast<T>(limits::kMagnitude);
  std::array<T, kLanes> least{};
  std::array<T, kLanes> most{};
  const auto take = [&](std::size_t lane, T value) {
    const T usable = std::abs(value) <= kUsable ? value : T{0};
    least[lane] = usable < least[lane] ? usable : least[lane];
    most[lane] = usable > most[lane] ? usable : most[lane];
  };
  for (std::size_t i = 0; i < values.rows(); ++i) {
    std::span<const T> rest = values.row(i);
    for (; rest.size() >= kLanes; rest = rest.subspan(kLanes)) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) take(lane, rest[lane]);
    }
    for (const T value : rest) take(0, value);
    trim_scratch();
  }
  return {std::ranges::min(least), std::ranges::max(most)};
}

/// A level is the value times `factor`, plus `shift`.
struct Scaling {
  double factor = 1;
  double shift = 0;
};

Scaling scaling_of(Range range) {
  return range == Range::unit ? Scaling{255} : range == Range::word ? Scaling{1.0 / 257} : Scaling{127.5, 127.5};
}

/// An 8-bit level that was brought to another range in float32 comes back within this of itself.
constexpr double kLevelRounding = 1e-4;

template <class T>
bool were_bytes(ConstView<T> values, Range range) {
  const auto factor = static_cast<T>(scaling_of(range).factor);
  const auto shift = static_cast<T>(scaling_of(range).shift);
  return all_values(values, [=](T value) {
    const T level = value * factor + shift;
    return (std::abs(level - nearest_whole(level)) < static_cast<T>(kLevelRounding)) & (level > -1) & (level < 256);
  });
}

Samples scaled(SamplesView values, Scaling scaling) {
  return values.visit([&]<class T>(ConstView<T> view) {
    using Level = std::common_type_t<T, float>;
    const auto factor = static_cast<Level>(scaling.factor);
    const auto shift = static_cast<Level>(scaling.shift);
    return map_rows<Level>(view, view.cols(), [=](auto from, auto to) {
      for (std::size_t j = 0; j < to.size(); ++j) {
        const Level level = from[j] * factor + shift;
        const Level whole = nearest_whole(level);
        to[j] = std::abs(level - whole) < static_cast<Level>(kLevelRounding) ? whole : level;
      }
    });
  });
}

std::size_t colour_channels(PixelFormat format) { return format.channels < 3 ? 1 : 3; }

template <class T>
T over_white(T level, T alpha) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((level * alpha + 255 * (255 - alpha) + 127) / 255);
  } else {
    return level + (255 - level) * (1 - alpha / 255);
  }
}

Samples to_grey_or_rgb(SamplesView levels, PixelFormat format) {
  const std::size_t channels = colour_channels(format);
  const std::size_t pixels = levels.cols() / format.channels;
  return levels.visit([&]<class T>(ConstView<T> view) {
    return map_rows<T>(view, pixels * channels, [=](std::span<const T> from, std::span<T> to) {
      for (std::size_t j = 0; j < pixels; ++j) {
        const T* pixel = &from[j * format.channels];
        for (std::size_t c = 0; c < channels; ++c) {
          const T level = pixel[format.bgr ? channels - 1 - c : c];
          to[j * channels + c] = channels == format.channels ? level : over_white(level, pixel[channels]);
        }
      }
    });
  });
}

Samples to_levels(const Samples& values, PixelFormat format) {
  if (format.range == Range::automatic || format.range == Range::whole) {
    const Range found = values.as<std::uint8_t>() != nullptr ? Range::byte : range_of(spread_of(values));
    format.range = format.range == Range::whole && found == Range::unit ? Range::byte : found;
  }
  Samples levels = narrowed(format.range == Range::byte ? values : scaled(values, scaling_of(format.range)));
  const bool ready = format.channels == 1 || (format.channels == 3 && !format.bgr);
  return ready ? levels : to_grey_or_rgb(levels, format);
}

void check_channels(PixelFormat format) {
  if (format.channels < 1 || format.channels > 4) {
    throw DataError(std::format("pictures have {} channels; give 1 (grey), 3 (RGB) or 4 (RGBA), on the last axis",
                                format.channels));
  }
}

}  // namespace

Spread Spread::joined(const Spread& other) const {
  return {std::min(least, other.least), std::max(most, other.most), centred && other.centred, word && other.word};
}

Spread spread_of(SamplesView values) {
  return values.visit([]<class T>(ConstView<T> view) -> Spread {
    if constexpr (std::is_integral_v<T>) {
      return {0, 255, false, false};
    } else {
      const auto [least, most] = extremes(view);
      return {least, most, were_bytes(view, Range::centred), were_bytes(view, Range::word)};
    }
  });
}

Range range_of(const Spread& spread) {
  constexpr double kOvershoot = 1.5;
  constexpr double kLargestStandardScore = 16;
  const auto [least, most, centred, word] = spread;
  if (least < 0 && centred) return Range::centred;
  if (most > 255 && word) return Range::word;
  if (most <= kOvershoot && -least <= std::max(most / 3, 0.1)) return Range::unit;
  // Standard scores are few and partly negative, which the levels of a dark picture are not.
  if (most <= 255 * kOvershoot && -least <= most / (most > kLargestStandardScore ? 3 : 10)) return Range::byte;
  throw DataError(std::format(
      "has values from {:.4g} to {:.4g}, so black and white are unknown; give pictures from 0 to 1 or from 0 to 255, "
      "before any standardising, and 16-bit ones as uint16",
      least, most));
}

bool fits_bytes(SamplesView values) {
  return values.visit([]<class T>(ConstView<T> view) {
    if constexpr (std::is_integral_v<T>) {
      return true;
    } else {
      return all_values(view, [](T value) { return (value >= 0) & (value <= 255) & (nearest_whole(value) == value); });
    }
  });
}

Samples narrowed(const Samples& values) {
  if (values.as<std::uint8_t>() != nullptr || !fits_bytes(values)) return values;
  return values.visit([](auto view) {
    return map_rows<std::uint8_t>(view, view.cols(), [](auto from, auto to) { std::ranges::copy(from, to.begin()); });
  });
}

Pictures to_pictures(const Samples& rows, Size size, PixelFormat format) {
  check_channels(format);
  if (rows.cols() != size.area() * format.channels) {
    throw DataError(std::format("rows of {} values are not pictures of {} pixels with {} channels", rows.cols(),
                                to_text(size), format.channels));
  }
  return {{size, colour_channels(format)}, to_levels(rows, format)};
}

Image to_image(const Samples& rows, PixelFormat format) {
  check_channels(format);
  if (rows.cols() % format.channels != 0) {
    throw DataError(std::format("rows of {} values are not pixels of {} channels", rows.cols(), format.channels));
  }
  return {{{rows.cols() / format.channels, rows.rows()}, colour_channels(format)}, to_levels(rows, format)};
}

}  // namespace facespace
