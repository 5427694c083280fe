#pragma once

#include <cfloat>
#include <optional>
#include <span>
#include <vector>

#include "facespace/recognize/encoder.hpp"

// Turns distances into decisions. A distance alone cannot decide, since new light moves a query away from
// everybody at once; what counts is how far the nearest person stands out from the next ones.
// docs/decisions.md has the method.
namespace facespace {

/// How many people after the nearest one a query is measured against.
inline constexpr std::size_t kCohort = 20;

/// The mean and standard deviation of the logarithms of some people's distances.
struct Cohort {
  explicit Cohort(std::span<const Hit> hits);
  /// Without the nearest of all, who may be the query's own person.
  [[nodiscard]] static Cohort after_first(std::span<const Hit> hits) { return Cohort(hits.subspan(1)); }

  std::size_t size = 0;
  double mean = 0;
  double spread = 0;
};

struct Calibration {
  /// If set, the gallery is too small for a cohort: the standout is this over the distance, and must
  /// exceed 1.
  std::optional<double> greatest_distance;
  std::size_t people = 0;
  double usual_spread = 0;        ///< Steadies the spread of a small cohort.
  std::vector<double> strangers;  ///< The standouts that stand-ins for strangers reached; falling.
  std::vector<double> enrolled;   ///< The same for held-out images of enrolled people; 0 where another was nearer.
  std::vector<double> pairs;  ///< The same for pairs of images of two people; falling, and empty if there were too few.

  /// False for a model that was imported without one: its greatest distance is the largest double.
  [[nodiscard]] bool has_threshold() const { return greatest_distance != DBL_MAX; }
  /// How many standard deviations `distance` lies below the cohort. Higher is surer.
  [[nodiscard]] double standout(double distance, const Cohort& others) const;
  /// The same for the first of a query's nearest people.
  [[nodiscard]] double standout_of_first(std::span<const Hit> hits) const {
    return standout(hits[0].distance, Cohort::after_first(hits));
  }
  /// The same for the distance between two samples, given each one's cohort.
  [[nodiscard]] double standout_of_pair(double distance, const Cohort& a, const Cohort& b) const {
    return (standout(distance, a) + standout(distance, b)) / 2;
  }
  /// The standout that this share of strangers exceeds; a cautious one unless supports(false_accept).
  [[nodiscard]] double needed_standout(double false_accept) const { return needed_among(strangers, false_accept); }
  /// The same for pairs. Without any, the standouts of identifying stand in, which are higher and so more cautious.
  [[nodiscard]] double needed_of_pair(double false_accept) const {
    return needed_among(pairs.empty() ? strangers : pairs, false_accept);
  }
  [[nodiscard]] bool supports(double false_accept) const { return suffice(strangers, false_accept); }
  /// The share of `enrolled` that does not exceed `needed`.
  [[nodiscard]] std::optional<double> false_reject(double needed) const;

  void save(Archive& archive) const;
  [[nodiscard]] static Calibration load(const Archive& archive);

 private:
  [[nodiscard]] double needed_among(std::span<const double> trials, double false_accept) const;
  [[nodiscard]] bool suffice(std::span<const double> trials, double false_accept) const;
};

/// Finite, even for a distance of nothing.
[[nodiscard]] double log_distance(double distance);

/// What the nearest of `people` would reach this often if their log distances were normal and independent: a quantile
/// of Student's t, approximated.
[[nodiscard]] double standout_by_chance(double rate, std::size_t people);

/// Turns distances within a face space into distances from a query that lies `residual` away from it.
void add_residual(std::span<Hit> hits, double residual);

/// A standout on the scale that users see: 0 is surest, and 1 no better than the cohort.
[[nodiscard]] double strangeness_of(double standout);

}  // namespace facespace
