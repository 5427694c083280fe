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

/// Of the widest cell that is no outlier.
std::size_t column_width(std::vector<std::size_t> widths) {
  constexpr std::size_t kNeverAnOutlier = 80;
  const auto middle = widths.begin() + std::ssize(widths) / 2;
  std::ranges::nth_element(widths, middle);
  std::erase_if(widths, [most = std::max(kNeverAnOutlier, 2 * *middle)](std::size_t width) { return width > most; });
  return std::ranges::max(widths);
}

}  // namespace

std::string format_table(std::span<const std::vector<std::string>> rows) {
  std::vector<std::vector<std::size_t>> columns;
  for (const std::vector<std::string>& row : rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].push_back(width_of(printable(row[i])));
  }
  std::vector<std::size_t> widths(columns.size());
  std::ranges::transform(columns, widths.begin(), column_width);
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) line += std::format("{:<{}}  ", printable(row[i]), widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace facespace
