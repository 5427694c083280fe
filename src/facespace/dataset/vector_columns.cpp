#include "facespace/dataset/vector_columns.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/dataset/numbers.hpp"
#include "facespace/dataset/readers.hpp"

namespace facespace::input {
namespace {

/// Fewer numbers may count up by chance, or be a box.
constexpr std::size_t kFewestTellingNumbers = 5;

std::size_t count_numbers(const Row& row) {
  return std::ranges::count_if(row.cells, [](const std::string& cell) { return parse_number(cell).has_value(); });
}

/// The share of cells that are numbers. More of them break a tie, so that "1,2" is two.
double numeric_share(std::span<const Row> rows) {
  double numbers = 0;
  double cells = 1;
  for (const Row& row : rows) {
    const std::size_t own = count_numbers(row);
    numbers += static_cast<double>(own);
    if (own != 0) cells += static_cast<double>(row.cells.size());
  }
  return numbers / cells;
}

/// Whether one cell has more numbers than the rest of the row.
bool holds_vector(const Row& row) {
  return std::ranges::any_of(row.cells, [&](const std::string& cell) {
    // Under a wrong separator, any row of numbers is a single cell.
    if (row.cells.size() == 1 && !cell.ends_with(']') && !cell.ends_with(')')) return false;
    const std::size_t length = parse_vector(cell).size();
    return length != 0 && length > count_numbers(row);
  });
}

std::size_t longest_vector_in(const Row& row) {
  const auto length = [](const std::string& cell) { return parse_vector(cell).size(); };
  return std::ranges::max_element(row.cells, {}, length) - row.cells.begin();
}

/// Above zero if more rows have a vector in one cell than in several. More cells break a tie.
double score_of_vector_cells(std::span<const Row> rows) {
  const auto holding = std::ranges::count_if(rows, holds_vector);
  const auto spread = [](const Row& row) { return count_numbers(row) >= kFewestTellingNumbers && !holds_vector(row); };
  if (holding == 0 || holding <= std::ranges::count_if(rows, spread)) return 0;
  return static_cast<double>(holding + 1) - 1 / static_cast<double>(rows.back().cells.size());
}

bool is_fraction(std::string_view cell) {
  return cell.find_first_of(".,eE") != std::string_view::npos && parse_number(cell);
}

/// Text, as against a number in a form that is not understood.
bool is_word(std::string_view cell) {
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  return !cell.empty() && !parse_number(cell) &&
         (std::ranges::any_of(cell, is_letter) || cell.find_first_of("0123456789") == std::string_view::npos);
}

std::size_t count_in_column(std::span<const Row> rows, std::size_t column, const auto& test) {
  return std::ranges::count_if(rows, [&](const Row& row) { return test(row.cell(column)); });
}

/// The columns of the row's numbers, if these could be positions in an array: whole, not negative and all different.
std::vector<std::size_t> position_columns(const Row& row) {
  std::vector<std::size_t> columns;
  std::set<double> numbers;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    const std::optional<double> number = parse_number(row.cells[column]);
    if (!number) continue;
    if (*number < 0 || *number != std::floor(*number) || !numbers.insert(*number).second) return {};
    columns.push_back(column);
  }
  return columns;
}

/// Whether the row's numbers are 0, 1, 2... or 1, 2, 3... in any order, as pandas makes headings up.
bool counts_up(const Row& row) {
  const std::vector<std::size_t> columns = position_columns(row);
  if (columns.empty()) return false;
  const auto number = [&](std::size_t column) { return parse_number(row.cells[column]).value_or(0); };
  const auto [least, most] = std::ranges::minmax(columns | std::views::transform(number));
  return least <= 1 && most - least < static_cast<double>(columns.size());
}

/// What pandas and databases call the number of a row. "index" is also a finger, so it counts only where it leads.
bool heads_row_numbers(const std::string& heading, bool leads) {
  static const RE2 anywhere(R"(unnamed: [\d.]+|level_\d+|(.*[ _])?id)");
  return RE2::FullMatch(heading, anywhere) || (leads && (heading.empty() || heading == "index"));
}

/// Whether the first row has pandas' numbers as headings, as its other cells or the fractions below it show.
bool is_counting_header(const Table& table, std::span<const Row> rows) {
  const Row& row = rows[0];
  const std::vector<std::size_t> columns = position_columns(row);
  if (columns.empty()) return false;
  const std::span below = rows.subspan(1);
  const std::size_t shift = !below.empty() && below[0].cells.size() == row.cells.size() + 1 ? 1 : 0;
  std::size_t fractions = 0;
  std::size_t numbers = 0;
  for (const std::size_t column : columns) {
    fractions += count_in_column(below, column + shift, is_fraction);
    numbers +=
        count_in_column(below, column + shift, [](std::string_view cell) { return parse_number(cell).has_value(); });
  }
  const bool only_fractions = fractions != 0 && fractions == numbers;
  const bool indexed = heads_row_numbers(heading_of(row.cells[0]), true);
  const bool named = (label_column(row) || path_column(row)) && (below.empty() || !label_column(below[0]));
  const bool plain = !is_fraction(row.cells[columns[0]]);
  if ((indexed || named) && plain && only_fractions) return true;  // Perhaps only some of an array's columns.
  if (!counts_up(row)) return false;
  const bool few = columns.size() < kFewestTellingNumbers;
  if (few && !indexed && (columns.size() == 1 || !std::ranges::contains(row.cells, "0"))) return false;
  if (indexed || named) return true;
  if (!plain) return false;
  if (few) return (columns.size() > 2 || row.cells.size() == 2) && only_fractions;
  if (2 * fractions > numbers) return true;
  if (!std::ranges::is_sorted(columns, {}, [&](std::size_t column) { return parse_number(row.cells[column]); }) ||
      row.cells[columns[0]] != "0")
    return false;
  throw DataError(table.place(row.line),
                  "counts 0, 1, 2..., so it may be a header or a vector; put a header of names above the vectors");
}

bool is_title_or_header(const Row& row, std::size_t width) {
  const std::size_t numbers = count_numbers(row);
  if (numbers == 0 || is_comment(row, width)) return true;
  if (std::ranges::count(row.cells, "label", heading_of) != 0) return true;
  return numbers == 1 && !parse_number(row.cells[0]) && row.cells.size() < width && width > 3;
}

/// Rows that lack their vector, as for a picture without a face, may lie between the header and the first that has one.
std::size_t count_rows_above_cells(std::span<const Row> rows) {
  const std::span above(rows.begin(), std::ranges::find_if(rows, holds_vector));
  const Row& first = rows[above.size()];
  const std::size_t column = longest_vector_in(first);
  for (std::size_t count = above.size(); count > 0; --count) {
    const Row& row = above[count - 1];
    const std::string heading = heading_of(row.cell(column));
    const bool is_missing =
        heading.empty() || heading == "[]" || heading == "none" || heading == "nan" || heading == "null";
    if (!is_missing || (row.cells.size() + 1 == first.cells.size() && label_column(row))) return count;
  }
  return above.size();
}

/// How many of the first rows are titles or the header.
std::size_t count_rows_above(const Table& table, std::span<const Row> rows, bool in_one_cell) {
  if (in_one_cell) return count_rows_above_cells(rows);
  const std::size_t width = rows.back().cells.size();
  const std::size_t count =
      std::ranges::find_if_not(rows, [&](const Row& row) { return is_title_or_header(row, width); }) - rows.begin();
  const bool has_header = count != 0 && rows[count - 1].cells.size() >= width;
  return count < rows.size() && !has_header && is_counting_header(table, rows.subspan(count)) ? count + 1 : count;
}

/// Whether the first column holds 0, 1, 2... or 1, 2, 3...
bool leads_with_row_numbers(std::span<const Row> body) {
  const std::size_t first = body[0].cell(0) == "1" ? 1 : 0;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i].cell(0) != std::to_string(first + i)) return false;
  }
  return true;
}

/// The last row above the vectors, if it fits them. R, and pandas if asked, leave out the heading of the row numbers.
std::optional<Row> as_header(Row row, std::span<const Row> body) {
  const std::size_t width = body[0].cells.size();
  for (const std::size_t column : position_columns(row)) {
    row.cells[column] = to_text(parse_number(row.cells[column]));  // Not "1.00".
  }
  const bool is_plain_header = label_column(row) || counts_up(row);
  if (row.cells.size() + 1 == width && body.back().cells.size() == width && is_plain_header)
    row.cells.emplace(row.cells.begin());
  return row.cells.size() == width || (row.cells.size() > width && is_plain_header) ? std::optional(row) : std::nullopt;
}

/// Gives each column its part: by its heading, else the first column of words holds the labels.
void assign_columns(std::span<const Row> body, VectorColumns& form) {
  const Row header = form.header.value_or(Row{});
  form.label = label_column(header);
  const std::optional<std::size_t> path = path_column(header);
  for (std::size_t column = 0; column < form.width; ++column) {
    if (column == form.label) continue;
    const std::string heading = heading_of(header.cell(column));
    const std::size_t words = count_in_column(body, column, is_word);
    const std::size_t numbers =
        body.size() - words - count_in_column(body, column, [](std::string_view cell) { return cell.empty(); });
    const bool has_lists = !parse_vector(body[0].cell(column)).empty();
    const bool is_vector = has_lists && form.in_one_cell;
    const bool is_path = column == path || (words != 0 && has_picture_name(body[0].cell(column)));
    const bool is_row_number =
        form.header && heads_row_numbers(heading, form.values.empty() && (column == 0 || heading == "index"));
    if (!has_lists && !form.label && !is_path && words != 0 && words > numbers) {
      form.label = column;
    } else if (!is_vector && (has_lists || is_path || is_row_number || (form.header && words != 0 && numbers == 0))) {
      if (!heading.empty()) form.others.emplace(heading, column);
    } else {
      form.values.push_back(column);
    }
  }
}

/// Keeps the values that pass `test`, and makes remarks of the other columns.
void keep_values(VectorColumns& form, const auto& test) {
  std::erase_if(form.values, [&](std::size_t column) {
    if (test(column)) return false;
    if (form.header && !form.header->cell(column).empty())
      form.others.emplace(heading_of(form.header->cell(column)), column);
    return true;
  });
}

/// The longest vector is the sample.
void choose_vector_cell(const Row& first, VectorColumns& form) {
  static const RE2 of_a_picture("box|rect|location|landmark|point|kps|shape|size|pose");
  const std::size_t longest = longest_vector_in(first);
  keep_values(form, [&](std::size_t column) { return column == longest; });
  form.are_embeddings = form.header ? !RE2::PartialMatch(heading_of(form.header->cell(longest)), of_a_picture)
                                    : parse_vector(first.cell(longest)).size() >= kFewestTellingNumbers;
}

void choose_headed_values(const Row& header, std::span<const Row> body, VectorColumns& form) {
  constexpr std::size_t kFewestWholeEmbeddings = 16;
  std::map<std::string, std::vector<std::size_t>> series;
  for (const std::size_t column : form.values) {
    const std::string heading = heading_of(header.cell(column));
    if (const std::optional<Numbered> own = numbered(heading)) series[std::string(own->word)].push_back(column);
  }
  // Beside the numbers that pandas makes up for an array, a named column was added to describe it.
  if (const auto bare = series.find(""); bare != series.end() && bare->second.size() > 1 && counts_up(header)) {
    if (std::ranges::contains(header.cells, "0"))
      keep_values(form, [&](std::size_t column) { return std::ranges::binary_search(bare->second, column); });
    form.are_embeddings = true;
  }
  for (const auto& [word, columns] : series) {
    std::string partner = word;  // The x0, x1... of landmarks have their y0, y1...
    if (const std::size_t axis = word.find_last_of("xyz"); axis != std::string::npos)
      partner[axis] = word[axis] == 'x' ? 'y' : 'x';
    if (partner != word && series.contains(partner)) continue;
    form.are_embeddings |=
        columns.size() >= (count_in_column(body, columns[0], is_fraction) != 0 ? 3 : kFewestWholeEmbeddings);
  }
  form.headings =
      headings_of(form.values | std::views::transform([&](std::size_t column) { return header.cells[column]; }) |
                  std::ranges::to<std::vector>());
}

void choose_unheaded_values(std::span<const Row> body, VectorColumns& form) {
  const auto fractions = static_cast<std::size_t>(std::ranges::count_if(
      form.values, [&](std::size_t column) { return count_in_column(body, column, is_fraction) != 0; }));
  form.are_embeddings = fractions >= kFewestTellingNumbers;
  const bool indexed =
      fractions >= 4 && fractions + 1 == form.values.size() && body.size() > 2 && leads_with_row_numbers(body);
  if (indexed) keep_values(form, [](std::size_t column) { return column != 0; });
}

}  // namespace

Headings headings_of(std::span<const std::string> cells) {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> uses;
  for (const std::string& cell : cells) ++uses[names.emplace_back(heading_of(cell))];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (uses[names[i]] > 1) names[i] = cells[i];
  }
  return Headings(std::move(names));
}

bool is_comment(const Row& row, std::size_t width) {
  return row.cells[0].starts_with('#') && (row.cells.size() != width || count_numbers(row) == 0);
}

std::optional<VectorColumns> find_vector_columns(const Table& table) {
  std::optional<char> separator = table.best_separator(score_of_vector_cells);
  const bool in_one_cell = separator && separator != ' ';
  if (!in_one_cell) separator = table.best_separator(numeric_share);
  if (!separator) return std::nullopt;
  const std::vector<Row> rows = table.first_rows(*separator);
  const std::size_t above = count_rows_above(table, rows, in_one_cell);
  if (above == rows.size()) return std::nullopt;
  const std::span all = std::span(rows).subspan(above);
  const std::span body(in_one_cell ? std::ranges::find_if(all, holds_vector) : all.begin(), all.end());

  VectorColumns form{.separator = *separator, .first_line = all[0].line, .in_one_cell = in_one_cell};
  if (above != 0) form.header = as_header(rows[above - 1], body);
  form.width = form.header.value_or(body[0]).cells.size();
  assign_columns(body, form);
  if (in_one_cell) {
    choose_vector_cell(body[0], form);
  } else if (const std::optional<Row> header = form.header) {
    choose_headed_values(*header, body, form);
  } else {
    choose_unheaded_values(body, form);
  }
  return form.values.empty() ? std::nullopt : std::optional(std::move(form));
}

}  // namespace facespace::input
