#include "facespace/appearance/edge_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/appearance/edge_map.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facespace::appearance::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBins = EdgeMap::kDirections;
using Tag = hn::ScalableTag<float>;

/// Adds the gradients at `levels` to `sums`, each to its two nearest directions.
HWY_INLINE void add_gradients(const float* levels, std::size_t stride, hn::Vec<Tag>* sums) {
  const Tag tag;
  const auto half = hn::Set(tag, 0.70710678F);
  const auto across = hn::LoadU(tag, levels + 1) - hn::LoadU(tag, levels - 1);
  const auto down = hn::LoadU(tag, levels + stride) - hn::LoadU(tag, levels - stride);
  const auto bar = half * hn::Sqrt(hn::MulAdd(across, across, down * down));
  const hn::Vec<Tag> along[kBins / 2] = {across, half * (across - down), hn::Neg(down),
                                         hn::Neg(half * (across + down))};
  for (std::size_t bin = 0; bin < kBins / 2; ++bin) {
    sums[bin] += hn::ZeroIfNegative(along[bin] - bar);
    sums[bin + kBins / 2] += hn::ZeroIfNegative(hn::Neg(along[bin]) - bar);
  }
}

/// Pools the two rows of pixels at `levels` into cells of 2 x 2. Writes whole vectors, so may pass the row's end.
void pool_row(const float* levels, std::size_t stride, std::span<std::uint16_t> cells) {
  const Tag tag;
  const hn::RebindToSigned<Tag> words;
  for (std::size_t cell = 0; cell < cells.size() / kBins; cell += hn::Lanes(tag)) {
    hn::Vec<Tag> sums[2][kBins];
#pragma GCC unroll 2
    for (std::size_t side = 0; side < 2; ++side) {
      for (auto& sum : sums[side]) sum = hn::Zero(tag);
      add_gradients(levels + 2 * cell + side * hn::Lanes(tag), stride, sums[side]);
      add_gradients(levels + 2 * cell + side * hn::Lanes(tag) + stride, stride, sums[side]);
    }
    const auto whole = [&](std::size_t bin) HWY_ATTR {
      const auto sum = hn::ConcatEven(tag, sums[1][bin], sums[0][bin]) + hn::ConcatOdd(tag, sums[1][bin], sums[0][bin]);
      return hn::NearestInt(sum * hn::Set(tag, EdgeMap::kUnit));
    };
    const auto pair = [&](std::size_t bin) HWY_ATTR { return whole(bin) | hn::ShiftLeft<16>(whole(bin + 1)); };
    hn::StoreInterleaved4(pair(0), pair(2), pair(4), pair(6), words,
                          reinterpret_cast<std::int32_t*>(&cells[cell * kBins]));
  }
}

/// Smooths by 1 2 1 in place, which moves the content back by `step`. The last two steps are left undefined.
void smooth_cells(std::span<std::uint16_t> values, std::size_t step) {
  const hn::ScalableTag<std::uint16_t> tag;
  for (std::size_t i = 0; i + 2 * step + hn::Lanes(tag) <= values.size(); i += hn::Lanes(tag)) {
    const auto middle = hn::LoadU(tag, &values[i + step]);
    hn::StoreU(hn::LoadU(tag, &values[i]) + middle + middle + hn::LoadU(tag, &values[i + 2 * step]), tag, &values[i]);
  }
}

/// Returns the mean cell before smoothing. Whole vectors run on into the next row, so the last rows of `view` and
/// of `cells` are spare.
float pool_edges(ConstView<float> view, MatrixView<std::uint16_t> cells) {
  std::uint64_t sum = 0;
  for (std::size_t y = 0; y + 1 < cells.rows(); ++y) {
    pool_row(&view(2 * y + 1, 1), view.stride(), cells.row(y));
    sum += std::accumulate(cells.row(y).begin(), cells.row(y).end(), std::uint32_t{0});
  }
  std::ranges::fill(cells.row(cells.rows() - 1), 0);
  const std::span all(cells.data(), cells.rows() * cells.cols());
  smooth_cells(all, kBins);
  smooth_cells(all, cells.cols());
  return static_cast<float>(sum * kBins) / static_cast<float>(all.size() - cells.cols());
}

/// Writes side x side cells, each between four of the map's. `corner` is the place of the first.
HWY_INLINE void interpolate_cells(ConstView<std::uint16_t> cells, Point corner, std::size_t side, std::uint16_t* out) {
  const hn::Full128<std::uint16_t> tag;
  const auto column = static_cast<int>(corner.x);
  const auto row = static_cast<int>(corner.y);
  const double right = corner.x - column;
  const double below = corner.y - row;
  const auto weight = [&](double share)
                          HWY_ATTR { return hn::Set(tag, static_cast<std::uint16_t>(share * UINT16_MAX)); };
  const std::array weights{weight((1 - right) * (1 - below)), weight(right * (1 - below)), weight((1 - right) * below),
                           weight(right * below)};
  for (std::size_t y = 0; y < side; ++y) {
    for (std::size_t x = 0; x < side; ++x, out += kBins) {
      const std::uint16_t* upper = &cells(row + 2 * y, (column + 2 * x) * kBins);
      const std::uint16_t* lower = upper + cells.stride();
      hn::StoreU(
          hn::MulHigh(hn::LoadU(tag, upper), weights[0]) + hn::MulHigh(hn::LoadU(tag, upper + kBins), weights[1]) +
              hn::MulHigh(hn::LoadU(tag, lower), weights[2]) + hn::MulHigh(hn::LoadU(tag, lower + kBins), weights[3]),
          tag, out);
    }
  }
}

/// Writes the root of each value's share of `faint` and all the values.
template <std::size_t kCount>
HWY_INLINE void write_roots(const std::uint16_t* values, float faint, std::uint8_t* out) {
  constexpr float kUsualLevel = 64;
  const hn::CappedTag<float, kCount> tag;
  const hn::RebindToSigned<decltype(tag)> wholes;
  const auto load = [&](std::size_t i) HWY_ATTR {
    return hn::ConvertTo(tag, hn::PromoteTo(wholes, hn::LoadU(hn::Rebind<std::uint16_t, decltype(tag)>(), values + i)));
  };
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i < kCount; i += hn::Lanes(tag)) sum += load(i);
  const auto factor =
      hn::Set(tag, kUsualLevel * kUsualLevel * kCount) / (hn::SumOfLanes(tag, sum) + hn::Set(tag, faint));
  const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
  for (std::size_t i = 0; i < kCount; i += hn::Lanes(tag)) {
    hn::StoreU(hn::DemoteTo(bytes, hn::NearestInt(hn::Sqrt(load(i) * factor))), bytes, out + i);
  }
}

template <std::size_t kSide>
void describe_by(ConstView<std::uint16_t> cells, std::span<const Point> places, const Affine& to_cells, float faint,
                 std::uint8_t* out) {
  constexpr std::size_t kCount = kSide * kSide * kBins;
  constexpr std::size_t kBatch = 8;  // Values that were just stored in parts are slow to load as a whole.
  constexpr double kReach = kSide - 1;
  const std::size_t columns = cells.cols() / kBins;
  const Point last{static_cast<double>(columns) - 4 - 2 * kReach, static_cast<double>(cells.rows()) - 5 - 2 * kReach};
  std::uint16_t values[kBatch][kCount];
  for (std::size_t first = 0; first < places.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, places.size() - first);
    for (std::size_t i = 0; i < count; ++i) {
      const Point at = to_cells(places[first + i]) - Point{kReach, kReach};
      interpolate_cells(cells, {std::clamp(at.x, 0.0, last.x), std::clamp(at.y, 0.0, last.y)}, kSide, values[i]);
    }
    for (std::size_t i = 0; i < count; ++i, out += kCount) write_roots<kCount>(values[i], faint * kSide * kSide, out);
  }
}

void describe_places(ConstView<std::uint16_t> cells, std::span<const Point> places, const Affine& to_cells,
                     EdgeMap::Reach reach, float faint, std::uint8_t* out) {
  if (reach == EdgeMap::Reach::cell) return describe_by<1>(cells, places, to_cells, faint, out);
  describe_by<EdgeMap::kPatchSide>(cells, places, to_cells, faint, out);
}

}  // namespace facespace::appearance::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::appearance {

HWY_EXPORT(pool_edges);
HWY_EXPORT(describe_places);

Window window_around(std::span<const Point> points, double scale, double margin) {
  const auto near = [](Point at) { return Point{std::clamp(at.x, -1.5, 1.5), std::clamp(at.y, -1.5, 1.5)}; };
  const Bounds bounds = bounds_of(points);
  return {Bounds{near(bounds.low), near(bounds.high)}.grown(margin / scale), scale};
}

EdgeMap::EdgeMap(const Cutout& cutout, const Affine& pose, double scale, std::span<const Point> shapes) {
  constexpr double kMargin = 12;
  constexpr float kSmoothingGain = 16;
  constexpr double kFirstCell = 3.5;  // The pixel on which the first cell is centred after smoothing.
  const Affine upright = pose.inverse();
  const Window window = window_around(upright(shapes), scale, kMargin);
  const Size grid{std::max(window.size.width / 2 - 1, detection::kVectorLanes), window.size.height / 2 - 1};
  const Matrix<float> view = cutout.view(pose * window.to_pixels.inverse(), {2 * grid.width + 2, 2 * grid.height + 3});
  cells_ = Matrix<std::uint16_t>::uninitialized(grid.height + 1, grid.width * kDirections);
  faint_ = 0.15F * kSmoothingGain * HWY_DYNAMIC_DISPATCH(pool_edges)(view, cells_) + kUnit;
  from_picture_ = Affine::similarity(0.5, 0, {-kFirstCell / 2, -kFirstCell / 2}) * window.to_pixels * upright;
}

void EdgeMap::describe(std::span<const Point> places, Reach reach, std::uint8_t* out) const {
  HWY_DYNAMIC_DISPATCH(describe_places)(cells_, places, from_picture_, reach, faint_, out);
}

}  // namespace facespace::appearance
#endif
