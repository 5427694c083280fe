#include "facespace/recognize/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace facespace {
namespace {

/// The usual spread counts as much as this many people of a cohort.
constexpr double kUsualSpreadWeight = 3;
constexpr double kTailShare = 0.25;
/// Strangers seldom pass this, whatever the gallery.
constexpr double kClearStandout = 6.5;
/// Where trials are too few, a cautious tail counts as much as this many of their highest.
constexpr double kCautiousTailWeight = 6;
constexpr double kCautiousTailStart = 2.3;
constexpr double kCautiousExcess = 1.1;

std::vector<Option> settings_of(Calibration& calibration) {
  return {{"greatest-distance", "D", calibration.greatest_distance, ""},
          {"people", "C", calibration.people, ""},
          {"usual-spread", "S", calibration.usual_spread, ""}};
}

}  // namespace

double log_distance(double distance) { return std::log(std::max(distance, 1e-20)); }

Cohort::Cohort(std::span<const Hit> hits) : size(std::min(hits.size(), kCohort)) {
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double value = log_distance(hits[i].distance);
    const double step = value - mean;
    mean += step / static_cast<double>(i + 1);
    squares += step * (value - mean);
  }
  if (size > 1) spread = std::sqrt(squares / static_cast<double>(size - 1));
}

double Calibration::standout(double distance, const Cohort& others) const {
  double deviations = 0;
  if (others.size != 0) {
    const auto freedom = static_cast<double>(others.size - 1);
    const double variance = (kUsualSpreadWeight * std::pow(usual_spread, 2) + freedom * std::pow(others.spread, 2)) /
                            (kUsualSpreadWeight + freedom);
    deviations = (others.mean - log_distance(distance)) / std::max(std::sqrt(variance), 1e-6);
  }
  if (!greatest_distance) return deviations;
  if (distance == 0) return std::numeric_limits<double>::infinity();
  return std::max(*greatest_distance / distance, usual_spread > 0 ? deviations / kClearStandout : 0);
}

bool Calibration::suffice(std::span<const double> trials, double false_accept) const {
  const auto independent = static_cast<double>(std::min(trials.size(), people * (people - 1)));
  return !greatest_distance && independent * false_accept > 0.999;
}

// A rate that few trials reach is read from an exponential tail, fitted to the highest quarter of them.
double Calibration::needed_among(std::span<const double> trials, double false_accept) const {
  if (greatest_distance) return 1;
  const auto count = static_cast<double>(trials.size());
  if (false_accept >= kTailShare || false_accept * count >= 20) {
    return trials[static_cast<std::size_t>(false_accept * count)];
  }
  const std::size_t tail = std::min(std::max<std::size_t>(kTailShare * count, 3), trials.size() - 1);
  // The highest 2% are clipped: they may be one person under two labels.
  const double highest = trials[trials.size() / 50];
  double excess = 0;
  for (std::size_t i = 0; i < tail; ++i) excess += (std::min(trials[i], highest) - trials[tail]) / tail;
  const double steps = std::log(static_cast<double>(tail) / count / false_accept);
  // Real people resemble each other, so a fit below chance is an accident of few trials.
  const double fitted = std::max(trials[tail] + excess * steps, standout_by_chance(false_accept, people));
  if (suffice(trials, false_accept)) return fitted;
  const double cautious = kCautiousTailStart + kCautiousExcess * std::log(kTailShare / false_accept);
  const double trust = static_cast<double>(std::min(tail, people));
  return std::max((trust * fitted + kCautiousTailWeight * cautious) / (trust + kCautiousTailWeight), highest);
}

std::optional<double> Calibration::false_reject(double needed) const {
  if (enrolled.empty()) return std::nullopt;
  return static_cast<double>(std::ranges::count_if(enrolled, [&](double value) { return value <= needed; })) /
         static_cast<double>(enrolled.size());
}

void Calibration::save(Archive& archive) const {
  Calibration copy = *this;
  archive.put_options("calibration.settings", settings_of(copy));
  archive.put_numbers("calibration.strangers", strangers);
  archive.put_numbers("calibration.enrolled", enrolled);
  if (!pairs.empty()) archive.put_numbers("calibration.pairs", pairs);
}

Calibration Calibration::load(const Archive& archive) {
  Calibration result{.strangers = archive.numbers("calibration.strangers"),
                     .enrolled = archive.numbers("calibration.enrolled")};
  if (archive.has("calibration.pairs")) result.pairs = archive.numbers("calibration.pairs");
  Archive::expect(result.pairs.size() != 1, "calibration.pairs");
  archive.get_options("calibration.settings", settings_of(result));
  Archive::expect(result.greatest_distance || (result.strangers.size() > 1 && result.people > 2),
                  "calibration.strangers");
  return result;
}

double standout_by_chance(double rate, std::size_t people) {
  const auto cohort = static_cast<double>(std::min(people - 1, kCohort));
  const double freedom = cohort - 1 + kUsualSpreadWeight;
  const double level = -2 * std::log(rate / (cohort + 1));
  const double normal_square = level - std::log(2 * std::numbers::pi * level);
  return std::sqrt((1 + 1 / cohort) * freedom * std::expm1(normal_square * (freedom - 1.5) / std::pow(freedom - 1, 2)));
}

void add_residual(std::span<Hit> hits, double residual) {
  for (Hit& hit : hits) hit.distance = static_cast<float>(std::sqrt(hit.distance * hit.distance + residual * residual));
}

double strangeness_of(double standout) { return standout >= 0 ? 1 / (1 + standout) : 1 - standout; }

}  // namespace facespace
