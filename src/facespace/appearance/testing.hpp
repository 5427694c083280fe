#pragma once

#include <algorithm>
#include <cmath>

#include "facespace/appearance/appearance.hpp"
#include "facespace/appearance/geometry.hpp"
#include "facespace/base/random.hpp"
#include "facespace/testing/testing.hpp"

// Made-up objects with known points, for tests.
namespace facespace::testing {

/// A bright five-fingered blob with a dark spot, on noise. Its outline has `points` - 1 points; the last is
/// the spot.
struct Hand {
  static constexpr Size kSize{96, 80};

  explicit Hand(std::uint64_t seed, std::size_t points = 8) {
    using namespace appearance;
    Random random(seed);
    const Affine pose = Affine::similarity(random.uniform(20, 25), random.uniform(-0.2, 0.2),
                                           {random.uniform(42, 54), random.uniform(36, 44)});
    const double spread = random.uniform(0.1, 0.25);
    const double lean = random.uniform(0, 0.2);
    const auto radius = [&](double angle) { return 1 + spread * std::cos(5 * angle) + lean * std::sin(2 * angle); };
    const Point spot{random.uniform(0.2, 0.4), -0.3};
    for (std::size_t i = 0; i + 1 < points; ++i) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(points - 1);
      landmarks.push_back(pose(radius(angle) * Point{std::cos(angle), std::sin(angle)}));
    }
    landmarks.push_back(pose(spot));
    const double skin = random.uniform(120, 170);
    const auto ramp = [&](double depth) { return std::clamp(0.5 + depth * pose.scale() / 2, 0.0, 1.0); };
    Matrix<std::uint8_t> pixels(kSize.height, kSize.width);
    const Affine back = pose.inverse();
    for (std::size_t y = 0; y < kSize.height; ++y) {
      for (std::size_t x = 0; x < kSize.width; ++x) {
        const Point at = back({static_cast<double>(x), static_cast<double>(y)});
        const double shown = ramp(radius(std::atan2(at.y, at.x)) - length(at)) - ramp(0.25 - length(at - spot));
        pixels(y, x) = static_cast<std::uint8_t>(40 + std::max(shown, 0.0) * skin + random.uniform(0, 8));
      }
    }
    picture = {{kSize}, std::move(pixels)};
    entry = {.source = "hand" + std::to_string(seed), .content = picture};
    set_landmarks(entry, landmarks);
  }

  Landmarks landmarks;
  Image picture;
  Entry entry;
};

inline std::vector<Entry> hands(std::size_t count, std::size_t points = 8) {
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < count; ++i) entries.push_back(Hand(i, points).entry);
  return entries;
}

}  // namespace facespace::testing
