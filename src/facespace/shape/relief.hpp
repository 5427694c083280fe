#pragma once

#include "facespace/shape/surface.hpp"

// Internal: steps on maps of depth, normals and light.
namespace facespace {

/// Larger pictures are reduced to about this area unless a size is asked for.
inline constexpr std::size_t kMostSurfacePixels = 1U << 18;

/// Throws DataError if a picture of this size cannot show a face.
void check_face_size(Size size);

/// The depth whose slopes are nearest to those of the surface's normals, by least squares.
[[nodiscard]] Matrix<float> integrate_normals(ConstView<float> normals);

/// `size` if its area is at most `most_pixels`, and else one of like proportions and about that area.
[[nodiscard]] Size size_within(Size size, std::size_t most_pixels);

/// Each row of `maps`, a grey picture of size `from`, brought to size `to`.
[[nodiscard]] Matrix<float> resized_rows(SamplesView maps, Size from, Size to);

/// Levels that are in proportion to the light; `levels` themselves if gamma is 1.
/// Throws OptionError for a gamma out of range.
[[nodiscard]] Samples without_gamma(const Samples& levels, double gamma);

/// A grey albedo in the colours of `picture`, which has its size; unchanged if that is grey.
[[nodiscard]] Matrix<float> tinted(Matrix<float> albedo, const Image& picture);

/// Between the pixels, by bilinear interpolation. The edge continues outward.
struct MapPlace {
  std::size_t first;  ///< The upper left neighbour.
  std::size_t stride;
  float across;
  float down;

  /// `size` is at least 2 x 2.
  MapPlace(float x, float y, Size size) : stride(size.width) {
    const auto split = [](float at, std::size_t count, float& rest) {
      at = std::max(0.0F, std::min(at, static_cast<float>(count - 1)));  // A NaN becomes 0.
      const int whole = std::min(static_cast<int>(at), static_cast<int>(count) - 2);
      rest = at - static_cast<float>(whole);
      return static_cast<std::size_t>(whole);
    };
    first = split(y, size.height, down) * stride + split(x, size.width, across);
  }

  [[nodiscard]] float in(const float* map) const {
    const float* upper = map + first;
    const float* lower = upper + stride;
    const float top = upper[0] + across * (upper[1] - upper[0]);
    return top + down * (lower[0] + across * (lower[1] - lower[0]) - top);
  }
};

/// For each row of `maps`, its slopes to the right and upward.
struct Slopes {
  Matrix<float> right;
  Matrix<float> up;
};
[[nodiscard]] Slopes slopes_of(ConstView<float> maps, Size size);

}  // namespace facespace
