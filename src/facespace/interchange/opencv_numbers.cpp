#include "facespace/interchange/opencv_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

namespace facespace {
namespace {

bool separates_numbers(char c) { return c <= ' ' || c == ','; }

/// Whether a YAML key starts here, rather than the middle of a name or a comment.
bool starts_line(std::string_view text, std::size_t at) { return text[text.find_last_not_of(' ', at - 1)] == '\n'; }

}  // namespace

NumberLists::NumberLists(std::string_view text) {
  const bool xml = text.starts_with('<');
  const std::string_view key = xml ? "<data>" : "data:";
  std::size_t copied = 0;
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, std::max(at + 1, copied))) {
    const std::size_t first = text.find_first_not_of(" \t\r\n", at + key.size());
    if (!xml && (!starts_line(text, at) || first == std::string_view::npos || text[first] != '[')) continue;
    const std::size_t end = text.find(xml ? '<' : ']', first);
    if (end == std::string_view::npos) break;
    const std::size_t bracket = xml ? 0 : 1;
    outline_.append(text.substr(copied, at + key.size() - copied)).append(" " + std::to_string(lists_.size()));
    lists_.push_back(text.substr(first + bracket, end - first - bracket));
    copied = end + bracket;
  }
  outline_ += text.substr(copied);
}

template <class T>
std::vector<T> NumberLists::take(std::size_t position) {
  if (position >= lists_.size()) return {};
  const std::string_view list = std::exchange(lists_[position], {});
  const char* const end = list.data() + list.size();
  std::vector<T> numbers;
  for (const char* at = list.data(); (at = std::find_if_not(at, end, separates_numbers)) != end;) {
    // Most of a histogram is "0.".
    const bool is_zero = std::is_floating_point_v<T> && end - at > 2 && at[0] == '0' && at[1] == '.' && at[2] == ',';
    T& number = numbers.emplace_back();
    const auto [next, error] = is_zero ? std::from_chars_result{at + 2} : std::from_chars(at, end, number);
    if (error != std::errc() || (next != end && !separates_numbers(*next))) return {};
    at = next;
  }
  return numbers;
}

template std::vector<std::int32_t> NumberLists::take(std::size_t);
template std::vector<float> NumberLists::take(std::size_t);
template std::vector<double> NumberLists::take(std::size_t);

}  // namespace facespace
