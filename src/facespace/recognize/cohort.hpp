#pragma once

#include <span>

#include "facespace/recognize/encoder.hpp"

// A distance alone cannot decide, since new light moves a query away from everybody at once. What counts is how far the
// nearest person stands out from the next ones: the T-norm of speaker verification, on logarithms of distances.
namespace facespace {

/// How many people after the nearest one a query is measured against,
inline constexpr std::size_t kCohort = 20;
/// and how many of those show how remote it is.
inline constexpr std::size_t kNearCohort = 10;

/// The logarithms of some people's distances.
struct Cohort {
  /// `hits` are in rising order.
  explicit Cohort(std::span<const Hit> hits);
  /// Without the nearest of all, who may be the query's own person.
  [[nodiscard]] static Cohort after_first(std::span<const Hit> hits) { return Cohort(hits.subspan(1)); }

  /// How many standard deviations `distance` lies below them; 0 if there are none. `usual_spread` steadies the spread
  /// of a small cohort.
  [[nodiscard]] double standout(double distance, double usual_spread) const;

  std::size_t size = 0;
  double mean = 0;
  double spread = 0;
  double level = 0;  ///< The mean of the first kNearCohort.
};

/// Finite, even for a distance of nothing.
[[nodiscard]] double log_distance(double distance);

/// A standout on the scale that users see: 0 is surest, and 1 no better than the cohort.
[[nodiscard]] double strangeness_of(double standout);
[[nodiscard]] double standout_of(double strangeness);

}  // namespace facespace
