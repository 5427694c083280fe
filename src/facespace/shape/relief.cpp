#include "facespace/shape/relief.hpp"

#include <format>
#include <numbers>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/linalg/product.hpp"

namespace facespace {
namespace {

/// The eigenvectors of the second difference along a line with free ends, which are cosines.
struct CosineBasis {
  Matrix<float> vectors;
  std::vector<float> values;

  explicit CosineBasis(std::size_t n) : vectors(n, n) {
    const double step = std::numbers::pi / static_cast<double>(2 * n);
    std::vector<float> wave(4 * n);
    for (std::size_t i = 0; i < wave.size(); ++i)
      wave[i] = static_cast<float>(std::cos(step * static_cast<double>(i)) * std::sqrt(2.0 / static_cast<double>(n)));
    for (std::size_t k = 0; k < n; ++k) {
      values.push_back(static_cast<float>(2 - 2 * std::cos(2 * step * static_cast<double>(k))));
      for (std::size_t i = 0, phase = k; i < n; ++i) {
        vectors(k, i) = k == 0 ? wave[0] / std::numbers::sqrt2_v<float> : wave[phase];
        phase += 2 * k;
        if (phase >= wave.size()) phase -= wave.size();
      }
    }
  }
};

/// The right side of Poisson's equation: what the slopes between neighbours ask of each pixel.
Matrix<float> slope_demands(ConstView<float> normals) {
  constexpr float kLeastFacing = 0.25F;  // Steeper normals are mostly noise, and would tear the surface.
  Matrix<float> demands(normals.rows(), normals.cols() / 3);
  const auto ask = [&](std::size_t x, std::size_t y, std::size_t down) {
    const float* own = &normals(y, 3 * x);
    const float* next = &normals(y + down, 3 * (x + 1 - down));
    const float rise =
        (down != 0 ? own[1] + next[1] : -own[0] - next[0]) / std::max(own[2] + next[2], 2 * kLeastFacing);
    demands(y, x) -= rise;
    demands(y + down, x + 1 - down) += rise;
  };
  for (std::size_t y = 0; y < demands.rows(); ++y) {
    for (std::size_t x = 0; x < demands.cols(); ++x) {
      if (x + 1 < demands.cols()) ask(x, y, 0);
      if (y + 1 < demands.rows()) ask(x, y, 1);
    }
  }
  return demands;
}

/// Shifts the depth so that its mean over the middle of the picture is 0, which makes that the pivot.
void centre_depth(MatrixView<float> depth) {
  const MatrixView<float> middle =
      depth.middle_rows(depth.rows() / 4, depth.rows() / 2).middle_cols(depth.cols() / 4, depth.cols() / 2);
  double sum = 0;
  for (std::size_t y = 0; y < middle.rows(); ++y) {
    for (const float value : middle.row(y)) sum += value;
  }
  const auto mean = static_cast<float>(sum / static_cast<double>(middle.rows() * middle.cols()));
  for (std::size_t y = 0; y < depth.rows(); ++y) {
    for (float& value : depth.row(y)) value -= mean;
  }
}

}  // namespace

void check_face_size(Size size) {
  if (const auto [least, most] = std::minmax(size.width, size.height); least < 8 || most > 8 * least)
    throw DataError("a shape needs pictures of at least 8x8, with neither side more than 8 times the other");
}

Matrix<float> integrate_normals(ConstView<float> normals) {
  const CosineBasis down(normals.rows());
  const CosineBasis across(normals.cols() / 3);
  Matrix<float> waves =
      product<float>(product<float>(down.vectors, slope_demands(normals)), transposed(across.vectors));
  waves(0, 0) = 0;
  for (std::size_t y = 0; y < waves.rows(); ++y) {
    for (std::size_t x = y == 0 ? 1 : 0; x < waves.cols(); ++x) waves(y, x) /= down.values[y] + across.values[x];
  }
  Matrix<float> depth = product<float>(product<float>(transposed(down.vectors), waves), across.vectors);
  centre_depth(depth);
  return depth;
}

Size size_within(Size size, std::size_t most_pixels) {
  if (size.area() <= most_pixels) return size;
  const double factor = std::sqrt(static_cast<double>(most_pixels) / static_cast<double>(size.area()));
  const auto reduced = [&](std::size_t side) {
    return std::max<std::size_t>(std::lround(factor * static_cast<double>(side)), 2);
  };
  return {reduced(size.width), reduced(size.height)};
}

Matrix<float> resized_rows(SamplesView maps, Size from, Size to) {
  auto result = Matrix<float>::uninitialized(maps.rows(), to.area());
  parallel_ranges(maps.rows(), grain_for(maps.cols()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      conform_into(as_image(maps.middle_rows(i, 1), {from}), {to}, result.row(i));
  });
  return result;
}

Samples without_gamma(const Samples& levels, double gamma) {
  if (!(gamma >= 0.2 && gamma <= 5)) throw OptionError(std::format("gamma is {}; use 0.2 to 5", gamma));
  if (gamma == 1) return levels;
  Matrix<float> light = levels.to<float>();
  for (float& value : light.values())
    value = 255 * std::pow(std::clamp(value / 255, 0.0F, 1.0F), static_cast<float>(gamma));
  return light;
}

Matrix<float> tinted(Matrix<float> albedo, const Image& picture) {
  if (picture.shape.channels == 1) return albedo;
  Matrix<float> colours = picture.pixels.to<float>();
  const Matrix<float> grey = conform(picture, {picture.shape.size}).pixels.to<float>();
  for (std::size_t i = 0; i < colours.size(); ++i)
    colours.data()[i] =
        albedo.data()[i / 3] * (std::abs(colours.data()[i]) + 0.5F) / (std::abs(grey.data()[i / 3]) + 0.5F);
  return colours;
}

Slopes slopes_of(ConstView<float> maps, Size size) {
  Slopes slopes{{maps.rows(), maps.cols()}, {maps.rows(), maps.cols()}};
  for (std::size_t i = 0; i < maps.rows(); ++i) {
    const ConstView<float> map(maps.row(i).data(), size.height, size.width);
    for (std::size_t y = 0; y < size.height; ++y) {
      const std::size_t above = std::max<std::size_t>(y, 1) - 1;
      const std::size_t below = std::min(y + 1, size.height - 1);
      for (std::size_t x = 0; x < size.width; ++x) {
        const std::size_t left = std::max<std::size_t>(x, 1) - 1;
        const std::size_t right = std::min(x + 1, size.width - 1);
        slopes.right(i, y * size.width + x) = (map(y, right) - map(y, left)) * (right - left == 2 ? 0.5F : 1);
        slopes.up(i, y * size.width + x) = (map(above, x) - map(below, x)) * (below - above == 2 ? 0.5F : 1);
      }
    }
  }
  return slopes;
}

}  // namespace facespace
