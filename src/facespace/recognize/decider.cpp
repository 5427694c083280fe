#include "facespace/recognize/decider.hpp"

#include <cmath>

#include "facespace/base/error.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/twins.hpp"

namespace facespace {
namespace {

/// With few people, a standout that falls short by less than this might have passed among more.
constexpr double kNearMiss = 2;

double measure_level(const Instalments& all, Findings::Place picture) {
  const SamplesView crop = picture.part->gallery.crops().middle_rows(picture.row, 1);
  double residual = 0;
  const Findings found = all.search(crop, kNearCohort + 1, {&residual, 1});
  std::vector<Hit> others;
  for (std::size_t k = 0; k < found.hits.cols(); ++k) {
    if (found.record(0, k).label != picture.record().label) others.push_back(found.hits(0, k));
  }
  return plain_cohort(all.searched(), crop, others, residual).level;
}

}  // namespace

std::optional<double> outright_threshold(const Model& model, const QueryOptions& options) {
  return options.threshold || options.false_accept ? options.threshold : model.options.threshold;
}

double needed_standout(const Model& model, const QueryOptions& options) {
  options.validate();
  if (options.closed_set) return -HUGE_VAL;
  if (!options.threshold && !options.false_accept && model.options.closed_set) return -HUGE_VAL;
  model.require_threshold();
  const std::optional<double> outright = outright_threshold(model, options);
  return outright ? standout_of(*outright)
                  : model.calibration.needed_standout(options.false_accept.value_or(model.options.false_accept));
}

Score score_query(const Instalments& all, SamplesView crop, const Findings& found, std::size_t index, double residual) {
  const Model& model = all.searched();
  return model.calibration.score(evidence_of(model, crop, found.hits.row(index), residual), [&] {
    const Findings::Place nearest = found.place(index, 0);
    std::optional<double> level;
    if (nearest.part == &model) level = model.calibration.level_of(model.gallery.arrival()[nearest.row]);
    if (!level) level = all.level_of(found.hits(index, 0).row, [&] { return measure_level(all, nearest); });
    return picture_level(model.gallery, model.calibration, nearest.record().label, *level);
  });
}

void note_twins(const Instalments& all, const Gallery& newcomers, std::vector<std::string>& notes) {
  constexpr std::size_t kMostPeople = 32;
  constexpr std::size_t kMostOfEach = 3;
  if (!newcomers.has_crops()) return;
  const double needed = all.first().calibration.needed_standout(kTwinRate);
  TwinTally tally;
  for (std::size_t person = 0; person < std::min(newcomers.people().size(), kMostPeople); ++person) {
    const std::string& label = newcomers.people()[person];
    if (all.knows(label)) continue;
    const std::size_t first = newcomers.starts()[person];
    for (std::size_t row = first; row < std::min(newcomers.starts()[person + 1], first + kMostOfEach); ++row) {
      const SamplesView crop = newcomers.crops().middle_rows(row, 1);
      double residual = 0;
      const Findings found = all.search(crop, kCohort + 1, {&residual, 1});
      tally.add(label, found.record(0, 0).label, score_query(all, crop, found, 0, residual).standout - needed);
    }
  }
  tally.note(notes);
}

std::optional<std::string> advice_for(const Calibration& calibration, Score score, double needed) {
  if (score.standout > needed) return std::nullopt;
  if (score.standout + score.discount > needed) {
    return "The likeness may come from a light, pose, blur or camera in which too few people are enrolled; enrol "
           "several other people under the same conditions";
  }
  if (calibration.lone_distance && (*calibration.lone_distance == 0 || score.standout > needed - kNearMiss)) {
    return "Too few people are enrolled to be sure; enrol more pictures or people, or calibrate on some strangers";
  }
  return std::nullopt;
}

}  // namespace facespace
