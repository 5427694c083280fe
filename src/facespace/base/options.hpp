#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace facespace {

// A type can be an option once it has `parse_text`, which throws OptionError, and `to_text`.
void parse_text(std::string_view text, bool& value);
void parse_text(std::string_view text, std::size_t& value);
void parse_text(std::string_view text, double& value);
void parse_text(std::string_view text, std::string& value);
[[nodiscard]] std::string to_text(bool value);
[[nodiscard]] std::string to_text(std::size_t value);
/// The fewest digits that read back exactly, with an exponent only below 0.0001 and from 1e16 on.
[[nodiscard]] std::string to_text(double value);
[[nodiscard]] std::string to_text(float value);
[[nodiscard]] std::string to_text(const std::string& value);

/// The position of `text` among `names`, ignoring letter case. Throws OptionError, listing the names.
[[nodiscard]] std::size_t find_name(std::string_view text, std::span<const std::string_view> names);
/// Splits at `separator` and trims each part. Empty text has no parts.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// An enumeration with a function `names_of(E)` that gives its enumerators' names in order.
template <class E>
concept NamedEnum = std::is_enum_v<E> && requires(E value) { names_of(value); };

template <NamedEnum E>
void parse_text(std::string_view text, E& value) {
  value = static_cast<E>(find_name(text, names_of(value)));
}
template <NamedEnum E>
[[nodiscard]] std::string to_text(E value) {
  return std::string(names_of(value)[std::to_underlying(value)]);
}

/// Empty text means unset.
template <class T>
void parse_text(std::string_view text, std::optional<T>& value) {
  if (text.empty()) return value.reset();
  T parsed{};
  parse_text(text, parsed);
  value = std::move(parsed);
}
template <class T>
[[nodiscard]] std::string to_text(const std::optional<T>& value) {
  return value ? to_text(*value) : "";
}

/// Lists are separated by commas.
template <class T>
void parse_text(std::string_view text, std::vector<T>& values) {
  values.clear();
  for (const std::string& part : split(text, ',')) parse_text(part, values.emplace_back());
}
template <class T>
[[nodiscard]] std::string to_text(const std::vector<T>& values) {
  std::string text;
  for (const T& value : values) text += (text.empty() ? "" : ",") + to_text(value);
  return text;
}

/// One field of an options struct, as the command line, Python and the model file see it. Each struct lists
/// its fields once, in a function `std::vector<Option> options_of(Struct&)`.
class Option {
 public:
  /// `name` is spelled as on the command line, without dashes in front. `field` must outlive the option.
  template <class T>
  Option(std::string_view name, std::string_view placeholder, T& field, std::string_view help)
      : name(name),
        placeholder(placeholder),
        help(help),
        parse_([&field](std::string_view text) { parse_text(text, field); }),
        print_([&field] { return to_text(field); }) {}
  /// A switch, which takes no value on the command line.
  Option(std::string_view name, bool& field, std::string_view help) : Option(name, "", field, help) {}

  /// Throws OptionError, naming the option.
  void set(std::string_view text) const;
  [[nodiscard]] std::string get() const { return print_(); }
  [[nodiscard]] bool is_switch() const { return placeholder.empty(); }

  std::string_view name;
  std::string_view placeholder;
  std::string_view help;

 private:
  std::function<void(std::string_view)> parse_;
  std::function<std::string()> print_;
};

/// Sets the option called `name`, in which '_' may stand for '-'. Throws OptionError if there is none.
void set_option(std::span<const Option> options, std::string_view name, std::string_view text);

}  // namespace facespace
