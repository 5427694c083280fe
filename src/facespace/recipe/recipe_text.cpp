#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/options.hpp"
#include "facespace/recipe/recipe.hpp"
#include "facespace/recipe/steps.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostSteps = 32;

struct LearnedKind {
  std::string_view name;
  std::string_view help;
};
/// In the order of LearnedStep::Kind.
constexpr std::array<LearnedKind, 2> kLearnedKinds{
    {{"pca", "project on K principal components; only pca or lda may follow"},
     {"lda", "project on K discriminant axes; only pca or lda may follow"}}};

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kOtherSpellings{
    {{"equalise", "equalize"}, {"normalise", "normalize"}, {"unit", "normalize"}, {"gray", "grey"}}};

/// A position in step_kinds(), or past its end for a learned step.
std::size_t find_kind(std::string_view name) {
  for (const auto& [other, usual] : kOtherSpellings) {
    if (name == other) name = usual;
  }
  std::vector<std::string_view> names;
  for (const StepKind& kind : step_kinds()) names.push_back(kind.name);
  for (const LearnedKind& kind : kLearnedKinds) names.push_back(kind.name);
  return find_name(name, names);
}

std::string argument_text(const StepParameter& parameter, double value) {
  return parameter.choices.empty() ? to_text(value) : std::string(parameter.choices[static_cast<std::size_t>(value)]);
}

/// Such as "dog[:inner[:outer]]".
std::string usage(const StepKind& kind) {
  std::string parameters;
  for (const StepParameter& parameter : kind.parameters) parameters += std::format("[:{}", parameter.name);
  return std::format("{}{}{}", kind.name, parameters, std::string(kind.parameters.size(), ']'));
}

std::string step_text(const StepKind& kind, StepArguments arguments) {
  std::string text(kind.name);
  for (std::size_t i = 0; i < arguments.size(); ++i) text += ':' + argument_text(kind.parameters[i], arguments[i]);
  return text;
}

double parse_argument(const StepParameter& parameter, std::string_view text) {
  if (!parameter.choices.empty()) return static_cast<double>(find_name(text, parameter.choices));
  double value = 0;
  parse_text(text, value);
  if (value < parameter.least || value > parameter.most || (parameter.whole && value != std::floor(value))) {
    throw OptionError(std::format("{} is {}; use a {}number from {} to {}", parameter.name, text,
                                  parameter.whole ? "whole " : "", to_text(parameter.least), to_text(parameter.most)));
  }
  return value;
}

std::vector<double> parse_arguments(const StepKind& kind, std::span<const std::string> texts) {
  if (texts.size() > kind.parameters.size()) throw OptionError("too many values; write " + usage(kind));
  std::vector<double> arguments;
  for (const StepParameter& parameter : kind.parameters) {
    const std::size_t i = arguments.size();
    arguments.push_back(i < texts.size() && !texts[i].empty() ? parse_argument(parameter, texts[i]) : parameter.usual);
  }
  if (kind.check != nullptr) kind.check(arguments);
  return arguments;
}

LearnedStep parse_learned(std::size_t kind, std::span<const std::string> texts, std::span<const LearnedStep> earlier) {
  LearnedStep step{static_cast<LearnedStep::Kind>(kind)};
  if (texts.size() > 1) throw OptionError(std::format("too many values; write {}[:K]", kLearnedKinds[kind].name));
  if (!texts.empty()) parse_text(texts[0], step.components);
  if (step.components == 0U) throw OptionError("K is 0; use 1 or more, or leave it out");
  if (std::ranges::count(earlier, step.kind, &LearnedStep::kind) > 0) throw OptionError("comes twice; keep one");
  return step;
}

}  // namespace

void parse_text(std::string_view text, Recipe& recipe) {
  const std::string lower = lower_case(std::string(text));
  const std::vector<std::string> parts = split(lower == "none" ? "" : lower, ',');
  if (parts.size() > kMostSteps) {
    throw OptionError(std::format("there are {} steps; use at most {}", parts.size(), kMostSteps));
  }
  Recipe parsed;
  for (const std::string& part : parts) {
    if (part.empty()) continue;
    const std::vector<std::string> words = split(part, ':');
    const std::size_t kind = find_kind(words[0]);
    const auto values = std::span(words).subspan(1);
    try {
      if (kind >= step_kinds().size()) {
        parsed.learned_.push_back(parse_learned(kind - step_kinds().size(), values, parsed.learned_));
      } else if (parsed.learned_.empty()) {
        parsed.steps_.push_back({kind, parse_arguments(step_kinds()[kind], values)});
      } else {
        throw OptionError("cannot follow pca or lda; put those last");
      }
    } catch (const OptionError& error) {
      throw OptionError("step " + part, error.what());
    }
  }
  recipe = std::move(parsed);
}

std::string to_text(const Recipe& recipe) {
  std::vector<std::string> parts;
  parts.reserve(recipe.steps_.size() + recipe.learned_.size());
  for (const Recipe::Step& step : recipe.steps_) parts.push_back(step_text(step_kinds()[step.kind], step.arguments));
  for (const LearnedStep& step : recipe.learned_) {
    parts.emplace_back(kLearnedKinds[static_cast<std::size_t>(step.kind)].name);
    if (step.components) parts.back() += ':' + to_text(*step.components);
  }
  return to_text(parts);
}

std::string_view recipe_help() {
  static const std::string help = [] {
    std::string text = "Steps for --preprocess, separated by commas and run in order:";
    for (const StepKind& kind : step_kinds()) {
      text += std::format("\n  {}: {}", usage(kind), kind.help);
      if (!kind.parameters.empty()) text += std::format(" (default {})", step_text(kind, parse_arguments(kind, {})));
    }
    for (const LearnedKind& kind : kLearnedKinds) text += std::format("\n  {}[:K]: {}", kind.name, kind.help);
    return text;
  }();
  return help;
}

}  // namespace facespace
