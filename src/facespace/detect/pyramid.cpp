#include "facespace/detect/pyramid.hpp"

#include <array>

#include "facespace/image/convert.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/detect/pyramid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facespace::detection::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Replaces each offset by the 2 x 2 pixels there, a byte each. Plain loads beat vector gathers at this.
HWY_NOINLINE void fetch_squares(ConstView<std::uint8_t> pixels, std::span<std::uint32_t> words) {
  const std::uint8_t* const upper = pixels.data();
  const std::uint8_t* const lower = upper + pixels.stride();
#pragma GCC unroll 8
  for (std::uint32_t& word : words) {
    std::array<std::uint16_t, 2> pairs{};
    hwy::CopyBytes<2>(upper + word, pairs.data());
    hwy::CopyBytes<2>(lower + word, &pairs[1]);
    word = pairs[0] | static_cast<std::uint32_t>(pairs[1]) << 16;
  }
}

void sample_level(ConstView<std::uint8_t> pixels, Size size, const Grid& grid, MatrixView<float> out) {
  const hn::ScalableTag<float> reals;
  const hn::ScalableTag<std::int32_t> wholes;
  const auto last_x = hn::Set(reals, size.width - 1.0F);
  const auto last_y = hn::Set(reals, size.height - 1.0F);
  const auto stride = hn::Set(wholes, static_cast<std::int32_t>(pixels.stride()));
  auto shares = Matrix<float>::uninitialized(2, out.cols());
  auto words = Matrix<std::int32_t>::uninitialized(1, out.cols());
  for (std::size_t row = 0; row < out.rows(); ++row) {
    const Place start = grid.to_picture({0, static_cast<float>(row)});
    auto columns = hn::Iota(reals, 0);
    for (std::size_t col = 0; col < out.cols(); col += hn::Lanes(reals)) {
      auto x = hn::MulAdd(columns, hn::Set(reals, grid.across.real()), hn::Set(reals, start.real()));
      auto y = hn::MulAdd(columns, hn::Set(reals, grid.across.imag()), hn::Set(reals, start.imag()));
      x = hn::Min(hn::Max(x, hn::Zero(reals)), last_x);
      y = hn::Min(hn::Max(y, hn::Zero(reals)), last_y);
      const auto left = hn::ConvertTo(wholes, x);
      const auto top = hn::ConvertTo(wholes, y);
      hn::Store(x - hn::ConvertTo(reals, left), reals, &shares(0, col));
      hn::Store(y - hn::ConvertTo(reals, top), reals, &shares(1, col));
      hn::Store(top * stride + left, wholes, &words(0, col));
      columns += hn::Set(reals, hn::Lanes(reals));
    }
    fetch_squares(pixels, {reinterpret_cast<std::uint32_t*>(words.data()), words.size()});
    for (std::size_t col = 0; col < out.cols(); col += hn::Lanes(reals)) {
      const auto along = [&](auto pair) HWY_ATTR {
        const auto first = hn::ConvertTo(reals, pair & hn::Set(wholes, 255));
        const auto second = hn::ConvertTo(reals, hn::ShiftRight<8>(pair) & hn::Set(wholes, 255));
        return hn::MulAdd(second - first, hn::Load(reals, &shares(0, col)), first);
      };
      const auto square = hn::Load(wholes, &words(0, col));
      const auto upper = along(square);
      const auto lower = along(hn::ShiftRight<16>(square));
      hn::Store(hn::MulAdd(lower - upper, hn::Load(reals, &shares(1, col)), upper), reals, &out(row, col));
    }
  }
}

void halve_level(ConstView<std::uint8_t> pixels, Size half, MatrixView<std::uint8_t> out) {
  for (std::size_t y = 0; y < half.height; ++y) {
    const std::uint8_t* HWY_RESTRICT upper = &pixels(2 * y, 0);
    const std::uint8_t* HWY_RESTRICT lower = &pixels(2 * y + 1, 0);
    std::uint8_t* HWY_RESTRICT row = &out(y, 0);
    for (std::size_t x = 0; x < half.width; ++x) {
      row[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) / 4;
    }
  }
}

}  // namespace facespace::detection::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace::detection {

HWY_EXPORT(sample_level);
HWY_EXPORT(halve_level);

Pyramid::Level::Level(Size size) : size(size), pixels(size.height + 1, size.width + sizeof(std::int32_t)) {}

Pyramid::Pyramid(const Image& image) {
  constexpr std::size_t kSmallestSide = 16;
  const Size size = image.shape.size;
  levels_.emplace_back(size);
  conform(image, {size}).pixels.visit([&](auto grey) {
    for (std::size_t y = 0; y < size.height; ++y) {
      std::ranges::transform(grey.row(y), levels_[0].pixels.row(y).begin(), [](auto level) -> std::uint8_t {
        if constexpr (std::is_integral_v<decltype(level)>) return level;
        return level > 0 ? std::lrint(std::min<float>(level, 255)) : 0;
      });
    }
  });
  for (Size half{size.width / 2, size.height / 2}; std::min(half.width, half.height) >= kSmallestSide;
       half = {half.width / 2, half.height / 2}) {
    Level next(half);
    HWY_DYNAMIC_DISPATCH(halve_level)(levels_.back().pixels, half, next.pixels);
    levels_.push_back(std::move(next));
  }
}

bool Pyramid::contains(Place place) const {
  return place.real() >= -0.5F && place.imag() >= -0.5F && place.real() <= size().width - 0.5F &&
         place.imag() <= size().height - 0.5F;
}

Matrix<float> Pyramid::sample(const Grid& grid) const {
  // Longer steps would skip pixels; a lower limit would blur.
  constexpr float kLongestStep = 1.75F;
  const Place half_pixel(0.5F, 0.5F);
  Grid at = grid;
  std::size_t level = 0;
  for (; level + 1 < levels_.size() && std::norm(at.across) > kLongestStep * kLongestStep; ++level) {
    at = {(at.origin - half_pixel) / 2.0F, at.across / 2.0F, at.down / 2.0F, at.size};
  }
  auto out = Matrix<float>::uninitialized(grid.size.height, padded(grid.size.width));
  HWY_DYNAMIC_DISPATCH(sample_level)(levels_[level].pixels, levels_[level].size, at, out);
  return out;
}

}  // namespace facespace::detection
#endif
