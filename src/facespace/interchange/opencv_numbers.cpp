#include "facespace/interchange/opencv_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <utility>

#include "facespace/base/parallel.hpp"
#include "facespace/interchange/opencv_text.hpp"

namespace facespace {
namespace {

bool separates_numbers(char c) { return c <= ' ' || c == ','; }

/// Whether a YAML key starts here, rather than the middle of a name or a comment.
bool starts_line(std::string_view text, std::size_t at) { return text[text.find_last_not_of(' ', at - 1)] == '\n'; }

/// Stretches of a list that are worth a thread each, cut between numbers.
std::vector<std::string_view> pieces_of(std::string_view list) {
  constexpr std::size_t kPieceBytes = 32U << 10;
  std::vector<std::string_view> pieces;
  while (!list.empty()) {
    const auto* end = std::find_if(list.begin() + std::min(kPieceBytes, list.size()), list.end(), separates_numbers);
    pieces.emplace_back(list.begin(), end);
    list = {end, list.end()};
  }
  return pieces;
}

/// Nothing if the text holds anything else.
template <class T>
std::optional<std::vector<T>> numbers_in(std::string_view text) {
  const char* const end = text.data() + text.size();
  std::vector<T> numbers;
  for (const char* at = text.data(); (at = std::find_if_not(at, end, separates_numbers)) != end;) {
    // Most of a histogram is "0.".
    const bool is_zero = std::is_floating_point_v<T> && end - at > 2 && at[0] == '0' && at[1] == '.' && at[2] == ',';
    T& number = numbers.emplace_back();
    const auto [next, error] = is_zero ? std::from_chars_result{at + 2} : std::from_chars(at, end, number);
    if (error != std::errc() || (next != end && !separates_numbers(*next))) return std::nullopt;
    at = next;
  }
  return numbers;
}

}  // namespace

NumberLists::NumberLists(std::string_view text) {
  const std::optional<OpenCvSyntax> syntax = syntax_of(text);
  const bool xml = syntax == OpenCvSyntax::xml;
  const bool json = syntax == OpenCvSyntax::json;
  const std::string_view key = xml ? "<data>" : json ? "\"data\":" : "data:";
  std::size_t copied = 0;
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, std::max(at + 1, copied))) {
    const std::size_t first = text.find_first_not_of(" \t\r\n", at + key.size());
    if (!xml && ((!json && !starts_line(text, at)) || first == std::string_view::npos || text[first] != '[')) continue;
    const std::size_t end = text.find(xml ? '<' : ']', first);
    if (end == std::string_view::npos) break;
    // Taking out a quote or a closing brace would leave another structure than was screened.
    const std::string_view list = text.substr(first, end - first);
    if (json && (list.contains('"') || list.contains('}'))) break;
    const std::size_t bracket = xml ? 0 : 1;
    outline_.append(text.substr(copied, at + key.size() - copied)).append(" " + std::to_string(lists_.size()));
    lists_.push_back(text.substr(first + bracket, end - first - bracket));
    copied = end + bracket;
  }
  outline_ += text.substr(copied);
}

template <class T>
Matrix<T> NumberLists::take(std::size_t position, std::size_t rows) {
  if (position >= lists_.size()) return {};
  const std::vector<std::string_view> pieces = pieces_of(std::exchange(lists_[position], {}));
  std::vector<std::optional<std::vector<T>>> parsed(pieces.size());
  parallel_for(pieces.size(), [&](std::size_t i) { parsed[i] = numbers_in<T>(pieces[i]); });
  std::size_t count = 0;
  for (const auto& numbers : parsed) {
    if (!numbers) return {};
    count += numbers->size();
  }
  if (count % rows != 0) return {};
  auto matrix = Matrix<T>::uninitialized(rows, count / rows);
  for (T* next = matrix.data(); const auto& numbers : parsed) next = std::ranges::copy(*numbers, next).out;
  return matrix;
}

template Matrix<std::int32_t> NumberLists::take(std::size_t, std::size_t);
template Matrix<float> NumberLists::take(std::size_t, std::size_t);
template Matrix<double> NumberLists::take(std::size_t, std::size_t);

}  // namespace facespace
