#include "facespace/recognize/impostor_scores.hpp"

#include <algorithm>
#include <cmath>

namespace facespace {
namespace {

/// A rate that few trials reach is read from an exponential tail, fitted to this highest share of them.
constexpr double kTailShare = 0.25;
constexpr double kFewestToCount = 20;
constexpr double kCautiousTailStart = 1.6;
constexpr double kCautiousExcess = 1.1;
/// The cautious tail counts as much as this many independent standouts in the measured one, and ever less
/// once there are more than kFewPeople.
constexpr double kCautiousTailWeight = 6;
constexpr double kFewPeople = 8;

}  // namespace

double ImpostorScores::needed(double false_accept, double fewer_chances) const {
  const double cautious = kCautiousTailStart + kCautiousExcess * std::log(kTailShare / false_accept / fewer_chances);
  const auto count = static_cast<double>(standouts.size());
  const auto tail = static_cast<std::size_t>(kTailShare * count);
  if (tail == 0) return cautious;
  double measured = standouts[static_cast<std::size_t>(false_accept * count)];
  if (false_accept < kTailShare && false_accept * count < kFewestToCount) {
    double excess = 0;
    for (std::size_t i = 0; i < tail; ++i) excess += (standouts[i] - standouts[tail]) / static_cast<double>(tail);
    measured = standouts[tail] + excess * std::log(kTailShare / false_accept);
  }
  // A low tail may be an accident of few trials, but a high one is a warning.
  const auto trust = static_cast<double>(std::min(tail, people));
  const double weight =
      kCautiousTailWeight / (measured > cautious ? 3 : 1) / std::pow(std::max(trust / kFewPeople, 1.0), 2);
  return (trust * measured + weight * cautious) / (trust + weight);
}

}  // namespace facespace
