#include "facespace/dataset/landmarks_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/dataset/numbers.hpp"

namespace facespace::input {
namespace {

constexpr const char* kLandmarkTableCure = "give each point a row, under the headings x and y";

bool is_coordinate(const std::string& cell) { return parse_number(cell).has_value(); }

/// How many rows have two numbers, less a little for each cell that is none.
double rows_with_points(std::span<const Row> rows) {
  double score = 0;
  for (const Row& row : rows) {
    const auto numbers = static_cast<double>(std::ranges::count_if(row.cells, is_coordinate));
    if (numbers >= 2) score += 1 + numbers / static_cast<double>(row.cells.size());
  }
  return score;
}

std::optional<std::size_t> headed_column(const Row& header, std::string_view name) {
  const auto found = std::ranges::find(header.cells, name, heading_of);
  if (found == header.cells.end()) return std::nullopt;
  return found - header.cells.begin();
}

/// Whether the first column holds names or a running number rather than x.
bool first_column_names_points(std::span<const Row> rows) {
  const std::optional<double> first = parse_number(rows[0].cell(0));
  for (std::size_t i = 0; first && i < rows.size(); ++i) {
    if (parse_number(rows[i].cell(0)) != *first + static_cast<double>(i)) return false;
  }
  return true;
}

std::array<std::size_t, 2> coordinate_columns(const Table& table, const Row& header, std::span<const Row> rows) {
  const std::optional<std::size_t> x = headed_column(header, "x");
  const std::optional<std::size_t> y = headed_column(header, "y");
  if (x && y) return {*x, *y};
  if (rows[0].cells.size() == 2) return {0, 1};
  if (rows[0].cells.size() == 3 && first_column_names_points(rows)) return {1, 2};
  throw DataError(table.place(rows[0].line),
                  std::format("has {} cells, and no heading says which are the coordinates; {}", rows[0].cells.size(),
                              kLandmarkTableCure));
}

/// Whether the last of five or more points is the sum of the others, as a spreadsheet's total is.
bool ends_in_total(std::span<const Point> points) {
  Point rest = points.back();
  for (const Point& point : points.first(points.size() - 1)) rest = {rest.x - point.x, rest.y - point.y};
  return points.size() > 4 && std::hypot(rest.x, rest.y) < 1e-4 * std::hypot(points.back().x, points.back().y);
}

Landmarks points_in_rows(const Table& table, const Row& header, std::span<const Row> rows) {
  const auto [x, y] = coordinate_columns(table, header, rows);
  Landmarks points;
  DecimalMarks marks;
  for (const Row& row : rows) {
    if (row.cells.size() > std::max(header.cells.size(), rows[0].cells.size())) {
      throw DataError(table.place(row.line), "has more cells than the first row; remove the others");
    }
    points.push_back(parse_point(row.cell(x), row.cell(y), table.place(row.line)));
    marks.see(row.cell(x), row.line);
    marks.see(row.cell(y), row.line);
  }
  marks.check(table);
  if (ends_in_total(points)) throw DataError(table.place(rows.back().line), "is a total, not a point; remove it");
  return points;
}

/// Empty if the headings do not number the points.
Landmarks points_in_one_row(const Table& table, const Row& header, const Row& row) {
  std::map<std::string, std::string> cells;
  for (std::size_t i = 0; i < header.cells.size(); ++i) cells[heading_of(header.cells[i])] = row.cell(i);
  Landmarks points = points_by_heading(cells, table.place(row.line));
  for (std::size_t i = 0; header.cells.empty() && i < row.cells.size(); i += 2) {
    points.push_back(parse_point(row.cell(i), row.cell(i + 1), table.place(row.line)));
  }
  return points;
}

}  // namespace

Point parse_point(std::string_view x, std::string_view y, const std::string& place) {
  const auto coordinate = [&](std::string_view cell) {
    const std::optional<double> value = parse_number(cell);
    if (value && std::abs(*value) <= 2 * limits::kImageSide) return *value;
    throw DataError(place, std::format("'{}' is not a coordinate; give every point an x and a y", cell));
  };
  return {coordinate(x), coordinate(y)};
}

Landmarks points_by_heading(const std::map<std::string, std::string>& cells, const std::string& place) {
  std::map<std::size_t, std::array<std::string_view, 2>> numbered;
  for (const auto& [heading, cell] : cells) {
    const std::size_t digits = heading.find_first_not_of("_ .", 1);
    if (digits == std::string::npos || (heading[0] != 'x' && heading[0] != 'y')) continue;
    std::size_t number = 0;
    const char* end = heading.data() + heading.size();
    if (std::from_chars(heading.data() + digits, end, number).ptr == end) {
      numbered[number][heading[0] == 'y' ? 1 : 0] = cell;
    }
  }
  Landmarks points;
  for (const auto& [number, xy] : numbered) {
    points.push_back(parse_point(xy[0], xy[1], std::format("{}, point {}", place, number)));
  }
  return points;
}

Landmarks read_landmark_table(const Table& table) {
  const std::optional<char> separator = table.best_separator(rows_with_points);
  if (!separator) throw DataError(table.path(), std::format("has no points; {}", kLandmarkTableCure));
  Row header;
  std::vector<Row> rows;
  for (const Row& row : table.rows(*separator)) {
    // A row of 0 and 1 is how pandas heads two unnamed columns.
    const bool unnamed = row.cells == std::vector<std::string>{"", "0", "1"};
    if (rows.empty() && (unnamed || std::ranges::none_of(row.cells, is_coordinate))) {
      header = row;
    } else {
      rows.push_back(row);
    }
    if (rows.size() > kMostLandmarks) break;
  }
  if (rows.empty()) throw DataError(table.path(), std::format("has no points; {}", kLandmarkTableCure));
  const Landmarks points = rows.size() == 1 ? points_in_one_row(table, header, rows[0]) : Landmarks();
  return points.empty() ? points_in_rows(table, header, rows) : points;
}

}  // namespace facespace::input
