#include "facespace/dataset/landmarks.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <format>
#include <sstream>

#include "facespace/base/error.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/dataset/landmarks_table.hpp"
#include "facespace/dataset/numbers.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

using input::Row;
using input::Table;

LandmarkFormat landmark_format_of(const fs::path& path, Size picture) {
  LandmarkFormat format{};
  try {
    parse_text(path.has_extension() ? path.extension().string().substr(1) : "", format);
  } catch (const OptionError&) {
    throw OptionError(path, "is not named as a landmark file; end it in .pts, .asf, .tem, .csv or .eye");
  }
  if (format == LandmarkFormat::asf && picture.area() == 0) {
    throw DataError(path, "holds shares of the picture's width and height; give the picture's size");
  }
  return format;
}

/// The words of each line that is not a comment. Braces and colons separate words too.
std::vector<Row> lines_of_words(const Table& table) {
  std::vector<Row> lines;
  constexpr char kNoSeparator = '\x1f';
  for (const Row& row : table.rows(kNoSeparator)) {
    std::string text = row.cells[0].substr(0, row.cells[0].find('#'));
    std::ranges::replace_if(text, [](char c) { return c == '{' || c == '}' || c == ':'; }, ' ');
    Row line{row.line};
    std::istringstream words(text);
    for (std::string word; words >> word;) line.cells.push_back(word);
    if (!line.cells.empty()) lines.push_back(std::move(line));
  }
  if (lines.empty()) throw DataError(table.path(), "has no points; mark them, or leave this picture out");
  return lines;
}

/// The points in words `x` and `x + 1` of the lines that follow those which announce `count` of them.
Landmarks counted_points(const Table& table, std::string_view count, std::span<const Row> lines, std::size_t x) {
  Landmarks points;
  for (const Row& line : lines) {
    if (line.cells.size() <= x + 1 || (x > 0 && !input::parse_number(line.cell(0)))) break;  // Curves, or a name.
    points.push_back(input::parse_point(line.cell(x), line.cell(x + 1), table.place(line.line)));
  }
  if (input::parse_number(count) != static_cast<double>(points.size())) {
    throw DataError(table.path(),
                    std::format("announces '{}' points but has {}; make the two agree", count, points.size()));
  }
  return points;
}

/// A .pts file does not say where its pixels count from. Those with FGnet's 20 points, as for BioID, count from 0; they
/// begin with the pupils, each of which lies between two later points.
double pts_origin(std::span<const Point> points) {
  const auto is_pupil = [&](std::size_t pupil, std::size_t corner) {
    const auto [p, a, b] = std::array{points[pupil], points[corner], points[corner + 1]};
    return (a.x - p.x) * (b.x - p.x) + (a.y - p.y) * (b.y - p.y) < 0;
  };
  return points.size() == 20 && is_pupil(0, 9) && is_pupil(1, 11) ? 0 : 1;
}

Landmarks read_pts(const Table& table) {
  const std::vector<Row> lines = lines_of_words(table);
  const auto count = std::ranges::find(lines, "n_points", [](const Row& line) { return line.cell(0); });
  if (count == lines.end()) throw DataError(table.path(), "has no line 'n_points: N'; add it above the points");
  const auto first = std::find_if(count, lines.end(), [](const Row& line) {
    return line.cell(0) != "n_points" && !line.cell(0).starts_with("image_size");
  });
  Landmarks points = counted_points(table, count->cell(1), {first, lines.end()}, 0);
  const double origin = pts_origin(points);
  for (Point& point : points) point = {point.x - origin, point.y - origin};
  return points;
}

/// The first line is the number of points.
Landmarks read_counted(const Table& table, std::size_t x) {
  const std::vector<Row> lines = lines_of_words(table);
  return counted_points(table, lines[0].cell(0), std::span(lines).subspan(1), x);
}

Landmarks read_asf(const Table& table, Size picture) {
  Landmarks points = read_counted(table, 2);
  for (Point& point : points) {
    point = {point.x * static_cast<double>(picture.width), point.y * static_cast<double>(picture.height)};
  }
  return points;
}

Landmarks read_eye(const Table& table) {
  const Row line = lines_of_words(table).back();
  return {input::parse_point(line.cell(0), line.cell(1), table.place(line.line)),
          input::parse_point(line.cell(2), line.cell(3), table.place(line.line))};
}

Landmarks read_format(LandmarkFormat format, const Table& table, Size picture) {
  if (format == LandmarkFormat::pts) return read_pts(table);
  if (format == LandmarkFormat::asf) return read_asf(table, picture);
  if (format == LandmarkFormat::tem) return read_counted(table, 0);
  return format == LandmarkFormat::eye ? read_eye(table) : input::read_landmark_table(table);
}

/// Twelve digits keep all that a file had, and hide the rounding of a change of origin.
std::string point_lines(std::span<const Point> points, double origin, char separator, char ending = '\n') {
  std::string text;
  for (const Point& point : points) {
    text += std::format("{:.12g}{}{:.12g}{}", point.x + origin, separator, point.y + origin, ending);
  }
  return text;
}

/// All points on one open path.
std::string asf_text(std::span<const Point> points, Size picture) {
  std::string text = std::format("# number of points\n{}\n# path type x y point from to\n", points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    text += std::format("0\t4\t{:.12g}\t{:.12g}\t{}\t{}\t{}\n", points[i].x / static_cast<double>(picture.width),
                        points[i].y / static_cast<double>(picture.height), i, std::max<std::size_t>(i, 1) - 1,
                        std::min(i + 1, points.size() - 1));
  }
  return text;
}

std::string landmark_text(LandmarkFormat format, std::span<const Point> points, Size picture) {
  if (format == LandmarkFormat::pts) {
    return std::format("version: 1\nn_points:  {}\n{{\n{}}}\n", points.size(),
                       point_lines(points, pts_origin(points), ' '));
  }
  if (format == LandmarkFormat::asf) return asf_text(points, picture);
  if (format == LandmarkFormat::tem) return std::format("{}\n{}0\n", points.size(), point_lines(points, 0, '\t'));
  if (format == LandmarkFormat::csv) return "x,y\n" + point_lines(points, 0, ',');
  return "#LX\tLY\tRX\tRY\n" + point_lines(points.first(1), 0, '\t', '\t') + point_lines(points.last(1), 0, '\t');
}

bool is_landmark_file(std::string_view start, const fs::path& file) try {
  constexpr Size kAnySize{1, 1};
  // Any table may be called .csv; the other names are particular enough to let a damaged file be replaced.
  if (landmark_format_of(file, kAnySize) != LandmarkFormat::csv && !start.contains('\0')) return true;
  return !read_landmarks(file, kAnySize).empty();
} catch (const Error&) {
  return false;
}

}  // namespace

std::span<const std::string_view> names_of(LandmarkFormat /*format*/) {
  static constexpr std::array<std::string_view, 5> kNames{"pts", "asf", "tem", "csv", "eye"};
  return kNames;
}

Landmarks read_landmarks(const fs::path& path, Size picture) {
  const LandmarkFormat format = landmark_format_of(path, picture);
  Landmarks points = read_format(format, Table(path), picture);
  if (points.empty() || points.size() > kMostLandmarks) {
    throw DataError(path,
                    std::format("has {} points; use 1 to {}", points.empty() ? "no" : "too many", kMostLandmarks));
  }
  return points;
}

void write_landmarks(const fs::path& path, std::span<const Point> points, Size picture) {
  const LandmarkFormat format = landmark_format_of(path, picture);
  if (format == LandmarkFormat::eye && points.size() != 2) {
    throw DataError(path, std::format("holds two points, not {}; use another format", points.size()));
  }

  if (!std::ranges::all_of(points, [](Point point) { return std::isfinite(point.x + point.y); })) {
    throw DataError(path, "cannot hold a point that is not finite; give every point an x and a y");
  }
  write_output(path, {"a landmark file", is_landmark_file}, landmark_text(format, points, picture));
}

std::optional<fs::path> landmark_file_beside(const fs::path& picture) {
  for (const std::string_view name : names_of(LandmarkFormat{})) {
    std::string upper(name);
    for (char& c : upper) c = static_cast<char>(std::toupper(c));
    for (const std::string& extension : {std::string(name), upper}) {
      for (const fs::path& path :
           {fs::path(picture).replace_extension(extension), fs::path(picture) += "." + extension}) {
        std::error_code unreadable;
        if (fs::is_regular_file(path, unreadable)) return path;
      }
    }
  }
  return std::nullopt;
}

std::optional<Landmarks> landmarks_of(const Entry& entry, Size picture) {
  Landmarks listed = input::points_by_heading(entry.columns, entry.source);
  if (!listed.empty()) return listed;
  const auto* path = std::get_if<fs::path>(&entry.content);
  const std::optional<fs::path> file = path != nullptr ? landmark_file_beside(*path) : std::nullopt;
  if (!file) return std::nullopt;
  return read_landmarks(*file, picture);
}

void set_landmarks(Entry& entry, std::span<const Point> points) {
  entry.columns.clear();
  for (std::size_t i = 0; i < points.size(); ++i) {
    entry.columns[std::format("x{}", i)] = to_text(points[i].x);
    entry.columns[std::format("y{}", i)] = to_text(points[i].y);
  }
}

}  // namespace facespace
