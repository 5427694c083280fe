#include "facespace/evaluate/ranking.hpp"

#include <algorithm>

#include "facespace/base/parallel.hpp"
#include "facespace/base/random.hpp"

namespace facespace::evaluation {
namespace {

constexpr std::size_t kMostRankedWhole = 128;
constexpr std::size_t kExactPlaces = 32;
constexpr std::size_t kSampledPeople = 16;
constexpr std::size_t kQueriesPerSample = 32;

}  // namespace

std::size_t people_measured(std::size_t people) { return people <= kMostRankedWhole ? people : kSampledPeople; }

Ranker::Ranker(const Pool& pool, const Split& split, std::size_t index, const Model& model)
    : pool_(pool), split_(split), index_(index), model_(model), people_(model.gallery.people().size()) {}

std::size_t Ranker::image_of(const Hit& hit) const { return split_.training[model_.gallery.arrival()[hit.row]]; }

Matrix<Hit> Ranker::search_among(SamplesView features, std::size_t first, std::size_t count) const {
  const std::span<const std::size_t> all_starts = model_.gallery.starts().subspan(first, count + 1);
  std::vector<std::size_t> starts(all_starts.begin(), all_starts.end());
  for (std::size_t& start : starts) start -= all_starts.front();
  const Samples vectors(model_.vectors.middle_rows(all_starts.front(), starts.back()), model_.vectors.owner());
  auto hits = Matrix<Hit>::uninitialized(features.rows(), count);
  model_.encoder->index(vectors)->search(features, starts, hits, {});
  for (Hit& hit : hits.values()) {
    hit.person += first;
    hit.row += all_starts.front();
  }
  return hits;
}

Outcome Ranker::outcome_of(std::size_t image, SamplesView features, std::span<const Hit> nearest,
                           std::span<const Hit> measured) const {
  Outcome outcome{image, index_, image_of(nearest[0]), nearest[0].distance};
  const std::optional<std::size_t> person = model_.gallery.find(pool_.images[image].label);
  if (!person) return outcome;
  const auto place = std::ranges::find(nearest, *person, &Hit::person);
  const Hit own = place != nearest.end() ? *place : search_among(features, *person, 1)(0, 0);
  outcome.own_nearest = image_of(own);
  outcome.own_distance = own.distance;
  std::size_t before = place - nearest.begin();
  if (place == nearest.end()) {
    Rate nearer;
    for (const Hit& hit : measured) {
      const bool counted = hit.person == *person || std::ranges::contains(nearest, hit.person, &Hit::person);
      if (!counted) nearer.add(hit.distance < own.distance);
    }
    before += static_cast<std::size_t>(nearer.value() * static_cast<double>(people_ - nearest.size() - 1));
  }
  outcome.rank = before + 1;
  return outcome;
}

std::vector<Outcome> Ranker::rank(const Queries& queries, std::size_t stride, std::vector<float>& others) const {
  const std::size_t count = people_measured(people_);
  const bool whole = count == people_;
  std::vector<Outcome> outcomes(queries.images.size());
  std::vector<std::vector<float>> kept(outcomes.size());
  const auto rank_batch = [&](std::size_t begin, std::size_t end) {
    const Samples features = model_.features(queries.crops.middle_rows(begin, end - begin));
    auto nearest = Matrix<Hit>::uninitialized(end - begin, whole ? people_ : kExactPlaces);
    model_.index->search(features, model_.gallery.starts(), nearest, {});
    Matrix<Hit> sample;
    if (!whole) sample = search_among(features, Random(begin + index_).bits() % (people_ - count + 1), count);
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<const Hit> measured = (whole ? nearest : sample).row(i - begin);
      const Outcome& outcome = outcomes[i] =
          outcome_of(queries.images[i], features.middle_rows(i - begin, 1), nearest.row(i - begin), measured);
      for (std::size_t place = (i + index_) % stride; outcome.rank && place < count; place += stride) {
        const Hit& hit = measured[place];
        if (pool_.people[image_of(hit)] != pool_.people[outcome.image]) kept[i].push_back(hit.distance);
      }
    }
  };
  model_.prepare();
  if (whole) {
    for_each_batch(outcomes.size(), rank_batch);
  } else {
    parallel_ranges(outcomes.size(), kQueriesPerSample, rank_batch);  // The samples must not depend on the threads.
  }
  for (const std::vector<float>& distances : kept) others.append_range(distances);
  return outcomes;
}

}  // namespace facespace::evaluation
