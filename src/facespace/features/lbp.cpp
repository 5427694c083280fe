#include "facespace/features/lbp.hpp"

#include <cmath>
#include <format>
#include <numbers>
#include <numeric>
#include <optional>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/features/lbp_kernels.hpp"

namespace facespace {
namespace {

/// The points on the circle, for a picture `width` wide. Each rounding is the one that OpenCV makes.
std::vector<LbpNeighbor> neighbors_of(const LbpOptions& options, std::size_t width) {
  std::vector<LbpNeighbor> neighbors(options.neighbors);
  const auto radius = static_cast<double>(options.radius);
  for (std::size_t n = 0; n < neighbors.size(); ++n) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(n) / static_cast<double>(neighbors.size());
    const auto x = static_cast<float>(radius * std::cos(angle));
    const auto y = static_cast<float>(-radius * std::sin(angle));
    const float left = std::floor(x), right = std::ceil(x), top = std::floor(y), bottom = std::ceil(y);
    const float across = x - left;
    const float down = y - top;
    const auto offset = [width](float column, float row) {
      return static_cast<std::ptrdiff_t>(row) * static_cast<std::ptrdiff_t>(width) +
             static_cast<std::ptrdiff_t>(column);
    };
    neighbors[n] = {{offset(left, top), offset(right, top), offset(left, bottom), offset(right, bottom)},
                    {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down}};
  }
  return neighbors;
}

/// Throws unless the options are sound and each cell gets a pixel.
Size cell_size(Size size, const LbpOptions& options) {
  options.validate();
  const std::size_t margin = 2 * options.radius;
  const Size least{margin + options.grid.width, margin + options.grid.height};
  if (size.width < least.width || size.height < least.height) {
    throw DataError(
        std::format("the picture is {} but radius {} and grid {} need at least {}; use a larger picture "
                    "or a coarser grid",
                    to_text(size), options.radius, to_text(options.grid), to_text(least)));
  }
  return {(size.width - margin) / options.grid.width, (size.height - margin) / options.grid.height};
}

/// The codes in rows as long as the picture's, so that one run covers them all; each row's last 2 x radius
/// mean nothing.
Matrix<std::uint32_t> padded_codes(SamplesView picture, const LbpOptions& options) {
  const std::size_t margin = 2 * options.radius;
  const Size size{picture.cols(), picture.rows()};
  auto codes = Matrix<std::uint32_t>::uninitialized(size.height - margin, size.width);
  mark_lbp_codes(picture, options.radius * (size.width + 1), neighbors_of(options, size.width),
                 codes.values().first(codes.size() - margin));
  return codes;
}

/// Adds to `counts`, which has a value for each bin.
template <class Count>
void count_codes(SamplesView picture, Size cell, const LbpOptions& options, Count* counts) {
  const Matrix<std::uint32_t> codes = padded_codes(picture, options);
  const Size grid = options.grid;
  const std::size_t cell_bins = std::size_t{1} << options.neighbors;
  for (std::size_t y = 0; y < cell.height * grid.height; ++y) {
    Count* band = &counts[y / cell.height * grid.width * cell_bins];
    const std::uint32_t* row = codes.row(y).data();
    // Going from cell to cell keeps a run of equal codes from waiting on one counter.
    for (std::size_t x = 0; x < cell.width; ++x) {
      for (std::size_t column = 0; column < grid.width; ++column) {
        ++band[column * cell_bins + row[column * cell.width + x]];
      }
    }
  }
}

template <class Count>
Samples count_rows(SamplesView pictures, Size size, Size cell, const LbpOptions& options) {
  auto counts = Matrix<Count>::uninitialized(pictures.rows(), options.bins());
  Stage stage("counting patterns", pictures.rows());
  parallel_for(pictures.rows(), [&](std::size_t row) {
    const SamplesView picture = pictures.visit(
        [&](auto view) { return SamplesView(MatrixView(view.row(row).data(), size.height, size.width)); });
    if constexpr (std::is_integral_v<Count>) {
      std::ranges::fill(counts.row(row), 0);
      count_codes(picture, cell, options, counts.row(row).data());
    } else {
      std::vector<std::int32_t> whole(options.bins());
      count_codes(picture, cell, options, whole.data());
      std::ranges::copy(whole, counts.row(row).begin());
    }
    stage.advance();
  });
  return counts;
}

float scale_for(double cell_pixels) { return static_cast<float>(1 / cell_pixels); }

template <class T>
LbpHistogram filled_bins(std::span<const T> values, std::optional<std::size_t> most_filled = {}) {
  if (!most_filled) most_filled = values.size() - std::ranges::count(values, T{});
  const std::size_t room = std::min(values.size(), *most_filled) + kLbpLanes;
  LbpHistogram histogram{std::vector<std::uint32_t>(room), std::vector<float>(room)};
  const std::size_t filled = list_filled_bins(values, histogram.bins.data(), histogram.counts.data());
  histogram.bins.resize(filled);
  histogram.counts.resize(filled);
  return histogram;
}

/// Counts take a quarter of the room of shares, so they are worked back if that changes no share.
void recover_counts(LbpHistogram& histogram) {
  const float unit = std::ranges::min(histogram.counts);
  std::vector<float> counts(histogram.counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    counts[i] = std::rint(histogram.counts[i] / unit);
    if (counts[i] * unit != histogram.counts[i]) return;
  }
  histogram.counts = std::move(counts);
  histogram.scale = unit;
}

}  // namespace

void LbpOptions::validate() const {
  constexpr std::size_t kMostNeighbors = 24;
  if (radius < 1 || radius > limits::kImageSide) {
    throw OptionError(std::format("radius is {}; use 1 to {}", radius, limits::kImageSide));
  }
  if (neighbors < 1 || neighbors > kMostNeighbors) {
    throw OptionError(std::format("neighbors is {}; use 1 to {}", neighbors, kMostNeighbors));
  }
  const std::size_t most_cells = limits::kDimensions >> neighbors;
  if (grid.width < 1 || grid.height < 1 || grid.width > most_cells / grid.height) {
    throw OptionError(std::format("grid is {}; with {} neighbors use 1 to {} cells, or use fewer neighbors",
                                  to_text(grid), neighbors, most_cells));
  }
}

double LbpHistogram::total() const {
  return std::transform_reduce(counts.begin(), counts.end(), 0.0, std::plus(),
                               [this](float count) { return double{count * scale}; });
}

Matrix<std::uint32_t> lbp_codes(SamplesView picture, const LbpOptions& options) {
  cell_size({picture.cols(), picture.rows()}, options);
  const Matrix<std::uint32_t> codes = padded_codes(picture, options);
  return Matrix<std::uint32_t>::copy_of(codes.view().middle_cols(0, codes.cols() - 2 * options.radius));
}

LbpHistogram lbp_histogram(SamplesView picture, const LbpOptions& options) {
  const Size size{picture.cols(), picture.rows()};
  const Size cell = cell_size(size, options);
  std::vector<std::int32_t> counts(options.bins());
  count_codes(picture, cell, options, counts.data());
  LbpHistogram histogram = filled_bins<std::int32_t>(counts, size.area());
  histogram.scale = scale_for(static_cast<double>(cell.area()));
  return histogram;
}

Samples lbp_counts(SamplesView pictures, Size size, const LbpOptions& options) {
  const Size cell = cell_size(size, options);
  if (pictures.cols() != size.area()) {
    throw DataError(std::format("the samples have {} values but a grey picture of {} has {}", pictures.cols(),
                                to_text(size), size.area()));
  }
  return cell.area() <= UINT8_MAX ? count_rows<std::uint8_t>(pictures, size, cell, options)
                                  : count_rows<float>(pictures, size, cell, options);
}

LbpHistogram lbp_histogram_in(SamplesView histograms, std::size_t row, const LbpOptions& options) {
  if (histograms.cols() != options.bins() || histograms.as<double>() != nullptr) {
    throw DataError(std::format("the histograms have {} bins but {} neighbors on a grid of {} make {}, in 8 or 32 bits",
                                histograms.cols(), options.neighbors, to_text(options.grid), options.bins()));
  }
  const auto* bytes = histograms.as<std::uint8_t>();
  LbpHistogram histogram =
      bytes != nullptr ? filled_bins(bytes->row(row)) : filled_bins(histograms.as<float>()->row(row));
  const double pixels = std::rint(histogram.total() / static_cast<double>(options.grid.area()));
  // Comparing multiplies four shares, which must not come to 0.
  const auto least = static_cast<float>(pixels * 1e-9);
  const auto sound = [least](float count) { return count >= least; };
  if (!(pixels >= 1 && pixels <= limits::kImagePixels) || !std::ranges::all_of(histogram.counts, sound)) {
    throw DataError(std::format("histogram {} holds neither counts nor shares of its cells", row));
  }
  histogram.scale = scale_for(pixels);
  if (pixels == 1) recover_counts(histogram);
  return histogram;
}

}  // namespace facespace
