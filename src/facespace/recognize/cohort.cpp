#include "facespace/recognize/cohort.hpp"

#include <algorithm>
#include <cmath>

namespace facespace {
namespace {

/// The usual spread counts as much as this many people of a cohort.
constexpr double kUsualSpreadWeight = 3;

}  // namespace

double log_distance(double distance) { return std::log(std::max(distance, 1e-20)); }

Cohort::Cohort(std::span<const Hit> hits) : size(std::min(hits.size(), kCohort)) {
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double value = log_distance(hits[i].distance);
    const double step = value - mean;
    mean += step / static_cast<double>(i + 1);
    squares += step * (value - mean);
    if (i < kNearCohort) level = mean;
  }
  if (size > 1) spread = std::sqrt(squares / static_cast<double>(size - 1));
}

double Cohort::standout(double distance, double usual_spread) const {
  if (size == 0) return 0;
  const auto freedom = static_cast<double>(size - 1);
  const double variance =
      (kUsualSpreadWeight * usual_spread * usual_spread + freedom * spread * spread) / (kUsualSpreadWeight + freedom);
  return (mean - log_distance(distance)) / std::max(std::sqrt(variance), 1e-6);
}

double strangeness_of(double standout) { return standout >= 0 ? 1 / (1 + standout) : 1 - standout; }
double standout_of(double strangeness) { return strangeness <= 1 ? 1 / strangeness - 1 : 1 - strangeness; }

}  // namespace facespace
