#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/decider.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/recognizer.hpp"

namespace facespace {
namespace {

constexpr std::size_t kFewestStrangers = 20;

/// The user's test pictures, less those that are enrolled themselves.
struct TestPictures {
  std::vector<std::size_t> members;  ///< Rows of the decoded samples.
  std::vector<std::size_t> strangers;
  std::size_t stranger_people = 0;
};

TestPictures sort_out(const Gallery& gallery, const Collection& images, const Dataset& decoded,
                      std::vector<std::string>& notes) {
  const std::set enrolled(std::from_range, fingerprints(gallery.crops()));
  const std::vector<std::uint64_t> prints = fingerprints(decoded.samples);
  TestPictures sorted;
  std::set<std::string_view> labels;
  for (std::size_t row = 0; row < prints.size(); ++row) {
    if (enrolled.contains(prints[row])) continue;
    const std::optional<std::string>& label = images.entries[decoded.entries[row]].label;
    const bool is_member = label && gallery.find(*label);
    (is_member ? sorted.members : sorted.strangers).push_back(row);
    if (!is_member) labels.insert(label ? std::string_view(*label) : "");
  }
  // One folder of strangers, or none, says nothing of who is who.
  sorted.stranger_people = labels.size() > 1 ? labels.size() : sorted.strangers.size();
  if (const std::size_t known = prints.size() - sorted.members.size() - sorted.strangers.size(); known != 0) {
    notes.push_back(std::format("Left out {} of the pictures for being enrolled", known));
  }
  if (!sorted.strangers.empty() && sorted.strangers.size() < kFewestStrangers) {
    throw DataError(
        std::format("only {} of the pictures are of people who are not enrolled; give at least {}, and 100 "
                    "for a rate of 1%",
                    sorted.strangers.size(), kFewestStrangers));
  }
  return sorted;
}

void measure_test_pictures(const std::shared_ptr<Model>& model, const Collection& images, bool skip_bad) {
  const Dataset decoded = model->decode(images.entries);
  accept_decoded(images, decoded, skip_bad, model->notes);
  const TestPictures pictures = sort_out(model->gallery, images, decoded, model->notes);
  const auto answers_for = [&](std::span<const std::size_t> rows) {
    return Recognizer(model).identify(select_rows(decoded.samples, rows));
  };
  const auto standout = [](const Answer& answer) { return std::min(standout_of(answer.strangeness), 1e6); };
  Calibration& calibration = model->calibration;
  if (!pictures.strangers.empty()) {
    if (calibration.lone_distance == 0) {
      // It only sets the scale, on which the strangers then set the threshold.
      const Answer nearest = std::ranges::min(answers_for(pictures.strangers), {},
                                              [](const Answer& answer) { return answer.candidates[0].distance; });
      calibration.lone_distance = std::hypot(nearest.candidates[0].distance,
                                             model->adds_residual() ? nearest.face_space_distance.value_or(0) : 0);
    }
    ImpostorScores scores{.people = pictures.stranger_people};
    for (const Answer& answer : answers_for(pictures.strangers)) scores.standouts.push_back(standout(answer));
    std::ranges::sort(scores.standouts, std::greater());
    calibration.strangers = std::move(scores);
    calibration.by_user = true;
  }
  if (pictures.members.empty()) return;
  const std::vector<Answer> answers = answers_for(pictures.members);
  calibration.enrolled.clear();
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const bool is_nearest =
        answers[i].candidates[0].label == images.entries[decoded.entries[pictures.members[i]]].label;
    calibration.enrolled.push_back(is_nearest ? standout(answers[i]) : 0);
  }
}

}  // namespace

std::vector<Option> options_of(CalibrateOptions& options) {
  return {
      {"false-accept", "RATE", options.false_accept, "The share of strangers that may pass. By default the model's"},
      {"threshold", "T", options.threshold, "Set outright the strangeness below which a picture matches"},
      {"skip-bad", options.skip_bad, "Leave out files that cannot be read instead of stopping"}};
}

Recognizer Recognizer::calibrate(const Collection& images, const CalibrateOptions& options) const {
  QueryOptions{.false_accept = options.false_accept, .threshold = options.threshold}.validate();
  if (!gallery().has_crops()) {
    throw ModelError("the model holds no images, so it cannot be calibrated; import it with --threshold");
  }
  const std::shared_ptr<Model> result = model().copy();
  result->sums = model().sums;
  result->options.false_accept = options.false_accept.value_or(result->options.false_accept);
  result->options.threshold = options.threshold;
  result->options.closed_set = false;
  if (!result->calibration.by_user) recalibrate(*result);
  result->complete();
  if (!images.entries.empty()) measure_test_pictures(result, images, options.skip_bad);
  return Recognizer(result);
}

}  // namespace facespace
