#include "facespace/recognize/calibrate.hpp"

#include <cmath>
#include <limits>

#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/pair_distances.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/trial.hpp"

namespace facespace {
namespace {

constexpr std::size_t kPairedStrangers = 120;
/// Pairs are formed within groups of this many, since more pairs of the same images would tell little more.
constexpr std::size_t kPairedAtOnce = 40;
constexpr std::size_t kFewestPairs = 20;

/// One query's nearest people.
struct Ranking {
  std::vector<Hit> hits;
  std::uint32_t own = 0;

  [[nodiscard]] std::vector<Hit> others() const {
    std::vector<Hit> result = hits;
    std::erase_if(result, [&](const Hit& hit) { return hit.person == own; });
    return result;
  }
};

void append_rankings(const Trial& trial, const TrainingSet& set, std::span<const std::size_t> rows,
                     std::vector<Ranking>& rankings) {
  if (rows.empty()) return;
  const Matrix<Hit> hits = trial.search(select_rows(set.samples, rows));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rankings.push_back({{hits.row(i).begin(), hits.row(i).end()}, set.people[rows[i]]});
  }
}

/// For a gallery without a cohort: a distance between those within a person and those between people.
void set_cautious_distance(const TrainOptions& options, std::span<const Ranking> probes,
                           std::span<const Ranking> strangers, Calibration& calibration) {
  std::vector<double> within;
  std::vector<Hit> between;
  for (const Ranking& probe : probes) {
    for (const Hit& hit : probe.hits) {
      if (hit.person == probe.own && hit.distance > 0) within.push_back(hit.distance);
    }
  }
  double least = std::numeric_limits<double>::infinity();
  for (const Ranking& stranger : strangers) {
    const std::vector<Hit> others = stranger.others();
    if (others.empty() || others[0].distance == 0) continue;
    between.push_back(others[0]);
    least = std::min<double>(least, others[0].distance);
  }
  if (const std::optional<DistanceScale>& scale = method_row(*options.method).scale) {
    // With one person, only their own images show whether these pictures are more alike than photographs are.
    const double limit = between.empty() && !within.empty() ? 1.4 * quantile(within, 1) : 0.87 * least;
    calibration.greatest_distance = std::min(scale->same, limit);
    // So few people say little about the spread, so it is taken to be wide.
    calibration.usual_spread = std::max(1.3 * scale->spread, Cohort(between).spread);
  } else if (between.empty()) {
    calibration.greatest_distance = within.empty() ? 0 : 1.1 * quantile(within, 0.75);
  } else if (fits_gallery_closely(options)) {
    // One to three axes leave little room, so there the threshold hugs the person.
    calibration.greatest_distance = within.empty() ? 0.1 * least : std::min(quantile(within, 0.75), 0.25 * least);
  } else {
    calibration.greatest_distance =
        within.empty() ? 0.55 * least : std::min(std::sqrt(quantile(within, 0.5) * least), 0.8 * least);
  }
}

/// Adds the usual spread and the strangers' standouts.
void measure_strangers(std::span<const Ranking> strangers, Calibration& calibration) {
  std::vector<std::vector<Hit>> lists;
  std::vector<double> spreads;
  for (const Ranking& stranger : strangers) {
    std::vector<Hit> others = stranger.others();
    // A distance of nothing is one image under two labels, not a stranger.
    if (others.size() < 3 || others[0].distance <= 1e-5 * others.back().distance) continue;
    spreads.push_back(Cohort::after_first(others).spread);
    lists.push_back(std::move(others));
  }
  if (lists.size() < kFewestForCohort) return;
  calibration.usual_spread = quantile(spreads, 0.5);
  for (const std::vector<Hit>& hits : lists) calibration.strangers.push_back(calibration.standout_of_first(hits));
  std::ranges::sort(calibration.strangers, std::greater());
}

/// Two strangers who are different people.
struct StrangerPair {
  std::size_t a = 0;
  std::size_t b = 0;
  float distance = 0;
};

/// Of the trial's strangers, whose numbers start at `first`.
void append_pairs(const Trial& trial, const TrainingSet& set, std::size_t first, std::vector<StrangerPair>& pairs) {
  const std::size_t end = std::min(first + trial.strangers.size(), kPairedStrangers);
  for (std::size_t group = first; group < end; group += kPairedAtOnce) {
    const auto rows = std::span(trial.strangers).subspan(group - first, std::min(kPairedAtOnce, end - group));
    const Samples samples = select_rows(set.samples, rows);
    const Matrix<float> distances =
        trial.adds_residual ? euclidean_distances_among(samples) : distances_among(*trial.encoder, samples);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (set.people[rows[i]] == set.people[rows[j]] || distances(i, j) == 0) continue;
        pairs.push_back({group + i, group + j, distances(i, j)});
      }
    }
  }
}

void measure_pairs(std::span<const StrangerPair> pairs, std::span<const Ranking> strangers, Calibration& calibration) {
  if (pairs.size() < kFewestPairs) return;
  std::vector<Cohort> cohorts;
  for (const Ranking& stranger : strangers.first(std::min(strangers.size(), kPairedStrangers))) {
    cohorts.push_back(Cohort::after_first(stranger.hits));
  }
  for (const auto& [a, b, distance] : pairs) {
    calibration.pairs.push_back(calibration.standout_of_pair(distance, cohorts[a], cohorts[b]));
  }
  std::ranges::sort(calibration.pairs, std::greater());
}

}  // namespace

Calibration calibrate(const Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints) {
  const Stage stage("Calibrating");
  std::vector<Ranking> probes;
  std::vector<Ranking> strangers;
  std::vector<StrangerPair> pairs;
  Calibration calibration{.people = set.person_count()};
  const bool has_cohort = calibration.people >= kFewestForCohort;
  for_each_trial(model, set, prints, strangers_wanted(model.options), [&](const Trial& trial) {
    if (has_cohort) append_pairs(trial, set, strangers.size(), pairs);
    append_rankings(trial, set, trial.probes, probes);
    append_rankings(trial, set, trial.strangers, strangers);
  });
  if (has_cohort) measure_strangers(strangers, calibration);
  if (calibration.strangers.empty()) {
    set_cautious_distance(model.options, probes, strangers, calibration);
  } else {
    measure_pairs(pairs, strangers, calibration);
  }
  for (const Ranking& probe : probes) {
    const double standout = probe.hits[0].person == probe.own ? calibration.standout_of_first(probe.hits) : 0;
    calibration.enrolled.push_back(std::min(standout, 1e6));
  }
  return calibration;
}

}  // namespace facespace
