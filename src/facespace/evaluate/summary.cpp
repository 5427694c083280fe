#include "facespace/evaluate/summary.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace facespace::evaluation {
namespace {

template <class T>
std::vector<T> joined(std::span<const Scores> splits, std::vector<T> Scores::* field) {
  std::vector<T> all;
  for (const Scores& scores : splits) all.insert(all.end(), (scores.*field).begin(), (scores.*field).end());
  return all;
}

/// The errors in all, and in `by_group`.
Rate count_errors(const Pool& pool, std::span<const Outcome> outcomes, std::vector<Rate>& by_group) {
  Rate errors;
  by_group.resize(pool.groups.size());
  for (const Outcome& outcome : outcomes) {
    if (!outcome.rank) continue;
    errors.add(outcome.is_miss());
    if (const std::optional<std::size_t> group = pool.images[outcome.image].group)
      by_group[*group].add(outcome.is_miss());
  }
  return errors;
}

std::vector<Confusion> confusions_of(const Pool& pool, std::span<const Outcome> outcomes) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Confusion> pairs;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.is_miss()) continue;
    const Confusion fresh{pool.images[outcome.image].label, pool.images[outcome.nearest].label};
    ++pairs.try_emplace({pool.people[outcome.image], pool.people[outcome.nearest]}, fresh).first->second.count;
  }
  std::vector<Confusion> confusions;
  confusions.reserve(pairs.size());
  for (auto& [people, confusion] : pairs) confusions.push_back(std::move(confusion));
  std::ranges::stable_sort(confusions, std::greater(), &Confusion::count);
  return confusions;
}

}  // namespace

Result summarise(const Pool& pool, std::span<const Scores> splits, double false_accept) {
  Result result{.method = splits.front().method, .outcomes = joined(splits, &Scores::outcomes)};
  for (const Scores& scores : splits) result.components = std::max(result.components, scores.components);
  std::vector<std::size_t> ranks;
  std::vector<float> own_distances;
  std::set<std::size_t> tested;
  for (const Outcome& outcome : result.outcomes) {
    if (!outcome.rank) continue;
    ranks.push_back(*outcome.rank);
    own_distances.push_back(static_cast<float>(outcome.own_distance));
    tested.insert(outcome.image);
  }
  result.rank1 = count_errors(pool, result.outcomes, result.group_errors).complement();
  result.training_errors = count_errors(pool, joined(splits, &Scores::training_outcomes), result.group_training_errors);
  // Testing an image again in another draw tells little that is new.
  result.interval = wilson_interval(result.rank1.value(), tested.size());
  result.cmc = cumulative_match(ranks);
  result.verification = roc_of(std::move(own_distances), joined(splits, &Scores::other_distances), false_accept);
  result.confusions = confusions_of(pool, result.outcomes);
  return result;
}

std::optional<OpenSet> summarise_open_set(std::span<const Scores> splits, double false_accept) {
  OpenSet open{.curve = roc_of(joined(splits, &Scores::enrolled_strangeness),
                               joined(splits, &Scores::stranger_strangeness), false_accept)};
  if (open.curve.points.empty()) return std::nullopt;
  const auto add = [](Rate& sum, const Rate& part) { sum = {sum.count + part.count, sum.total + part.total}; };
  for (const Scores& scores : splits) {
    add(open.named, scores.named);
    add(open.strangers_passed, scores.strangers_passed);
  }
  return open;
}

}  // namespace facespace::evaluation
