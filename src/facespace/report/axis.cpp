#include "facespace/report/axis.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "facespace/report/page.hpp"

namespace facespace::report {
namespace {

constexpr double kTiny = 1e-12;

double normal_deviate(double share) {
  double deviate = 0;
  for (int halvings = 0; halvings < 20; ++halvings) {
    const double step = std::ldexp(4.0, -halvings);
    deviate += std::erfc(-deviate / std::numbers::sqrt2) / 2 < share ? step : -step;
  }
  return deviate;
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Ruler::Ruler(const Axis& axis, std::span<const double> values) : scale_(axis.scale) {
  low_ = axis.low.value_or(values.empty() ? 0 : std::ranges::min(values));
  high_ = axis.high.value_or(values.empty() ? 1 : std::ranges::max(values));
  if (!axis.categories.empty()) {
    fit_categories(axis.categories);
  } else if (scale_ == Scale::log) {
    fit_log(axis);
  } else if (scale_ == Scale::normal) {
    for (const double share : {0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95}) add_tick(share, axis);
  } else {
    fit_linear(axis);
  }
}

void Ruler::fit_categories(std::span<const std::string> names) {
  constexpr std::size_t kMostNames = 8;
  constexpr std::size_t kLetters = 64;
  low_ = -0.5;
  high_ = static_cast<double>(names.size()) - 0.5;
  const std::size_t stride = (names.size() + kMostNames - 1) / kMostNames;
  for (std::size_t i = 0; i < names.size(); i += stride) {
    ticks_.push_back({static_cast<double>(i), shortened(names[i], kLetters * stride / names.size())});
  }
}

void Ruler::fit_linear(const Axis& axis) {
  if (!(high_ > low_)) {
    const double room = axis.percent ? 0.05 : std::max(1.0, std::abs(low_));
    axis.high&& !axis.low ? low_ = high_ - room : high_ = low_ + room;
  }
  const double step = std::max(round_step((high_ - low_) / 6), scale_ == Scale::whole ? 1.0 : 0.0);
  const double first = std::floor(low_ / step + 1e-9);
  const int steps = static_cast<int>(std::ceil(high_ / step - 1e-9) - first);
  if (!axis.low) low_ = first * step;
  if (!axis.high) high_ = (first + steps) * step;
  for (int i = 0; i <= steps; ++i) add_tick((first + i) * step + 0.0, axis);
}

void Ruler::fit_log(const Axis& axis) {
  const int first = static_cast<int>(std::floor(std::log10(std::max(low_, kTiny))));
  const int last = std::max(static_cast<int>(std::ceil(std::log10(std::max(high_, kTiny)))), first + 1);
  if (!axis.low) low_ = std::pow(10, first);
  if (!axis.high || !(high_ > low_)) high_ = std::pow(10, last);
  for (int power = first; power <= last; ++power) {
    for (const double factor : {1, 2, 5}) {
      if (factor == 1 || high_ / low_ < 500) add_tick(factor * std::pow(10, power), axis);
    }
  }
}

void Ruler::add_tick(double value, const Axis& axis) {
  if (std::abs(position(value) - 0.5) > 0.501) return;
  ticks_.push_back({value, axis.percent ? std::format("{:g}%", 100 * value) : std::format("{:g}", value)});
}

double Ruler::transformed(double value) const {
  if (scale_ == Scale::log) return std::log(std::max(value, kTiny));
  return scale_ == Scale::normal ? normal_deviate(value) : value;
}

double Ruler::position(double value) const {
  const double start = transformed(low_);
  return (transformed(value) - start) / (transformed(high_) - start);
}

}  // namespace facespace::report
