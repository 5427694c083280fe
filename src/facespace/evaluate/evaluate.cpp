#include "facespace/evaluate/evaluate.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/evaluate/summary.hpp"

namespace facespace {
namespace evaluation {
namespace {

/// Where the open-set figures come from.
enum class Strangers { none, in_test_set, half_of_people };

/// Only the calling thread hears an interruption, so splits run side by side only where each is short.
bool has_short_splits(SamplesView samples) {
  return samples.rows() <= 1000 && samples.rows() * samples.cols() <= std::size_t{1} << 23;
}

Strangers find_strangers(const Pool& pool, const Protocol& protocol, const EvaluateOptions& options) {
  if (options.training.closed_set) return Strangers::none;
  if (has_strangers(pool, protocol.plans.front().split(0))) return Strangers::in_test_set;
  return std::ranges::max(pool.people) >= 3 ? Strangers::half_of_people : Strangers::none;
}

/// For each number of components, the scores of each split.
std::vector<std::vector<Scores>> score_plan(const Run& run, const Plan& plan, Stage& stage) {
  std::vector<std::vector<Scores>> scores(std::max<std::size_t>(run.components.size(), 1),
                                          std::vector<Scores>(plan.count));
  parallel_ranges(plan.count, has_short_splits(run.crops.samples) ? 1 : plan.count,
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t split = begin; split < end; ++split) {
                      std::vector<Scores> found = score_split(run, plan, split);
                      for (std::size_t i = 0; i < found.size(); ++i) scores[i][split] = std::move(found[i]);
                      stage.advance();
                    }
                  });
  return scores;
}

void add_note(std::vector<std::string>& notes, std::string note) {
  if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
}

/// Half of the people may be too few for what was asked, which must not cost the other figures.
std::vector<std::vector<Scores>> score_halves(Run run, const Plan& plan, Evaluation& evaluation, Stage& stage) {
  run.ranks = run.test_training = false;
  run.decides = true;
  const auto explain = [&](const Error& error) {
    add_note(evaluation.notes, std::format("No open-set figures, since with half of the people {}", error.what()));
  };
  try {
    return score_plan(run, with_half_enrolled(run.pool, plan, evaluation.options), stage);
  } catch (const DataError& error) {
    explain(error);
  } catch (const OptionError& error) {
    explain(error);
  }
  return {};
}

void add_results(const Run& run, const Plan& plan, Strangers strangers, Evaluation& evaluation, Stage& stage) {
  const std::vector<std::vector<Scores>> scores = score_plan(run, plan, stage);
  std::vector<std::vector<Scores>> halves;
  if (strangers == Strangers::half_of_people) halves = score_halves(run, plan, evaluation, stage);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    Result result = summarise(run.pool, scores[i], run.options.false_accept);
    if (result.rank1.total == 0) {
      const LabelledImage& example = run.pool.images[result.outcomes.front().image];
      throw DataError(example.source,
                      std::format("its label '{}' is not enrolled, nor is that of any other test image; "
                                  "label both sets alike",
                                  example.label));
    }
    // More components than the images give are the same model again.
    if (i > 0 && result.components == evaluation.results.back().components) break;
    result.name = to_text(result.method);
    if (!run.components.empty()) {
      result.name += std::format(", {} component{}", *result.components, result.components == 1U ? "" : "s");
    }
    result.per_person = plan.per_person;
    result.open_set = summarise_open_set(halves.empty() ? scores[i] : halves[i], run.options.false_accept);
    for (const std::string& note : scores[i].front().notes) {
      add_note(evaluation.notes, std::format("{}: {}", result.method_title(), note));
    }
    evaluation.results.push_back(std::move(result));
  }
}

std::string duplicates_note(const Evaluation& evaluation) {
  const Duplicate& first = evaluation.duplicates.front();
  const std::size_t count = evaluation.duplicates.size();
  return std::format(
      "{} test {} of training images, such as {} and {}. This overlap flatters the figures; "
      "--drop-duplicates removes it",
      count, count == 1 ? "image is a duplicate" : "images are duplicates", evaluation.images[first.test].source,
      evaluation.images[first.training].source);
}

std::string open_set_protocol(const Evaluation& evaluation, Strangers strangers) {
  if (std::ranges::none_of(evaluation.results, [](const Result& result) { return result.open_set.has_value(); }))
    return {};
  return strangers == Strangers::in_test_set
             ? "The strangers are the test images whose labels are not enrolled; other figures leave them out"
             : "No test image is of a stranger, so two more models each enrol every second person and meet "
               "the others as strangers";
}

Evaluation run_evaluation(const Collection& images, const Collection* test, const EvaluateOptions& options) {
  options.validate(test != nullptr);
  Evaluation evaluation{options};
  Pool pool = make_pool(images, test, options, evaluation.notes);
  const Protocol protocol = make_protocol(pool, options, test != nullptr, evaluation.notes);
  const Strangers strangers = find_strangers(pool, protocol, options);
  const std::vector<TrainOptions> contenders = options.contenders();
  const std::set<std::size_t> asked(options.components.begin(), options.components.end());
  const std::vector<std::size_t> components(asked.begin(), asked.end());

  evaluation.splits = protocol.plans.front().count;
  const std::size_t fits = evaluation.splits + (strangers == Strangers::half_of_people ? 2 : 0);
  Stage stage("Evaluating", fits * protocol.plans.size() * contenders.size(), Stage::Inner::hidden);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    const Run run{.pool = pool,
                  .crops = pool.crops[i],
                  .options = contenders[i],
                  .components = contenders[i].components ? components : std::span<const std::size_t>(),
                  .ranks = true,
                  .decides = strangers == Strangers::in_test_set,
                  .test_training = options.test_training};
    for (const Plan& plan : protocol.plans) add_results(run, plan, strangers, evaluation, stage);
  }

  evaluation.protocol = protocol.description;
  evaluation.open_set_protocol = open_set_protocol(evaluation, strangers);
  evaluation.duplicates = find_duplicates(pool, protocol);
  evaluation.first_training = protocol.plans.back().split(0).training;
  evaluation.images = std::move(pool.images);
  evaluation.groups = std::move(pool.groups);
  const Crops& finest =
      *std::ranges::max_element(pool.crops, {}, [](const Crops& crops) { return crops.layout.values; });
  evaluation.layout = finest.layout;
  // The caller's arrays may not outlive this call.
  evaluation.crops = finest.samples.owner() ? finest.samples : stack_rows(std::array<SamplesView, 1>{finest.samples});
  if (!evaluation.duplicates.empty()) evaluation.notes.push_back(duplicates_note(evaluation));
  return evaluation;
}

}  // namespace
}  // namespace evaluation

std::string Result::title() const { return per_person ? std::format("{}, {} per person", name, *per_person) : name; }

Evaluation evaluate(const Collection& images, const EvaluateOptions& options) {
  return evaluation::run_evaluation(images, nullptr, options);
}

Evaluation evaluate(const Collection& images, const Collection& test, const EvaluateOptions& options) {
  return evaluation::run_evaluation(images, &test, options);
}

}  // namespace facespace
