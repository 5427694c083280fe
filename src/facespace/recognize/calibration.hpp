#pragma once

#include <cfloat>
#include <functional>
#include <optional>
#include <vector>

#include "facespace/recognize/cohort.hpp"
#include "facespace/recognize/impostor_scores.hpp"

// Turns distances into decisions. docs/decisions.md has the method.
namespace facespace {

/// Below this many people there is no cohort to speak of.
inline constexpr std::size_t kFewestForCohort = 5;

/// A distance, and those that it is measured against.
struct Comparison {
  double distance = 0;
  Cohort cohort;
};

/// What a query's nearest people say.
struct Evidence {
  /// By a measure that knows nothing of the gallery's labels, and so treats members and strangers alike.
  Comparison plain;
  std::optional<Comparison> fitted;  ///< On the method's closely fitted axes, if it has such.
};

/// How remote an enrolled picture is: the levels of cohorts, as Cohort::level.
struct PictureLevel {
  double own = 0;
  double person = 0;  ///< The usual one among that person's pictures.
};

struct Score {
  double standout = 0;  ///< Higher is surer.
  double discount = 0;  ///< What was taken off because the other people are not seen under the same conditions.
};

struct Calibration {
  /// Set for an imported model, which has no pictures to measure: the standout is this over the distance, and must
  /// exceed 1.
  std::optional<double> greatest_distance;

  std::size_t people = 0;       ///< Of the gallery that was measured,
  std::size_t images = 0;       ///< and 0 in a file from before there were levels.
  bool on_known_scale = false;  ///< Whether the method has a DistanceScale.
  double usual_spread = 0;
  double usual_level = 0;
  /// With few people: the distance that 1% of strangers come within, or 0 if nothing tells.
  std::optional<double> lone_distance;
  std::optional<double> fitted_spread;  ///< Set if Evidence::fitted is to be trusted.
  /// For the measured pictures in order of arrival; kNotMeasured for those that were not drawn.
  std::vector<double> levels;
  static constexpr double kNotMeasured = DBL_MAX;

  ImpostorScores strangers;
  ImpostorScores pairs;          ///< For two pictures of different people.
  bool by_user = false;          ///< Whether `strangers` are real ones that the user gave.
  std::vector<double> enrolled;  ///< The standouts of held-out images of enrolled people; 0 where another was nearer.

  /// False for a model that was imported without one: its greatest distance is the largest double.
  [[nodiscard]] bool has_threshold() const { return greatest_distance != DBL_MAX; }
  /// Whether it must be measured again for a gallery that has grown to `count` images.
  [[nodiscard]] bool is_outgrown_by(std::size_t count) const;

  /// Of the picture that came in this place, if it was measured.
  [[nodiscard]] std::optional<double> level_of(std::size_t arrival) const;

  /// `nearest` is asked about the nearest picture only where that can matter.
  [[nodiscard]] Score score(const Evidence& evidence, const std::function<PictureLevel()>& nearest) const;
  /// For two pictures at these distances from each other, against the cohorts of both.
  [[nodiscard]] Score score_pair(double plain, double fitted, Evidence a, Evidence b) const;

  /// The standout that this share of strangers exceeds.
  [[nodiscard]] double needed_standout(double false_accept) const;
  [[nodiscard]] double needed_of_pair(double false_accept) const;
  /// Whether enough strangers were tried to have seen that share.
  [[nodiscard]] bool supports(double false_accept) const;
  /// The share of `enrolled` that does not exceed `needed`.
  [[nodiscard]] std::optional<double> false_reject(double needed) const;

  void save(Archive& archive) const;
  [[nodiscard]] static Calibration load(const Archive& archive);

 private:
  /// For a pair that lies `remoteness` further from the other people than is usual, in log distance.
  [[nodiscard]] double discount_for(double remoteness, double most) const;
  [[nodiscard]] double discounted(const Evidence& evidence, double discount) const;
};

}  // namespace facespace
