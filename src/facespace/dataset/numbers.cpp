#include "facespace/dataset/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>

#include "facespace/base/error.hpp"

namespace facespace::input {
namespace {

std::optional<double> parse_plain(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell) {
  if (const std::optional<double> value = parse_plain(cell)) return value;
  if (cell.ends_with(',')) return std::nullopt;
  constexpr std::string_view kMinus = "\u2212";
  std::string text(cell);
  if (text.starts_with(kMinus)) text.replace(0, kMinus.size(), "-");
  std::ranges::replace(text, ',', '.');
  return parse_plain(text);
}

std::vector<double> parse_vector(std::string_view cell) {
  constexpr std::size_t kFewestWithoutBrackets = 5;  // Fewer may be the groups of one long number.
  const auto divides = [](char c) {
    return c == ',' || (c >= '\0' && c <= ' ') || std::string_view("[](){}").contains(c);
  };
  const bool bracketed = cell.ends_with(']') || cell.ends_with(')') || cell.ends_with('}');
  if (!bracketed && cell.contains(' ') && cell.contains(',') && !cell.contains(", ")) return {};  // Decimal commas.
  std::vector<double> values;
  for (const char* at = cell.begin(); (at = std::find_if_not(at, cell.end(), divides)) != cell.end();) {
    const std::string_view word(at, std::find_if(at, cell.end(), divides));
    at = word.end();
    if (const std::optional<double> value = parse_plain(word)) {
      values.push_back(*value);
    } else if (word == "...") {
      values.push_back(std::numeric_limits<double>::quiet_NaN());
    } else if (!bracketed || (*at != '(' && !word.contains('='))) {  // Neither "array(" nor "dtype=float32".
      return {};
    }
  }
  if (values.size() < (bracketed ? 2 : kFewestWithoutBrackets)) values.clear();
  return values;
}

std::optional<Numbered> numbered(std::string_view heading) {
  const std::size_t end = heading.find_last_not_of("]') ") + 1;
  const std::size_t digits = heading.substr(0, end).find_last_not_of("0123456789") + 1;
  Numbered result{heading.substr(0, digits)};
  const bool read = std::from_chars(heading.data() + digits, heading.data() + end, result.number).ec == std::errc();
  return read ? std::optional(result) : std::nullopt;
}

void DecimalMarks::see(std::string_view number, std::size_t line) {
  const std::size_t mark = number.find_first_of(",.");
  if (mark == std::string_view::npos) return;
  Example& example = number[mark] == ',' ? comma_ : point_;
  if (example.line == 0) example = {line, std::string(number)};
  if (number[mark] != ',') return;
  const std::size_t first_digit = number.find_first_of("0123456789");
  surely_decimal_ |= number.size() - mark != 4 || mark - first_digit > 3 || number[first_digit] == '0';
}

void DecimalMarks::check(const Table& table) const {
  if (comma_.line == 0 || (surely_decimal_ && point_.line == 0)) return;
  const std::string doubt = point_.line == 0
                                ? "may be a fraction or thousands"
                                : std::format("has a comma but '{}' on line {} has a point", point_.text, point_.line);
  throw DataError(
      table.place(comma_.line),
      std::format("'{}' {}; save the numbers with decimal points and no thousands separators", comma_.text, doubt));
}

}  // namespace facespace::input
