#include "facespace/image/arrays.hpp"

#include <cmath>
#include <format>
#include <limits>

#include "facespace/base/error.hpp"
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

Samples scaled(SamplesView values, double factor) {
  return values.visit([&]<class T>(ConstView<T> view) {
    using Level = std::common_type_t<T, float>;
    return map_rows<Level>(view, view.cols(), [factor = static_cast<Level>(factor)](auto from, auto to) {
      for (std::size_t j = 0; j < to.size(); ++j) {
        // An 8-bit level that was divided by 255 in float32 comes back within this of itself.
        constexpr auto kRounding = static_cast<Level>(1e-4);
        const Level level = from[j] * factor;
        const Level whole = nearest_whole(level);
        to[j] = std::abs(level - whole) < kRounding ? whole : level;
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
  if (format.range == Range::automatic) format.range = has_unit_range(values) ? Range::unit : Range::byte;
  Samples levels =
      narrowed(format.range == Range::byte ? values : scaled(values, format.range == Range::unit ? 255.0 : 1.0 / 257));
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

bool has_unit_range(SamplesView values) {
  return values.visit([]<class T>(ConstView<T> view) {
    if constexpr (std::is_integral_v<T>) {
      return false;
    } else {
      return all_values(view, [](T value) { return !((value > T{1.5}) & (value <= std::numeric_limits<T>::max())); });
    }
  });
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
