#include "facespace/evaluate/groups.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <format>
#include <map>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/names.hpp"
#include "facespace/dataset/natural_order.hpp"

namespace facespace::evaluation {
namespace {

using Values = std::vector<std::optional<std::string>>;

bool has_any(const Values& values) {
  return std::ranges::any_of(values, [](const auto& value) { return value.has_value(); });
}

Values column_values(std::span<const Entry* const> entries, std::string heading) {
  heading = lower_case(heading);
  Values values;
  for (const Entry* entry : entries) {
    const auto cell = entry->columns.find(heading);
    values.emplace_back();
    if (cell != entry->columns.end() && !cell->second.empty()) values.back() = cell->second;
  }
  if (!has_any(values)) {
    throw OptionError("group-column",
                      std::format("no list has a column '{}' besides its paths and labels; give a list whose first "
                                  "line has that heading",
                                  heading));
  }
  return values;
}

/// One part of the option `groups`: [NAME=]VALUE, or [NAME=]LOW-HIGH.
class Rule {
 public:
  explicit Rule(const std::string& text)
      : name(text.substr(0, text.find('='))), value_(text.substr(text.find('=') + 1)) {
    static const RE2 kRange(R"(([-+]?[\d.]+)-([-+]?[\d.]+))");
    numeric_ = RE2::FullMatch(value_, kRange, &low_, &high_);
    if (const std::optional<double> number = number_in(value_)) {
      numeric_ = true;
      low_ = high_ = *number;
    }
    if (name.empty() || value_.empty() || (numeric_ && low_ > high_)) {
      throw OptionError("groups", std::format("'{}' is not like front=1-7 or dark=night", text));
    }
  }

  [[nodiscard]] bool takes(const std::string& value) const {
    const std::optional<double> number = numeric_ ? number_in(value) : std::nullopt;
    return value == value_ || (number >= low_ && number <= high_);
  }

  std::string name;

 private:
  static std::optional<double> number_in(const std::string& text) {
    static const RE2 kNumber(R"(([-+]?[\d.]+))");
    double number = 0;
    return RE2::FullMatch(text, kNumber, &number) ? std::optional(number) : std::nullopt;
  }

  std::string value_;
  bool numeric_ = false;
  double low_ = 0;
  double high_ = 0;
};

/// Replaces each value by the name of the first rule that takes it, and returns the names in the rules'
/// order.
std::vector<std::string> apply_rules(std::span<const std::string> texts, Values& values) {
  const std::vector<Rule> rules(texts.begin(), texts.end());
  for (std::optional<std::string>& value : values) {
    const auto rule = std::ranges::find_if(rules, [&](const Rule& one) { return value && one.takes(*value); });
    value = rule != rules.end() ? std::optional(rule->name) : std::nullopt;
  }
  std::vector<std::string> names;
  for (const Rule& rule : rules) {
    if (std::ranges::count(values, rule.name) == 0) {
      throw OptionError("groups", std::format("no image falls in '{}'; change it or leave it out", rule.name));
    }
    if (std::ranges::count(names, rule.name) == 0) names.push_back(rule.name);
  }
  return names;
}

std::vector<std::string> distinct(const Values& values) {
  std::vector<std::string> names;
  for (const std::optional<std::string>& value : values) {
    if (value) names.push_back(*value);
  }
  std::ranges::sort(names, natural_less);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace

Values search_sources(std::span<const Entry* const> entries, const std::string& pattern, const std::string& option) {
  const RE2 expression(pattern, RE2::Quiet);
  if (!expression.ok()) {
    throw OptionError(option, std::format("'{}' is not a regular expression ({})", pattern, expression.error()));
  }
  const int bracket = std::min(1, expression.NumberOfCapturingGroups());
  const bool whole_path = pattern.contains('/');
  const auto text_of = [&](const Entry* entry) {
    return entry->source.substr(whole_path ? 0 : entry->source.rfind('/') + 1);
  };
  Values values(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string text = text_of(entries[i]);
    re2::StringPiece found[2];
    if (expression.Match(text, 0, text.size(), RE2::UNANCHORED, found, bracket + 1)) {
      values[i] = std::string(found[bracket]);
    }
  }
  if (!has_any(values)) {
    throw OptionError(option, std::format("'{}' is found in no name, such as '{}'; change the expression", pattern,
                                          text_of(entries.front())));
  }
  return values;
}

std::vector<bool> Groups::select(std::span<const std::string> chosen, const std::string& option) const {
  std::vector<bool> selected(names.size());
  for (const std::string& name : chosen) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw OptionError(option,
                        std::format("there is no group '{}'; choose among {}", name,
                                    join(std::span(names).first(std::min<std::size_t>(names.size(), 20)), ", ")));
    }
    selected[found - names.begin()] = true;
  }
  return selected;
}

Groups find_groups(std::span<const Entry* const> entries, const EvaluateOptions& options) {
  if (!options.group_from && !options.group_column) return {};
  Values values = options.group_from ? search_sources(entries, *options.group_from, "group-from")
                                     : column_values(entries, *options.group_column);
  Groups groups{options.groups.empty() ? distinct(values) : apply_rules(options.groups, values)};
  std::map<std::string, std::size_t> positions;
  for (const std::string& name : groups.names) positions.emplace(name, positions.size());
  for (const std::optional<std::string>& value : values) {
    const auto [place, is_new] = positions.try_emplace(value.value_or("other"), positions.size());
    if (is_new) groups.names.push_back(place->first);
    groups.of_entry.push_back(place->second);
  }
  return groups;
}

}  // namespace facespace::evaluation
