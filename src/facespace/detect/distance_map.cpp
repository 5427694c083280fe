#include "facespace/detect/distance_map.hpp"

#include <bit>
#include <cmath>
#include <format>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/fourier.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/linalg/product.hpp"

// A colour picture is taken as a grey one three times as wide, in which every third window counts.
namespace facespace {
namespace {

/// The side that takes the least work to cover `windows` positions of a kernel.
std::size_t tile_side(std::size_t kernel, std::size_t windows) {
  const auto work = [&](std::size_t side) {
    const std::size_t tiles = (windows + side - kernel) / (side - kernel + 1);
    // The kernels cost about as much as a tile. Larger tiles need more passes, and leave the cache.
    return (tiles + 1.0) * std::pow(side, 1.2);
  };
  std::size_t best = std::bit_ceil(std::max<std::size_t>(kernel, 16));
  for (std::size_t side = 2 * best; side < 16 * kernel; side *= 2) {
    if (work(side) < work(best)) best = side;
  }
  return best;
}

/// The tile whose top left corner is (x, y), with zeros past the edges.
Matrix<double> tile_at(SamplesView from, std::size_t x, std::size_t y, Size size) {
  Matrix<double> tile(size.height, size.width);
  from.visit([&](auto values) {
    for (std::size_t row = 0; row < std::min(size.height, values.rows() - y); ++row) {
      std::copy_n(&values(y + row, x), std::min(size.width, values.cols() - x), tile.row(row).data());
    }
  });
  return tile;
}

/// Adds |Wᵀ f|² for each window f. Two axes share a transform, as its real and its imaginary part.
void add_projected_energy(SamplesView pixels, ConstView<double> axes, Size kernel, MatrixView<double> sums) {
  constexpr std::size_t kAxesAtOnce = 32;
  const Size tile{tile_side(kernel.width, sums.cols()), tile_side(kernel.height, sums.rows())};
  const Size step{tile.width - kernel.width + 1, tile.height - kernel.height + 1};
  const Size tiles{(sums.cols() - 1) / step.width + 1, (sums.rows() - 1) / step.height + 1};
  const detection::Fourier fourier(tile);
  Stage stage("Measuring distances", tiles.area() * axes.rows());
  for (std::size_t first = 0; first < axes.rows(); first += kAxesAtOnce) {
    const std::size_t count = std::min(kAxesAtOnce, axes.rows() - first);
    const auto axis = [&](std::size_t k) {
      return k < count ? tile_at(ConstView<double>(&axes(first + k, 0), kernel.height, kernel.width), 0, 0, tile)
                       : Matrix<double>();
    };
    std::vector<detection::Fourier::Spectrum> spectra((count + 1) / 2);
    parallel_for(spectra.size(), [&](std::size_t i) { spectra[i] = fourier.spectrum(axis(2 * i), axis(2 * i + 1)); });
    parallel_for(tiles.area(), [&](std::size_t index) {
      const std::size_t x = index % tiles.width * step.width;
      const std::size_t y = index / tiles.width * step.height;
      fourier.add_squared_correlations(fourier.spectrum(tile_at(pixels, x, y, tile)), spectra,
                                       sums.middle_rows(y, std::min(step.height, sums.rows() - y))
                                           .middle_cols(x, std::min(step.width, sums.cols() - x)));
      stage.advance(count);
    });
  }
}

/// Calls `use(y, before)` for each row of windows, where before[x] is the sum of the squares left of column x
/// in those rows: a difference of two rows of the integral image.
template <class T, class Use>
void for_each_energy_row(ConstView<T> pixels, std::size_t height, const Use& use) {
  std::vector<double> columns(pixels.cols());
  std::vector<double> before(pixels.cols() + 1);
  const auto add_row = [&](std::size_t y, double sign) {
    for (std::size_t x = 0; x < columns.size(); ++x) columns[x] += sign * pixels(y, x) * pixels(y, x);
  };
  for (std::size_t y = 0; y < pixels.rows(); ++y) {
    add_row(y, 1);
    if (y + 1 < height) continue;
    std::partial_sum(columns.begin(), columns.end(), before.begin() + 1);
    use(y + 1 - height, before);
    add_row(y + 1 - height, -1);
  }
}

bool is_local_minimum(ConstView<float> map, std::size_t x, std::size_t y) {
  for (std::size_t row = y - (y > 0); row < std::min(y + 2, map.rows()); ++row) {
    for (std::size_t col = x - (x > 0); col < std::min(x + 2, map.cols()); ++col) {
      if ((row != y || col != x) && map(row, col) <= map(y, x)) return false;
    }
  }
  return true;
}

}  // namespace

FaceSpaceSearch::FaceSpaceSearch(ConstView<float> eigenfaces, Shape window) : window_(window) {
  if (eigenfaces.cols() != window.values() || window.values() == 0 || eigenfaces.rows() == 0) {
    throw DataError(std::format("{} eigenfaces of {} values do not fit a window of {}", eigenfaces.rows(),
                                eigenfaces.cols(), to_text(window.size)));
  }
  // 1 - |Wᵀ f|² is the squared distance only for orthonormal axes. A Newton step takes out float's rounding.
  Matrix<double> correction = product(eigenfaces, transposed(eigenfaces));
  for (double& value : correction.values()) value *= -0.5;
  for (std::size_t k = 0; k < correction.rows(); ++k) correction(k, k) += 1.5;
  axes_ = product(correction, eigenfaces);
}

Matrix<float> FaceSpaceSearch::map(const Image& image) const {
  // Far above what rounding leaves of a black window's projection, and far below one grey level.
  constexpr double kLeastEnergy = 1e-11;
  const Size size = image.shape.size;
  if (size.width < window_.size.width || size.height < window_.size.height) return {};
  const std::size_t channels = window_.channels;
  const Samples pixels = conform(image, {size, channels}).pixels;
  const Size kernel{window_.size.width * channels, window_.size.height};
  Matrix<double> projected(size.height - kernel.height + 1, pixels.cols() - kernel.width + 1);
  add_projected_energy(pixels, axes_, kernel, projected);
  auto distances = Matrix<float>::uninitialized(projected.rows(), size.width - window_.size.width + 1);
  const auto fill_row = [&](std::size_t y, std::span<const double> before) {
    // Two loops, so that each is vectorised.
    const std::span<double> shares = projected.row(y);
    const std::span<const double> after = before.subspan(kernel.width);
    for (std::size_t x = 0; x < shares.size(); ++x) shares[x] /= std::abs(after[x] - before[x]) + kLeastEnergy;
    const std::span<float> row = distances.row(y);
    for (std::size_t x = 0, step = channels; x < row.size(); ++x)
      row[x] = std::sqrt(std::abs(static_cast<float>(1 - shares[x * step])));
  };
  pixels.visit([&](auto values) { for_each_energy_row(values, kernel.height, fill_row); });
  return distances;
}

std::vector<Face> FaceSpaceSearch::minima(ConstView<float> map, std::optional<std::size_t> count) const {
  const std::size_t wanted = count.value_or(5);
  std::vector<Face> faces;
  const auto keep_best = [&] {
    std::ranges::stable_sort(faces, std::greater(), &Face::score);
    faces.resize(std::min(faces.size(), wanted));
  };
  double limit = HUGE_VAL;  // No window this far can be among the best.
  for (std::size_t y = 0; y < map.rows() && wanted > 0; ++y) {
    for (std::size_t x = 0; x < map.cols(); ++x) {
      if (map(y, x) >= limit || !is_local_minimum(map, x, y)) continue;
      faces.push_back({{x, y, window_.size.width, window_.size.height}, -map(y, x)});
    }
    if (faces.size() / 2 < wanted) continue;
    keep_best();
    limit = -faces.back().score;
  }
  keep_best();
  return faces;
}

}  // namespace facespace
