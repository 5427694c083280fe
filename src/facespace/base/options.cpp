#include "facespace/base/options.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/names.hpp"

namespace facespace {
namespace {

template <class T>
void parse_number(std::string_view text, T& value, std::string_view expected) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(static_cast<double>(value))) {
    throw OptionError(std::format("'{}' is not {}", text, expected));
  }
}

template <class Real>
std::string shortest_text(Real value) {
  // Left to itself, std::format would write 0.0001 as 1e-04.
  const bool is_plain = value == 0 || (std::abs(value) >= Real(1e-4) && std::abs(value) < Real(1e16));
  std::array<char, 32> text{};
  const auto style = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, style).ptr};
}

}  // namespace

void parse_text(std::string_view text, bool& value) {
  value = find_name(text, std::array<std::string_view, 2>{"false", "true"}) == 1;
}
void parse_text(std::string_view text, std::size_t& value) { parse_number(text, value, "a whole number of 0 or more"); }
void parse_text(std::string_view text, double& value) { parse_number(text, value, "a number, such as 0.05"); }
void parse_text(std::string_view text, std::string& value) { value = text; }

std::string to_text(bool value) { return value ? "true" : "false"; }
std::string to_text(std::size_t value) { return std::to_string(value); }
std::string to_text(double value) { return shortest_text(value); }
std::string to_text(float value) { return shortest_text(value); }
std::string to_text(const std::string& value) { return value; }

std::size_t find_name(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) {
    return name.size() == text.size() && strncasecmp(name.data(), text.data(), name.size()) == 0;
  });
  if (found != names.end()) return found - names.begin();
  const std::vector<std::string> known(names.begin(), names.end());
  const std::optional<std::string> meant = nearest_name(text, known);
  throw UnknownName(
      std::format("'{}' {}is not one of: {}", text, meant ? "(did you mean " + *meant + "?) " : "", join(names, ", ")),
      known);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t begin = 0; !text.empty() && begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    std::string_view part = text.substr(begin, end - begin);
    part.remove_prefix(std::min(part.find_first_not_of(" \t"), part.size()));
    parts.emplace_back(part.substr(0, part.find_last_not_of(" \t") + 1));
    begin = end + 1;
  }
  return parts;
}

void Option::set(std::string_view text) const {
  try {
    parse_(text);
  } catch (const UnknownName& error) {
    throw UnknownName(std::format("{}: {}", name, error.what()), error.names);
  } catch (const OptionError& error) {
    throw OptionError(std::string(name), error.what());
  }
}

void set_option(std::span<const Option> options, std::string_view name, std::string_view text) {
  std::string dashed(name);
  std::ranges::replace(dashed, '_', '-');
  std::vector<std::string_view> names;
  for (const Option& option : options) names.push_back(option.name);
  options[find_name(dashed, names)].set(text);
}

}  // namespace facespace
