#include "facespace/evaluate/scores.hpp"

#include <algorithm>
#include <limits>

#include "facespace/recognize/model.hpp"
#include "facespace/recognize/recognizer.hpp"

namespace facespace::evaluation {
namespace {

/// Past about this many comparisons with other people in a plan, an even sample of them stands in.
constexpr std::size_t kMostOtherDistances = 2'000'000;

/// Some images of the pool, put to a model of a split.
struct Queries {
  std::span<const std::size_t> images;
  Samples crops;
};

class Examiner {
 public:
  Examiner(const Pool& pool, const Split& split, std::size_t index, const Recognizer& model)
      : pool_(pool), split_(split), index_(index), model_(model) {}

  /// Keeps every `stride`-th distance to another person in `others`.
  std::vector<Outcome> rank(const Queries& queries, std::size_t stride, std::vector<float>& others) const {
    const std::size_t people = model_.gallery().people().size();
    std::vector<Outcome> outcomes(queries.images.size());
    std::vector<std::vector<float>> kept(outcomes.size());
    for_each_batch(outcomes.size(), [&](std::size_t begin, std::size_t end) {
      const Matrix<Hit> hits = model_.model().search(queries.crops.middle_rows(begin, end - begin), people);
      for (std::size_t i = begin; i < end; ++i) {
        const std::span<const Hit> ranking = hits.row(i - begin);
        outcomes[i] = outcome_of(queries.images[i], ranking);
        for (std::size_t place = (i + index_) % stride; outcomes[i].rank && place < people; place += stride) {
          if (place + 1 != outcomes[i].rank) kept[i].push_back(ranking[place].distance);
        }
      }
    });
    for (const std::vector<float>& distances : kept) others.append_range(distances);
    return outcomes;
  }

  void decide(const Queries& queries, Scores& scores) const {
    const std::vector<Answer> answers = model_.identify(queries.crops);
    for (std::size_t i = 0; i < answers.size(); ++i) {
      const std::string& label = pool_.images[queries.images[i]].label;
      const auto strangeness = static_cast<float>(answers[i].strangeness);
      if (model_.gallery().find(label)) {
        scores.named.add(answers[i].label() == label);
        const bool is_nearest = answers[i].candidates.front().label == label;
        scores.enrolled_strangeness.push_back(is_nearest ? strangeness : std::numeric_limits<float>::infinity());
      } else {
        scores.strangers_passed.add(answers[i].verdict == Verdict::match);
        scores.stranger_strangeness.push_back(strangeness);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t image_of(const Hit& hit) const {
    return split_.training[model_.gallery().arrival()[hit.row]];
  }

  [[nodiscard]] Outcome outcome_of(std::size_t image, std::span<const Hit> ranking) const {
    Outcome outcome{image, index_, image_of(ranking[0]), ranking[0].distance};
    const auto own =
        std::ranges::find(ranking, pool_.people[image], [&](const Hit& hit) { return pool_.people[image_of(hit)]; });
    if (own != ranking.end()) {
      outcome.rank = own - ranking.begin() + 1;
      outcome.own_nearest = image_of(*own);
      outcome.own_distance = own->distance;
    }
    return outcome;
  }

  const Pool& pool_;
  const Split& split_;
  std::size_t index_;
  const Recognizer& model_;
};

}  // namespace

std::vector<Scores> score_split(const Run& run, const Plan& plan, std::size_t index) {
  const Split split = plan.split(index);
  const Recognizer whole(train_model(gallery_of(run.pool.images, run.crops, split.training), run.options, {},
                                     run.decides ? Purpose::deciding : Purpose::ranking));
  const Queries test{split.test, select_rows(run.crops.samples, split.test)};
  const std::size_t stride = 1 + plan.count * split.test.size() * whole.gallery().people().size() / kMostOtherDistances;

  std::vector<Scores> all(std::max<std::size_t>(run.components.size(), 1));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool cut = !run.components.empty() && run.components[i] < whole.subspace()->components();
    const Recognizer model = cut ? whole.with_components(run.components[i]) : whole;
    const Examiner examiner(run.pool, split, index, model);
    Scores& scores = all[i];
    scores.method = model.method();
    scores.notes.assign(whole.notes().begin(), whole.notes().end());
    if (model.subspace() != nullptr) scores.components = model.subspace()->components();
    if (run.ranks) scores.outcomes = examiner.rank(test, stride, scores.other_distances);
    if (run.decides) examiner.decide(test, scores);
    if (run.test_training) {
      std::vector<float> unused;
      scores.training_outcomes = examiner.rank({split.training, select_rows(run.crops.samples, split.training)},
                                               split.training.size(), unused);
    }
  }
  return all;
}

}  // namespace facespace::evaluation
