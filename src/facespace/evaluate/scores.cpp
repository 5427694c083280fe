#include "facespace/evaluate/scores.hpp"

#include <algorithm>
#include <limits>

#include "facespace/evaluate/ranking.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/recognizer.hpp"

namespace facespace::evaluation {
namespace {

/// Past about this many comparisons with other people in a plan, an even sample of them stands in.
constexpr std::size_t kMostOtherDistances = 2'000'000;

void decide(const Pool& pool, const Recognizer& model, const Queries& queries, Scores& scores) {
  const std::vector<Answer> answers = model.identify(queries.crops);
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const std::string& label = pool.images[queries.images[i]].label;
    const auto strangeness = static_cast<float>(answers[i].strangeness);
    if (model.gallery().find(label)) {
      scores.named.add(answers[i].label() == label);
      const bool is_nearest = answers[i].candidates.front().label == label;
      scores.enrolled_strangeness.push_back(is_nearest ? strangeness : std::numeric_limits<float>::infinity());
    } else {
      scores.strangers_passed.add(answers[i].verdict == Verdict::match);
      scores.stranger_strangeness.push_back(strangeness);
    }
  }
}

}  // namespace

std::vector<Scores> score_split(const Run& run, const Plan& plan, std::size_t index) {
  const Split split = plan.split(index);
  const Recognizer whole(train_model(gallery_of(run.pool.images, run.crops, split.training), run.options, {},
                                     run.decides ? Purpose::deciding : Purpose::ranking));
  const Queries test{split.test, select_rows(run.crops.samples, split.test)};
  const std::size_t stride =
      1 + plan.count * split.test.size() * people_measured(whole.gallery().people().size()) / kMostOtherDistances;

  std::vector<Scores> all(std::max<std::size_t>(run.components.size(), 1));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool cut = !run.components.empty() && run.components[i] < whole.subspace()->components();
    const Recognizer model = cut ? whole.with_components(run.components[i]) : whole;
    const Ranker ranker(run.pool, split, index, model.model());
    Scores& scores = all[i];
    scores.method = model.method();
    scores.notes.assign(whole.notes().begin(), whole.notes().end());
    if (model.subspace() != nullptr) scores.components = model.subspace()->components();
    if (run.ranks) scores.outcomes = ranker.rank(test, stride, scores.other_distances);
    if (run.decides) decide(run.pool, model, test, scores);
    if (run.test_training) {
      std::vector<float> unused;
      scores.training_outcomes =
          ranker.rank({split.training, select_rows(run.crops.samples, split.training)}, split.training.size(), unused);
    }
  }
  return all;
}

}  // namespace facespace::evaluation
