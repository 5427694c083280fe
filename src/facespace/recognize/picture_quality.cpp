#include "facespace/recognize/picture_quality.hpp"

#include <array>
#include <cmath>
#include <format>
#include <numeric>

#include "facespace/base/join.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"

namespace facespace {
namespace {

constexpr std::size_t kProbeSide = 12;
constexpr std::size_t kLeastJudgedSide = 2 * kProbeSide;
/// Neighbouring parts of noise correlate by 0, give or take 0.09.
constexpr double kLeastCorrelation = 0.27;
/// Those of faces and other objects mostly do by more than this.
constexpr double kUsualCorrelation = 0.5;
constexpr std::size_t kDrawnForUsual = 31;
constexpr double kBlurryShare = 0.45;

bool is_judged(const Layout& layout) {
  return layout.shape && std::min(layout.shape->size.width, layout.shape->size.height) >= kLeastJudgedSide;
}

/// Between neighbours on a grid, across or down, whichever is more. Each is one pixel or, if `whole`, its cell's sum.
template <class T>
double neighbour_correlation(const T* pixels, Shape shape, bool whole) {
  const std::size_t line = shape.size.width * shape.channels;
  const std::size_t width = shape.size.width / kProbeSide * shape.channels, height = shape.size.height / kProbeSide;
  std::array<std::array<double, kProbeSide>, kProbeSide> grid{};
  double mean = 0;
  for (std::size_t y = 0; y < kProbeSide; ++y) {
    for (std::size_t x = 0; x < kProbeSide; ++x) {
      const T* cell =
          pixels + y * shape.size.height / kProbeSide * line + x * shape.size.width / kProbeSide * shape.channels;
      for (std::size_t row = 0; row < (whole ? height : 1); ++row) {
        for (std::size_t col = 0; col < (whole ? width : 1); ++col) grid[y][x] += cell[row * line + col];
      }
      mean += grid[y][x];
    }
  }
  mean /= kProbeSide * kProbeSide;
  double squares = 0, across = 0, down = 0;
  for (std::size_t y = 0; y < kProbeSide; ++y) {
    for (std::size_t x = 0; x < kProbeSide; ++x) {
      const double value = grid[y][x] - mean;
      squares += value * value;
      if (x != 0) across += value * (grid[y][x - 1] - mean);
      if (y != 0) down += value * (grid[y - 1][x] - mean);
    }
  }
  return squares > 1e-12 * mean * mean ? std::max(across, down) / squares : 0;
}

/// Whether the levels hardly vary, or neighbouring pixels are unrelated both across and down. A thin stroke is neither.
template <class T>
bool is_faint_or_grainy(const T* pixels, Shape shape) {
  constexpr double kFaintLevels = 4;
  const auto count = static_cast<double>(shape.values());
  const double mean = std::accumulate(pixels, pixels + shape.values(), 0.0) / count;
  const auto covariance = [&](std::size_t step) {
    double sum = 0;
    for (std::size_t i = step; i < shape.values(); ++i) sum += (pixels[i] - mean) * (pixels[i - step] - mean);
    return sum / count;
  };
  const double variance = covariance(0);
  return variance < kFaintLevels * kFaintLevels ||
         std::max(covariance(shape.channels), covariance(shape.size.width * shape.channels)) <
             kLeastCorrelation * variance;
}

/// Fine detail over coarse: second differences at steps of two pixels and of six, along a few lines.
template <class T>
double sharpness(const T* pixels, Shape shape) {
  const std::size_t line = shape.size.width * shape.channels, fine = 2 * shape.channels, coarse = 3 * fine;
  double detail = 0, outline = 0;
  for (std::size_t y = 1; y < kProbeSide; ++y) {
    const T* row = pixels + y * shape.size.height / kProbeSide * line;
    using Sum = std::conditional_t<std::is_integral_v<T>, int, T>;
    Sum near = 0, far = 0;
    for (std::size_t x = coarse; x + coarse < line; ++x) {
      near += std::abs(row[x - fine] + row[x + fine] - 2 * row[x]);
      far += std::abs(row[x - coarse] + row[x + coarse] - 2 * row[x]);
    }
    detail += near;
    outline += far;
  }
  return outline > 0 ? detail / outline : 0;
}

template <class Measure>
double median_of_some(SamplesView crops, const Measure& measure) {
  const std::size_t count = std::min(crops.rows(), kDrawnForUsual);
  std::vector<double> values;
  for (std::size_t i = 0; i < count; ++i) values.push_back(measure(crops.middle_rows(i * crops.rows() / count, 1)));
  return quantile(std::move(values), 0.5);
}

}  // namespace

bool is_blank(SamplesView crop, const Layout& layout) {
  if (!is_judged(layout)) return false;
  // Single pixels clear most pictures at once; only sums see through the noise of a dark one.
  return crop.visit([&](auto view) {
    return neighbour_correlation(view.data(), *layout.shape, false) < kUsualCorrelation &&
           neighbour_correlation(view.data(), *layout.shape, true) < kLeastCorrelation &&
           is_faint_or_grainy(view.data(), *layout.shape);
  });
}

bool shows_something(SamplesView crops, const Layout& layout) {
  const auto correlation = [&](SamplesView crop) {
    return crop.visit([&](auto view) { return neighbour_correlation(view.data(), *layout.shape, true); });
  };
  return is_judged(layout) && crops.rows() != 0 && median_of_some(crops, correlation) > kUsualCorrelation;
}

void refuse_blanks(const Collection& images, Dataset& decoded) {
  std::vector<char> blank(decoded.samples.rows());
  parallel_ranges(blank.size(), grain_for(decoded.samples.cols() / 8), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      blank[i] = is_blank(decoded.samples.middle_rows(i, 1), decoded.layout) ? 1 : 0;
  });
  if (!std::ranges::contains(blank, 1)) return;
  std::vector<std::size_t> rows, entries;
  for (std::size_t row = 0; row < blank.size(); ++row) {
    const std::size_t entry = decoded.entries[row];
    if (blank[row] != 0) {
      decoded.failures.push_back({entry, std::format("{}: {}", images.entries[entry].source, kBlankProblem)});
    } else {
      rows.push_back(row);
      entries.push_back(entry);
    }
  }
  decoded.samples = select_rows(decoded.samples, rows);
  decoded.entries = std::move(entries);
}

void note_blurry(const Gallery& gallery, SamplesView usual, std::vector<std::string>& notes) {
  constexpr std::size_t kListed = 5;
  constexpr std::size_t kLeastWidth = 48;
  if (!is_judged(gallery.layout()) || gallery.layout().shape->size.width < kLeastWidth || usual.rows() == 0) return;
  const auto sharpness_of = [&](SamplesView crop) {
    return crop.visit([&](auto view) { return sharpness(view.data(), *gallery.layout().shape); });
  };
  const double least = kBlurryShare * median_of_some(usual, sharpness_of);
  std::vector<std::string> names;
  for (std::size_t row = 0; row < gallery.size(); ++row) {
    check_cancelled();
    if (sharpness_of(gallery.crops().middle_rows(row, 1)) < least) names.push_back(gallery.records()[row].source);
  }
  if (names.empty()) return;
  if (names.size() > kListed) {
    names[kListed] = std::format("and {} more", names.size() - kListed);
    names.resize(kListed + 1);
  }
  notes.push_back("Much blurrier or smaller than the other pictures, and so of little use: " + join(names, ", "));
}

}  // namespace facespace
