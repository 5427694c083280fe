#include "facespace/recognize/trial.hpp"

#include <map>

#include "facespace/base/error.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

constexpr std::size_t kFolds = 4;
constexpr std::size_t kMostProbes = 60;

/// At most about `most` rows in drawn order, spread evenly over as many people as leaves each a few images.
std::vector<std::size_t> draw_gallery(const TrainingSet& set, std::span<const std::uint64_t> prints, std::size_t most) {
  std::vector<std::size_t> rows = draw_rows(prints, prints.size());
  if (rows.size() <= most) return rows;
  const std::size_t usual_images = std::min<std::size_t>(rows.size() / set.person_count(), 5);
  std::size_t places = std::min(set.person_count(), most / usual_images);
  const std::size_t most_images = most / places;
  std::vector<std::size_t> taken(set.person_count());
  std::vector<std::size_t> drawn;
  for (const std::size_t row : rows) {
    std::size_t& own = taken[set.people[row]];
    if (own == most_images || (own == 0 && places == 0)) continue;
    places -= own++ == 0 ? 1 : 0;
    drawn.push_back(row);
  }
  return drawn;
}

/// Moves up to a fifth of each person's rows, and at least one, into the result, but leaves each person
/// `keep`.
std::vector<std::size_t> take_probes(std::vector<std::size_t>& rows, const TrainingSet& set, std::size_t keep) {
  std::vector<std::size_t> allowed(set.person_count());
  for (const std::size_t row : rows) ++allowed[set.people[row]];
  for (std::size_t& count : allowed) count = count > keep ? std::max<std::size_t>(count / 5, 1) : 0;
  std::vector<std::size_t> probes;
  std::vector<std::size_t> rest;
  for (const std::size_t row : rows) {
    const bool take = probes.size() < kMostProbes && allowed[set.people[row]] > 0;
    allowed[set.people[row]] -= take ? 1 : 0;
    (take ? probes : rest).push_back(row);
  }
  rows = std::move(rest);
  return probes;
}

/// Enrols `rows`, with an encoder fitted to them alone if `refit`.
Trial make_trial(const Model& model, const TrainingSet& set, std::vector<std::size_t> rows, bool refit) {
  // A discriminant needs two images of a person to learn from.
  Trial trial{.encoder = model.encoder,
              .probes = take_probes(rows, set, refit ? 2 : 1),
              .adds_residual = decides_with_residual(model.options)};
  std::ranges::sort(rows);
  std::vector<std::uint32_t> people;
  for (const std::size_t row : rows) {
    if (trial.people.empty() || trial.people.back() != set.people[row]) trial.people.push_back(set.people[row]);
    people.push_back(trial.people.size() - 1);
  }
  trial.starts = starts_of(people);
  if (refit) {
    const TrainingSet part{set.layout, select_rows(set.samples, rows), people, nullptr, set.memo};
    std::vector<std::string> unused_notes;
    trial.encoder = method_row(*model.options.method).train(part, model.options, unused_notes);
    trial.memo = part.memo;
    trial.index = trial.encoder->index(trial.encoder->encode(part.samples));
  } else {
    trial.index = trial.encoder->index(select_rows(model.vectors, rows));
  }
  return trial;
}

Trial refit_if_possible(const Model& model, const TrainingSet& set, const std::vector<std::size_t>& rows) {
  try {
    return make_trial(model, set, rows, true);
  } catch (const DataError&) {    // This part of the gallery has no variance,
  } catch (const OptionError&) {  // or fewer axes than are to be dropped.
  }
  return make_trial(model, set, rows, false);
}

}  // namespace

Matrix<Hit> Trial::search(SamplesView queries) const {
  auto hits = Matrix<Hit>::uninitialized(queries.rows(), std::min(kCohort + 2, people.size()));
  std::vector<double> residuals(queries.rows());
  index->prepare(starts);
  for_each_batch(queries.rows(), [&](std::size_t begin, std::size_t end) {
    index->search(queries.middle_rows(begin, end - begin), starts, hits.view().middle_rows(begin, end - begin),
                  std::span(residuals).subspan(begin, end - begin));
  });
  for (std::size_t i = 0; adds_residual && i < queries.rows(); ++i) add_residual(hits.row(i), residuals[i]);
  for (Hit& hit : hits.values()) hit.person = people[hit.person];
  return hits;
}

void for_each_trial(const Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints,
                    std::size_t wanted, const std::function<void(const Trial&)>& visit) {
  const bool refit = fits_gallery_closely(model.options) || model.encoder->chose_close_fit();
  const std::vector<std::size_t> rows =
      draw_gallery(set, prints, std::max(wanted, refit ? kMostRefittedRows : kMostRows));
  if (!refit || set.person_count() < kFewestForCohort) {
    Trial trial = refit ? refit_if_possible(model, set, rows) : make_trial(model, set, rows, false);
    trial.strangers.assign(rows.begin(), rows.begin() + std::min(wanted, rows.size()));
    return visit(trial);
  }
  const std::size_t folds = set.person_count() < 2 * kFolds ? set.person_count() : kFolds;
  // People are dealt in drawn order, so that their names do not matter.
  std::map<std::uint32_t, std::size_t> fold_of;
  for (const std::size_t row : rows) fold_of.try_emplace(set.people[row], fold_of.size() % folds);
  for (std::size_t fold = 0; fold < folds && wanted > 0; ++fold) {
    std::vector<std::size_t> enrolled;
    std::vector<std::size_t> strangers;
    for (const std::size_t row : rows) (fold_of[set.people[row]] == fold ? strangers : enrolled).push_back(row);
    if (strangers.empty() || enrolled.empty()) continue;
    Trial trial = refit_if_possible(model, set, enrolled);
    strangers.resize(std::min(wanted, strangers.size()));
    wanted -= strangers.size();
    trial.strangers = std::move(strangers);
    visit(trial);
  }
}

}  // namespace facespace
