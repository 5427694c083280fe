#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/recognize/decider.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/instalments.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/pair_distances.hpp"
#include "facespace/recognize/picture_quality.hpp"
#include "facespace/recognize/recognizer.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

bool is_blank_for(const Model& model, SamplesView crop) {
  return is_blank(crop, model.gallery.layout()) && shows_something(model.gallery.crops(), model.gallery.layout());
}

Verdict decide(const Model& model, SamplesView crop, double standout, double needed, double likeness, double distance) {
  const FaceCheck& check = model.face_check;
  if (standout > needed && !(std::isfinite(needed) && check.doubts_match(model, crop, likeness, standout > 2 * needed)))
    return Verdict::match;
  return check.is_face(model, crop, likeness, distance) ? Verdict::unknown : Verdict::not_a_face;
}

void answer_batch(const Instalments& all, SamplesView crops, std::size_t top, double needed,
                  std::span<Answer> answers) {
  const Model& model = all.first();
  std::vector<double> residuals(crops.rows(), -1);
  const Findings found = all.search(crops, std::max(top, kCohort + 1), residuals);
  const Matrix<Hit>& hits = found.hits;
  const FaceSpace* space = model.face_space.get();
  const std::vector<double> likeness = space != nullptr ? space->likeness(crops) : std::vector(crops.rows(), 1.0);
  for (std::size_t i = 0; i < crops.rows(); ++i) {
    Answer& answer = answers[i];
    for (std::size_t k = 0; k < std::min(top, hits.cols()); ++k) {
      const Record& record = found.record(i, k);
      answer.candidates.push_back({record.label, hits(i, k).distance, record.source, hits(i, k).row});
    }
    const SamplesView crop = crops.middle_rows(i, 1);
    const Score score = score_query(all, crop, found, i, residuals[i]);
    answer.strangeness = strangeness_of(score.standout);
    answer.verdict = decide(model, crop, score.standout, needed, likeness[i], hits(i, 0).distance);
    if (answer.verdict == Verdict::match && std::isfinite(needed) && is_blank_for(model, crop))
      answer.verdict = Verdict::not_a_face;
    if (answer.verdict == Verdict::unknown) answer.advice = advice_for(model.calibration, score, needed);
    if (space != nullptr) answer.face_space_distance = std::sqrt(1 - likeness[i] * likeness[i]);
    if (residuals[i] >= 0) answer.face_space_distance = residuals[i];
  }
}

}  // namespace

std::vector<Answer> Recognizer::identify(SamplesView crops, const QueryOptions& options) const {
  const double needed = needed_standout(learned(), options);
  check_crops(crops, layout());
  std::vector<Answer> answers(crops.rows());
  instalments_->prepare();
  for_each_batch(crops.rows(), [&](std::size_t begin, std::size_t end) {
    answer_batch(*instalments_, crops.middle_rows(begin, end - begin), options.top, needed,
                 std::span(answers).subspan(begin));
  });
  return answers;
}

std::vector<Answer> Recognizer::identify(std::span<const Entry> entries, const QueryOptions& options) const {
  // Only this many decoded crops are held at a time.
  const std::size_t part_size = std::max<std::size_t>((32U << 20) / layout().values, 16);
  const FaceChoice choice = options.face_choice(Faces::all);
  std::vector<Answer> answers;
  for (std::size_t first = 0; first < entries.size(); first += part_size) {
    const auto [part, faces] =
        learned().decode(entries.subspan(first, std::min(part_size, entries.size() - first)), choice);
    std::vector<Answer> found = identify(part.samples, options);
    for (std::size_t i = 0; i < found.size(); ++i) {
      Answer& answer = answers.emplace_back(std::move(found[i]));
      answer.entry = first + part.entries[i];
      if (faces.empty()) continue;
      answer.face = faces[i];
      if (!answer.face && learned().options.treat_as == TreatAs::photos) answer.verdict = Verdict::not_a_face;
    }
    for (const Failure& failure : part.failures)
      answers.push_back({.error = failure.message, .entry = first + failure.entry});
  }
  std::ranges::stable_sort(answers, {}, &Answer::entry);
  for (Answer& answer : answers) answer.source = entries[answer.entry].source;
  return answers;
}

std::vector<std::string> Recognizer::predict(std::span<const Entry> entries) const {
  const Dataset decoded = learned().decode(entries, Faces::largest).dataset;
  refuse_failures(decoded.failures);
  check_crops(decoded.samples, layout());
  std::vector<std::string> labels(decoded.samples.rows());
  instalments_->prepare();
  for_each_batch(labels.size(), [&](std::size_t begin, std::size_t end) {
    const Findings found = instalments_->search(decoded.samples.middle_rows(begin, end - begin), 1);
    for (std::size_t i = begin; i < end; ++i) labels[i] = found.record(i - begin, 0).label;
  });
  return labels;
}

std::vector<std::uint32_t> Recognizer::predict(SamplesView crops) const {
  check_crops(crops, layout());
  const Model& all = model();
  all.prepare();
  std::vector<std::uint32_t> people(crops.rows());
  for_each_batch(crops.rows(), [&](std::size_t begin, std::size_t end) {
    const Matrix<Hit> hits = all.search(crops.middle_rows(begin, end - begin), 1);
    for (std::size_t i = begin; i < end; ++i) people[i] = hits(i - begin, 0).person;
  });
  return people;
}

Matrix<float> Recognizer::distances(SamplesView crops) const {
  check_crops(crops, layout());
  const Model& all = model();
  all.prepare();
  auto result = Matrix<float>::uninitialized(crops.rows(), all.gallery.size());
  for_each_batch(crops.rows(), [&](std::size_t begin, std::size_t end) {
    all.index->compare(all.features(crops.middle_rows(begin, end - begin)),
                       result.view().middle_rows(begin, end - begin));
  });
  return result;
}

Verification Recognizer::verify(const Entry& a, const Entry& b, const QueryOptions& options) const {
  options.validate();
  const Model& model = instalments_->searched();
  model.require_threshold();
  const Samples crops = crops_of(std::array{a, b}, options.face_choice_for_pair());
  std::array<double, 2> residuals{};
  const Matrix<Hit> hits = instalments_->search(crops, kCohort + 1, residuals).hits;
  const auto evidence = [&](std::size_t i) {
    if (is_blank_for(model, crops.middle_rows(i, 1))) throw DataError((i == 0 ? a : b).source, kBlankProblem);
    return evidence_of(model, crops.middle_rows(i, 1), hits.row(i), residuals[i]);
  };
  const double distance = distances_among(*model.encoder, model.features(crops))(0, 1);
  const bool is_plain = !has_fitted_axes(model) && !model.adds_residual() && !model.encoder->uses_labels();
  const double plain = is_plain ? distance : plain_distances_among(model, crops)(0, 1);
  const Score score = model.calibration.score_pair(plain, distance, evidence(0), evidence(1));
  const std::optional<double> outright = outright_threshold(model, options);
  const double needed =
      outright ? standout_of(*outright)
               : model.calibration.needed_of_pair(options.false_accept.value_or(model.options.false_accept));
  return {score.standout > needed, distance, strangeness_of(score.standout), strangeness_of(needed),
          advice_for(model.calibration, score, needed)};
}

Verification Recognizer::verify_claim(const Entry& entry, std::string_view label, const QueryOptions& options) const {
  const std::optional<std::size_t> person = gallery().find(label);
  if (!person) {
    throw DataError(std::format("nobody is enrolled as '{}'; `facespace info` lists the people", label));
  }
  label = gallery().people()[*person];
  // A closed set would accept any stranger who happens to be nearest to the claimed person.
  const QueryOptions open{.top = gallery().people().size(),
                          .false_accept = options.false_accept.value_or(learned().options.false_accept),
                          .threshold = outright_threshold(learned(), options)};
  const Answer answer = identify(crops_of({&entry, 1}, options.face_choice(Faces::single)), open).front();
  const auto claimed = std::ranges::find(answer.candidates, label, &Candidate::label);
  return {.same = answer.label() == label,
          .distance = claimed->distance,
          .strangeness = claimed == answer.candidates.begin() ? answer.strangeness : 1,
          .threshold = strangeness_of(needed_standout(learned(), open)),
          .advice = claimed == answer.candidates.begin() ? answer.advice : std::nullopt};
}

}  // namespace facespace
