#include "facespace/base/text_table.hpp"

#include <algorithm>
#include <format>

namespace facespace {
namespace {

/// In terminal cells, as std::format counts them when it pads.
std::size_t width_of(const std::string& text) {
  const std::size_t room = 2 * text.size() + 1;
  return room - (std::formatted_size("{:<{}}", text, room) - text.size());
}

}  // namespace

std::string printable(std::string_view text, bool keep_lines) {
  std::string result(text);
  std::ranges::replace_if(
      result, [&](unsigned char c) { return (c < ' ' && !(keep_lines && c == '\n')) || c == 127; }, '?');
  return result;
}

std::string format_table(std::span<const std::vector<std::string>> rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += std::format("{:<{}}", printable(row[i]), widths[i] + 2);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace facespace
