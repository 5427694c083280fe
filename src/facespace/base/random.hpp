#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace facespace {

/// SplitMix64. Unlike <random>'s distributions, it gives the same draws with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  std::size_t below(std::size_t bound) { return bits() % bound; }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53;
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// Up to `count` different numbers below `bound`, in random order.
  std::vector<std::size_t> choose(std::size_t count, std::size_t bound) {
    std::vector<std::size_t> chosen(bound);
    std::ranges::iota(chosen, std::size_t{0});
    if (count > bound) count = bound;
    for (std::size_t i = 0; i < count; ++i) std::swap(chosen[i], chosen[i + below(bound - i)]);
    chosen.resize(count);
    return chosen;
  }

 private:
  std::uint64_t state_;
};

}  // namespace facespace
