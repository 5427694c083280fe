#include "facespace/recognize/calibrate.hpp"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/lone_distance.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/pair_distances.hpp"
#include "facespace/recognize/trial.hpp"
#include "facespace/recognize/twins.hpp"

namespace facespace {
namespace {

/// A gallery of up to this many has all its pictures measured, which saves queries the work.
constexpr std::size_t kMeasuredWhole = 256;
constexpr std::size_t kLevelsOfLargeGallery = 32;
constexpr std::size_t kPairedStrangers = 120;
/// Pairs are formed within groups of this many, since more pairs of the same images would tell little more.
constexpr std::size_t kPairedAtOnce = 40;
constexpr std::size_t kFolds = 4;
/// On fewer fitted axes, anybody can land beside anybody.
constexpr std::size_t kFewestFittedAxes = 8;
/// Few people say little about the spread, so a wide one counts as much as this many of them.
constexpr double kWideSpreadWeight = 2;
constexpr double kWideSpread = 0.08;
constexpr double kWideOverKnownSpread = 1.3;
/// And the level that is usual on a method's known scale counts as much as this many.
constexpr double kKnownLevelWeight = 3;
/// To take a mere look-alike for a twin would hide the very strangers that the threshold is for.
constexpr double kLeastTwinMargin = 10;
/// Up to this many people, a distance far below any between two of them is evidence too.
constexpr std::size_t kMostForLoneDistance = 9;

/// An enrolled picture in the part of a stranger: its own person is ignored.
struct StandIn {
  Ranking ranking;
  Evidence evidence;
};

ImpostorScores stricter(ImpostorScores a, ImpostorScores b, double false_accept) {
  return a.needed(false_accept) >= b.needed(false_accept) ? std::move(a) : std::move(b);
}

class Calibrator {
 public:
  Calibrator(Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints)
      : model_(model),
        calibration_(model.calibration),
        set_(set),
        prints_(prints),
        scale_(method_row(*model.options.method).scale),
        wanted_(strangers_wanted(model.options)),
        rows_(draw_gallery(set, prints, std::max(wanted_, kMostRows))) {}

  void run(std::vector<std::string>& notes) {
    calibration_ = {.people = set_.person_count(), .images = set_.samples.rows(), .on_known_scale = scale_.has_value()};
    const bool has_cohort = calibration_.people >= kFewestForCohort;
    const bool refits = has_cohort && has_fitted_axes(model_) && model_.vectors.cols() >= kFewestFittedAxes;
    if (refits) calibration_.fitted_spread = kWideSpread;
    const auto drawn =
        std::span(rows_).first(rows_.size() <= kMeasuredWhole ? rows_.size() : std::min(wanted_, rows_.size()));
    std::vector<Ranking> rankings = Trial(model_, set_, rows_, false).rank(drawn);
    measure_gallery(rankings);
    find_twins(stand_ins(rankings));
    twins_.note(notes);

    const std::vector<StandIn> strangers = stand_ins(std::move(rankings));
    if (refits) return measure_refitted(strangers);
    const std::vector<Ranking> probes = held_out();
    if (!has_cohort || (scale_ && calibration_.people <= kMostForLoneDistance)) measure_few(probes, strangers);
    if (has_cohort) {
      calibration_.strangers = scores_of(strangers);
      std::vector<double> pairs;
      append_pairs(strangers, nullptr, pairs);
      calibration_.pairs = sorted(std::move(pairs), calibration_.strangers.people);
    }
    measure_enrolled(probes);
  }

 private:
  [[nodiscard]] SamplesView crop(std::size_t row) const { return model_.gallery.crops().middle_rows(row, 1); }
  [[nodiscard]] std::string_view label(std::size_t row) const { return model_.gallery.records()[row].label; }
  [[nodiscard]] bool is_one_person(std::size_t a, std::size_t b) const {
    return set_.people[a] == set_.people[b] || twins_.are_twins(label(a), label(b));
  }

  [[nodiscard]] Ranking of_others(Ranking ranking) const {
    std::erase_if(ranking.hits, [&](const Hit& hit) { return set_.people[ranking.row] == hit.person; });
    while (!ranking.hits.empty() && is_one_person(ranking.row, ranking.hits[0].row))
      ranking.hits.erase(ranking.hits.begin());
    return ranking;
  }

  [[nodiscard]] std::vector<StandIn> stand_ins(std::vector<Ranking> rankings) const {
    std::vector<StandIn> result;
    for (Ranking& whole : rankings) {
      Ranking ranking = of_others(std::move(whole));
      if (ranking.hits.empty()) continue;
      const Evidence evidence = evidence_of(model_, crop(ranking.row), ranking.hits, ranking.residual);
      result.push_back({std::move(ranking), evidence});
    }
    return result;
  }

  [[nodiscard]] std::vector<double> levels_of(std::span<const Ranking> rankings) const {
    std::vector<double> levels(rankings.size());
    parallel_ranges(rankings.size(), kPairedAtOnce, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        levels[i] =
            plain_cohort(model_, crop(rankings[i].row), of_others(rankings[i]).hits, rankings[i].residual).level;
      }
    });
    return levels;
  }

  /// The median of `spreads`, drawn toward `wide` if there are few people.
  [[nodiscard]] double steadied(std::vector<double> spreads, double wide) const {
    std::erase(spreads, 0);
    const double weight = std::max(static_cast<double>(calibration_.people) - 3, 0.0);
    if (spreads.empty()) return wide;
    return wide * std::pow(quantile(std::move(spreads), 0.5) / wide, weight / (weight + kWideSpreadWeight));
  }

  void measure_gallery(std::span<const Ranking> rankings) {
    std::vector<double> spreads;
    for (const StandIn& stranger :
         stand_ins({std::from_range, rankings.first(std::min(rankings.size(), kPairedStrangers))})) {
      spreads.push_back(stranger.evidence.plain.cohort.spread);
    }
    calibration_.usual_spread =
        steadied(std::move(spreads), scale_ ? kWideOverKnownSpread * scale_->spread : kWideSpread);
    if (calibration_.people == 1) return;
    std::vector<double> levels = levels_of(rankings);
    if (rows_.size() == calibration_.images) {
      calibration_.levels.assign(rows_.size(), Calibration::kNotMeasured);
      for (std::size_t i = 0; i < rankings.size(); ++i)
        calibration_.levels[model_.gallery.arrival()[rankings[i].row]] = levels[i];
    } else {
      // Among all people the nearest are nearer than in the trial.
      std::vector<std::size_t> all(calibration_.images);
      std::ranges::iota(all, 0);
      const auto drawn = std::span(rows_).first(std::min(rows_.size(), kLevelsOfLargeGallery));
      levels = levels_of(Trial(model_, set_, std::move(all), false).rank(drawn));
    }
    calibration_.usual_level = quantile(std::move(levels), 0.5);
    if (scale_) {
      // Among a few people from different cameras, everybody is remote.
      const double weight = kKnownLevelWeight / (kKnownLevelWeight + static_cast<double>(calibration_.people) - 1);
      calibration_.usual_level += weight * std::min(std::log(scale_->others) - calibration_.usual_level, 0.0);
    }
  }

  /// A nearest picture whose level was not measured counts as a usual one, which can only raise the threshold.
  [[nodiscard]] double standout_of(const Evidence& evidence, std::size_t nearest) const {
    const auto level = [&] {
      const std::optional<double> own = calibration_.level_of(model_.gallery.arrival()[nearest]);
      return picture_level(model_.gallery, calibration_, label(nearest), own.value_or(calibration_.usual_level));
    };
    return std::min(calibration_.score(evidence, level).standout, 1e6);
  }

  void find_twins(std::span<const StandIn> strangers) {
    const double needed = ImpostorScores().needed(kTwinRate);
    TwinTally tally(kLeastTwinMargin);
    for (const auto& [ranking, evidence] : strangers) {
      const std::size_t nearest = ranking.hits[0].row;
      tally.add(label(ranking.row), label(nearest), standout_of({evidence.plain}, nearest) - needed);
    }
    twins_ = std::move(tally);
  }

  [[nodiscard]] static ImpostorScores sorted(std::vector<double> standouts, std::size_t people) {
    std::ranges::sort(standouts, std::greater());
    return {std::move(standouts), people};
  }

  [[nodiscard]] ImpostorScores scores_of(std::span<const StandIn> strangers) const {
    std::vector<double> standouts;
    std::set<std::uint32_t> people;
    for (const auto& [ranking, evidence] : strangers) {
      // A distance of nothing is one image under two labels, not a stranger.
      if (log_distance(evidence.plain.distance) < evidence.plain.cohort.mean + std::log(1e-3)) continue;
      standouts.push_back(standout_of(evidence, ranking.hits[0].row));
      people.insert(set_.people[ranking.row]);
    }
    return sorted(std::move(standouts), people.size());
  }

  /// `fitted` is the encoder that ranked the strangers, if its axes are to be trusted.
  void append_pairs(std::span<const StandIn> strangers, const Encoder* fitted, std::vector<double>& standouts) const {
    const std::size_t count = std::min(strangers.size(), fitted != nullptr ? kPairedAtOnce : kPairedStrangers);
    for (std::size_t first = 0; first < count; first += kPairedAtOnce) {
      const auto group = strangers.subspan(first, std::min(kPairedAtOnce, count - first));
      std::vector<std::size_t> rows;
      for (const StandIn& stranger : group) rows.push_back(stranger.ranking.row);
      const Matrix<float> plain = plain_distances_among(model_, select_rows(model_.gallery.crops(), rows));
      const Matrix<float> own =
          fitted != nullptr ? distances_among(*fitted, select_rows(set_.samples, rows)) : Matrix<float>();
      for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
          if (plain(i, j) == 0 || is_one_person(rows[i], rows[j])) continue;
          const double distance = fitted != nullptr ? own(i, j) : 0;
          standouts.push_back(
              calibration_.score_pair(plain(i, j), distance, group[i].evidence, group[j].evidence).standout);
        }
      }
    }
  }

  [[nodiscard]] std::vector<Ranking> held_out() const {
    std::vector<std::size_t> rest = rows_;
    const std::vector<std::size_t> probes = take_probes(rest, set_, 1);
    return probes.empty() ? std::vector<Ranking>() : Trial(model_, set_, std::move(rest), false).rank(probes);
  }

  void measure_few(std::span<const Ranking> probes, std::span<const StandIn> strangers) {
    std::vector<double> within, between;
    for (const Ranking& probe : probes) {
      const auto own = std::ranges::find(probe.hits, set_.people[probe.row], &Hit::person);
      within.push_back(evidence_of(model_, crop(probe.row), {own, 1}, probe.residual, probe.row).plain.distance);
    }
    for (const StandIn& stranger : strangers) between.push_back(stranger.evidence.plain.distance);
    std::erase(within, 0);
    std::erase(between, 0);
    calibration_.lone_distance = lone_distance(model_, within, between);
  }

  void measure_enrolled(std::span<const Ranking> probes) {
    for (const auto& [row, hits, residual] : probes) {
      const bool is_nearest = hits[0].person == set_.people[row];
      calibration_.enrolled.push_back(
          is_nearest ? standout_of(evidence_of(model_, crop(row), hits, residual, row), hits[0].row) : 0);
    }
  }

  /// Fits the axes again without the people who play the strangers. Those who came later on a kept basis are strangers
  /// to its axes already, so `on_own_axes` counts where it is stricter.
  void measure_refitted(std::span<const StandIn> on_own_axes) {
    const std::vector<std::size_t> rows = draw_gallery(set_, prints_, std::max(wanted_, kMostRefittedRows));
    const std::size_t folds = calibration_.people < 2 * kFolds ? calibration_.people : kFolds;
    // People are dealt in drawn order, so that their names do not matter.
    std::map<std::uint32_t, std::size_t> fold_of;
    for (const std::size_t row : rows) fold_of.try_emplace(set_.people[row], fold_of.size() % folds);
    std::vector<StandIn> strangers;
    std::vector<Ranking> probes;
    std::vector<double> spreads, pairs;
    for (std::size_t fold = 0; fold < folds && strangers.size() < wanted_; ++fold) {
      std::vector<std::size_t> enrolled, left_out;
      for (const std::size_t row : rows) (fold_of[set_.people[row]] == fold ? left_out : enrolled).push_back(row);
      if (left_out.empty() || enrolled.empty()) continue;
      left_out.resize(std::min(wanted_ - strangers.size(), left_out.size()));
      // A discriminant needs two images of a person to learn from.
      const std::vector<std::size_t> held = take_probes(enrolled, set_, 2);
      const Trial trial(model_, set_, std::move(enrolled), true);
      const std::vector<StandIn> found = stand_ins(trial.rank(left_out));
      for (const StandIn& stranger : found) spreads.push_back(stranger.evidence.fitted->cohort.spread);
      calibration_.fitted_spread = steadied(spreads, kWideSpread);
      append_pairs(found, &trial.encoder(), pairs);
      strangers.append_range(found);
      probes.append_range(trial.rank(held));
    }
    calibration_.strangers = stricter(scores_of(strangers), scores_of(on_own_axes), model_.options.false_accept);
    calibration_.pairs = sorted(std::move(pairs), calibration_.strangers.people);
    measure_enrolled(probes);
  }

  const Model& model_;
  Calibration& calibration_;  ///< The model's. Each step uses what the earlier ones measured.
  const TrainingSet& set_;
  std::span<const std::uint64_t> prints_;
  std::optional<DistanceScale> scale_;
  std::size_t wanted_;
  std::vector<std::size_t> rows_;  ///< Those that the trials enrol, in drawn order.
  TwinTally twins_;
};

}  // namespace

void calibrate(Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints,
               std::vector<std::string>& notes) {
  const Stage stage("Calibrating");
  Calibrator(model, set, prints).run(notes);
}

void recalibrate(Model& model) {
  if (!model.gallery.has_crops()) return;
  const Calibration earlier = model.calibration;
  calibrate(model, model.training_set(), fingerprints(model.gallery.crops()), model.notes);
  keep_users_calibration(earlier, model);
}

void keep_users_calibration(const Calibration& earlier, Model& model) {
  if (!earlier.by_user) return;
  const double rate = model.options.false_accept;
  if (earlier.needed_standout(rate) > model.calibration.needed_standout(rate)) {
    model.calibration.strangers = earlier.strangers;
    model.calibration.by_user = true;
  }
  model.notes.emplace_back(
      "The model has changed since it was calibrated on your own pictures, so the stricter of that threshold and the "
      "gallery's holds; calibrate it again");
}

}  // namespace facespace
