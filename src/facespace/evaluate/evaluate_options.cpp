#include "facespace/evaluate/evaluate_options.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/recognize/methods.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostRepeats = 10'000;

void require(bool condition, const std::string& problem) {
  if (!condition) throw OptionError(problem);
}

/// Refuses an option that was given although none of the methods uses it.
void check_all_used(TrainOptions given, std::span<const Method> methods) {
  TrainOptions defaults;
  const std::vector<Option> usual = options_of(defaults);
  const std::vector<Option> options = options_of(given);
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::vector<std::string_view> users = methods_using(options[i].name);
    const auto uses = [&](Method method) { return std::ranges::count(users, to_text(method)) != 0; };
    require(users.empty() || options[i].get() == usual[i].get() || std::ranges::any_of(methods, uses),
            std::format("none of the chosen methods uses the option {}; leave it out, or add the method {}",
                        options[i].name, join(users, " or ")));
  }
}

}  // namespace

std::vector<Option> options_of(EvaluateOptions& o) {
  static const std::string kMethodHelp =
      std::format("Methods to compare: {}. By default the one that train uses", join(names_of(Method{}), ", "));
  std::vector<Option> options{
      {"method", "M,M", o.methods, kMethodHelp},
      {"components", "K,K", o.components, "Numbers of axes to compare, all from one decomposition"},
      {"folds", "K", o.folds, "Cross-validate in K folds. By default 5, if no other split is chosen"},
      {"leave-one-out", o.leave_one_out, "Test each image on a model of all the others"},
      {"per-person", "N,N", o.per_person, "Train on N random images of each person; several numbers are compared"},
      {"repeats", "R", o.repeats, "How many times per-person draws"},
      {"seed", "S", o.seed, "Decides the folds and draws"},
      {"group-from", "REGEX", o.group_from, "Give errors by group; the first bracket in a file's name is its group"},
      {"group-column", "NAME", o.group_column, "Take the groups from this column of a list"},
      {"groups", "G,G", o.groups, "Join and name groups, such as front=1-7,side=8-19,side=extra"},
      {"train-match", "REGEX", o.train_match, "Train on the files whose names match, and test on the rest"},
      {"train-group", "G,G", o.train_group, "Train on these groups, and test on the rest"},
      {"test-group", "G,G", o.test_group, "Test on these groups only"},
      {"test-training", o.test_training, "Also give the errors on the training images, apart from all other figures"},
      {"drop-duplicates", o.drop_duplicates, "Keep only the first of identical images"},
  };
  for (Option& option : options_of(o.training)) {
    if (option.name != "method" && option.name != "components") options.push_back(std::move(option));
  }
  return options;
}

void EvaluateOptions::validate(bool has_test_set) const {
  require(folds.value_or(2) >= 2, std::format("folds is {}; use 2 or more", to_text(folds)));
  require(repeats >= 1 && repeats <= kMostRepeats, std::format("repeats is {}; use 1 to {}", repeats, kMostRepeats));
  require(std::ranges::count(components, 0) == 0, "components is 0; use 1 or more");
  require(std::ranges::count(per_person, 0) == 0, "per-person is 0; use 1 or more");
  require(int{folds.has_value()} + int{leave_one_out} + int{!per_person.empty()} <= 1,
          "folds, leave-one-out and per-person are different splits; choose one");
  require(repeats == EvaluateOptions().repeats || !per_person.empty(),
          "repeats counts the draws of per-person; give that too, or leave repeats out");
  require(!fixes_training(has_test_set) || !(folds || leave_one_out),
          "folds and leave-one-out choose the test images themselves; leave out test, train-match and "
          "train-group");
  require(!test_training || (fixes_training(has_test_set) && per_person.empty()),
          "test-training needs one fixed training set; give test, train-match or train-group, without "
          "per-person");
  require(!(group_from && group_column), "group-from and group-column both give the groups; choose one");
  require(group_from || group_column || (groups.empty() && train_group.empty() && test_group.empty()),
          "groups, train-group and test-group need to know each image's group; give group-from or group-column");
  for (const TrainOptions& contender : contenders()) contender.validate();
}

std::vector<TrainOptions> EvaluateOptions::contenders() const {
  TrainOptions shared = training;
  if (!components.empty()) shared.components = std::ranges::max(components);
  if (methods.empty()) return {shared};
  check_all_used(shared, methods);
  std::vector<TrainOptions> result;
  for (const Method method : methods) {
    if (std::ranges::count(result, method, &TrainOptions::method) == 0) result.push_back(for_method(shared, method));
  }
  return result;
}

}  // namespace facespace
