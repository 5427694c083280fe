#include "facespace/evaluate/splits.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <unordered_map>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/random.hpp"

namespace facespace::evaluation {
namespace {

constexpr std::size_t kUsualFolds = 5;
using Images = std::vector<std::size_t>;

std::size_t person_count(const Pool& pool) { return std::ranges::max(pool.people) + 1; }

/// Each person's images that may train, in random order.
std::vector<Images> shuffled_by_person(const Pool& pool, std::uint64_t seed) {
  std::vector<Images> people(person_count(pool));
  for (std::size_t image = 0; image < pool.images.size(); ++image) {
    if (pool.may_train[image]) people[pool.people[image]].push_back(image);
  }
  Random random(seed);
  for (Images& own : people) {
    Images order = random.choose(own.size(), own.size());
    for (std::size_t& place : order) place = own[place];
    own = std::move(order);
  }
  return people;
}

/// Trains on the images that `trains` picks, and tests on the others that may be tested.
Split split_by(const Pool& pool, const std::function<bool(std::size_t)>& trains) {
  Split split;
  for (std::size_t image = 0; image < pool.images.size(); ++image) {
    if (trains(image)) {
      split.training.push_back(image);
    } else if (pool.may_test[image]) {
      split.test.push_back(image);
    }
  }
  return split;
}

/// Deals each person's images to the folds in turn. A person's only image is never tested.
Plan fold_plan(const Pool& pool, std::size_t folds, std::uint64_t seed) {
  std::vector<std::optional<std::size_t>> fold_of(pool.images.size());
  std::size_t dealt = 0;
  for (const Images& own : shuffled_by_person(pool, seed)) {
    for (const std::size_t image : own) {
      if (own.size() > 1 && pool.may_test[image]) fold_of[image] = dealt++ % folds;
    }
  }
  return {std::min(folds, dealt), [&pool, fold_of](std::size_t fold) {
            return split_by(pool, [&](std::size_t image) { return fold_of[image] != fold; });
          }};
}

/// A repeat shuffles alike whatever `count` is, so that a larger draw holds the smaller ones.
Plan draw_plan(const Pool& pool, std::size_t count, const EvaluateOptions& options) {
  const std::uint64_t first_seed = Random(options.seed).bits();
  const auto draw = [&pool, count, first_seed](std::size_t repeat) {
    std::vector<bool> drawn(pool.images.size());
    for (const Images& own : shuffled_by_person(pool, first_seed + repeat)) {
      for (std::size_t i = 0; i < std::min(count, own.size()); ++i) drawn[own[i]] = true;
    }
    return split_by(pool, [&](std::size_t image) { return drawn[image]; });
  };
  return {options.repeats, draw, count};
}

std::size_t people_with_at_most(const Pool& pool, std::size_t count) {
  return std::ranges::count_if(shuffled_by_person(pool, 0),
                               [&](const Images& own) { return !own.empty() && own.size() <= count; });
}

Protocol cross_validation(const Pool& pool, const EvaluateOptions& options, std::vector<std::string>& notes) {
  const std::size_t folds = options.leave_one_out ? pool.images.size() : options.folds.value_or(kUsualFolds);
  const Plan plan = fold_plan(pool, folds, options.seed);
  if (plan.count == 0) {
    throw DataError("nobody has two images, so there is nothing to test on; add some, or give a test set with --test");
  }
  if (const std::size_t single = people_with_at_most(pool, 1); single != 0) {
    notes.push_back(
        std::format("People with one image are enrolled but never tested: {} of {}", single, person_count(pool)));
  }
  const std::string data =
      std::format("{} of {}", counted(pool.images.size(), "image"), counted_people(person_count(pool)));
  return {options.leave_one_out
              ? std::format("Leave-one-out on {}", data)
              : std::format("{}-fold cross-validation on {}, seed {}", plan.count, data, options.seed),
          {plan}};
}

Protocol draws(const Pool& pool, const EvaluateOptions& options, bool fixed, std::vector<std::string>& notes) {
  const std::set<std::size_t> counts(options.per_person.begin(), options.per_person.end());
  Protocol protocol{
      std::format("Trained on {} per person, drawn {} times with seed {} from {} images of {} people; tested on {}",
                  join(counts, ", "), options.repeats, options.seed, std::ranges::count(pool.may_train, true),
                  people_with_at_most(pool, pool.images.size()),
                  fixed ? std::format("{} others", std::ranges::count(pool.may_test, true)) : "the rest")};
  for (const std::size_t count : counts) protocol.plans.push_back(draw_plan(pool, count, options));
  const std::size_t most = *counts.rbegin();
  if (protocol.plans.back().split(0).test.empty()) {
    throw DataError(std::format("per-person is {}, which leaves no image to test on; use fewer", most));
  }
  if (const std::size_t few = people_with_at_most(pool, fixed ? most - 1 : most); few != 0) {
    notes.push_back(std::format("People with too few images for {} per person train on all that they have{}: {} of {}",
                                most, fixed ? "" : ", and are not tested", few, person_count(pool)));
  }
  return protocol;
}

Protocol fixed_split(const Pool& pool) {
  const Split split = split_by(pool, [&](std::size_t image) { return pool.may_train[image]; });
  if (split.test.empty()) throw DataError("every test image is a copy of a training image; test on other images");
  return {std::format("Trained on {} images of {} people; tested on {} images", split.training.size(),
                      people_with_at_most(pool, pool.images.size()), split.test.size()),
          {{1, [split](std::size_t /*only*/) { return Split(split); }}}};
}

}  // namespace

Protocol make_protocol(const Pool& pool, const EvaluateOptions& options, bool has_test_set,
                       std::vector<std::string>& notes) {
  const bool fixed = options.fixes_training(has_test_set);
  if (!options.per_person.empty()) return draws(pool, options, fixed, notes);
  return fixed ? fixed_split(pool) : cross_validation(pool, options, notes);
}

bool has_strangers(const Pool& pool, const Split& split) {
  std::vector<bool> enrolled(person_count(pool));
  for (const std::size_t image : split.training) enrolled[pool.people[image]] = true;
  return std::ranges::any_of(split.test, [&](std::size_t image) { return !enrolled[pool.people[image]]; });
}

Plan with_half_enrolled(const Pool& pool, const Plan& plan, const EvaluateOptions& options) {
  // Two of very many folds would test too few images.
  const bool small_folds = !plan.per_person && plan.count > kUsualFolds;
  const Plan whole = small_folds ? fold_plan(pool, kUsualFolds, options.seed) : plan;
  return {2, [&pool, whole](std::size_t half) {
            const Split base = whole.split(half % whole.count);
            const auto enrolled = [&](std::size_t image) { return pool.people[image] % 2 == half; };
            Split split = split_by(pool, [&](std::size_t image) {
              return enrolled(image) && std::ranges::binary_search(base.training, image);
            });
            std::erase_if(split.test, [&](std::size_t image) {
              return enrolled(image) && !std::ranges::binary_search(base.test, image);
            });
            return split;
          }};
}

std::vector<Duplicate> find_duplicates(const Pool& pool, const Protocol& protocol) {
  if (std::set(pool.prints.begin(), pool.prints.end()).size() == pool.prints.size()) return {};
  std::map<std::size_t, std::size_t> copies;
  for (const Plan& plan : protocol.plans) {
    for (std::size_t i = 0; i < plan.count; ++i) {
      check_cancelled();
      const Split split = plan.split(i);
      std::unordered_map<std::uint64_t, std::size_t> trained;
      for (const std::size_t image : split.training) trained.emplace(pool.prints[image], image);
      for (const std::size_t image : split.test) {
        if (const auto copy = trained.find(pool.prints[image]); copy != trained.end())
          copies.emplace(image, copy->second);
      }
    }
  }
  std::vector<Duplicate> duplicates;
  duplicates.reserve(copies.size());
  for (const auto& [test, training] : copies) duplicates.push_back({test, training});
  return duplicates;
}

}  // namespace facespace::evaluation
