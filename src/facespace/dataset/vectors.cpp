#include <algorithm>
#include <array>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/dataset/numbers.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/arrays.hpp"

namespace facespace::input {
namespace {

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

/// Which columns hold what, and where the vectors begin.
struct VectorColumns {
  std::optional<Row> header;
  std::size_t first_line = 0;
  std::size_t width = 0;
  std::optional<std::size_t> label;
  std::vector<std::size_t> values;
  std::map<std::string, std::size_t> others;
};

/// Whether the cells count 0, 1, 2 and so on, as the headings that pandas makes up do.
bool counts_up(std::span<const std::string> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return !cells.empty();
}

/// A whole row of numbers is none, even if it begins with "#1" or "#DIV/0!".
bool is_comment(const Row& row, std::size_t width) {
  return row.cells[0].starts_with('#') && (row.cells.size() != width || count_numbers(row) == 0);
}

bool is_title_or_header(const Row& row, std::size_t width) {
  const std::size_t numbers = count_numbers(row);
  if (numbers == 0 || is_comment(row, width)) return true;
  if (row.cells[0].empty() && counts_up(std::span(row.cells).subspan(1))) return true;
  if (std::ranges::count(row.cells, "label", heading_of) != 0) return true;
  return numbers == 1 && !parse_number(row.cells[0]) && row.cells.size() < width && width > 3;
}

/// Text, as against a number in a form that is not understood.
bool is_word(std::string_view cell) {
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  return !cell.empty() && !parse_number(cell) &&
         (std::ranges::any_of(cell, is_letter) || cell.find_first_of("0123456789") == std::string_view::npos);
}

/// Gives each column its part: by its heading, else the first column of words holds the labels.
void assign_columns(std::span<const Row> body, VectorColumns& form) {
  constexpr std::array<std::string_view, 4> kRowNumbers{"", "id", "index", "unnamed: 0"};
  const Row header = form.header.value_or(Row{});
  form.label = label_column(header);
  const std::optional<std::size_t> path = path_column(header);
  for (std::size_t column = 0; column < form.width; ++column) {
    if (column == form.label) continue;
    const std::string heading = heading_of(header.cell(column));
    const auto cell = [&](const Row& row) { return row.cell(column); };
    const auto words = std::ranges::count_if(body, is_word, cell);
    const auto numbers = std::ssize(body) - words - std::ranges::count(body, "", cell);
    const bool row_number = column == 0 && std::ranges::count(kRowNumbers, heading) != 0;
    if (!form.label && column != path && words != 0 && words > numbers) {
      form.label = column;
    } else if (form.header && (column == path || row_number || (words != 0 && numbers == 0))) {
      if (!heading.empty()) form.others.emplace(heading, column);
    } else {
      form.values.push_back(column);
    }
  }
}

VectorColumns find_vector_columns(const Table& table, std::span<const Row> rows) {
  const std::span titles(rows.begin(), std::ranges::find_if_not(rows, [&](const Row& row) {
                           return is_title_or_header(row, rows.back().cells.size());
                         }));
  const std::span body = rows.subspan(titles.size());
  if (body.empty()) return {};
  VectorColumns form{.first_line = body[0].line, .width = body[0].cells.size()};
  if (!titles.empty() && titles.back().cells.size() >= form.width &&
      (label_column(titles.back()) || titles.back().cells.size() == form.width)) {
    form.header = titles.back();
    form.width = titles.back().cells.size();
  }
  constexpr std::size_t kLongestChanceCount = 4;
  if (!form.header && form.width > kLongestChanceCount && counts_up(body[0].cells)) {
    throw DataError(table.place(form.first_line),
                    "counts 0, 1, 2..., so it may be a header or a vector; put a header of names above the vectors");
  }
  assign_columns(body, form);
  return form;
}

void append_values(const Table& table, const VectorColumns& form, const Row& row, DecimalMarks& marks,
                   std::vector<double>& values) {
  if (row.cells.size() > form.width || row.cells.size() <= form.values.back()) {
    throw DataError(table.place(row.line),
                    std::format("has {} cells but line {} has {}; give every vector the same length", row.cells.size(),
                                form.header ? form.header->line : form.first_line, form.width));
  }
  for (const std::size_t column : form.values) {
    const std::optional<double> value = parse_number(row.cells[column]);
    if (!value) {
      throw DataError(table.place(row.line),
                      std::format("'{}' in column {} is not a plain number; write one without units or "
                                  "thousands separators or, if the column holds the labels, head it 'label'",
                                  row.cells[column], column + 1));
    }
    marks.see(row.cells[column], row.line);
    values.push_back(*value);
  }
}

}  // namespace

std::optional<Collection> read_vectors(const Table& table) {
  const std::optional<char> separator = table.best_separator(numeric_share);
  if (!separator) return std::nullopt;
  const VectorColumns form = find_vector_columns(table, table.first_rows(*separator));
  if (form.values.empty()) return std::nullopt;

  const auto values = std::make_shared<std::vector<double>>();
  std::vector<Entry> descriptions;
  std::size_t last_line = 0;
  DecimalMarks marks;
  Stage stage("Reading the table");
  for (const Row& row : table.rows(*separator)) {
    stage.advance();
    if (row.line < form.first_line || is_comment(row, form.width) || (form.header && row.cells == form.header->cells))
      continue;
    append_values(table, form, row, marks, *values);
    last_line = row.line;
    Entry& entry = descriptions.emplace_back();
    if (form.label && !row.cell(*form.label).empty()) {
      entry.label = row.cell(*form.label);
    } else if (form.label) {
      entry.why_unlabelled = table.place(row.line) + ": has no label; fill it in";
    }
    for (const auto& [heading, column] : form.others) entry.columns.emplace(heading, row.cell(column));
  }
  if (descriptions.empty()) return std::nullopt;
  marks.check(table);
  if (const std::string last = heading_of(descriptions.back().label.value_or("")); last == "total" || last == "sum") {
    throw DataError(table.place(last_line),
                    "seems to sum the lines above; remove it or, if it is a sample, move it up");
  }
  const Samples rows(ConstView<double>(values->data(), descriptions.size(), form.values.size()), values);
  return split_rows(narrowed(rows), std::nullopt, table.path(), std::move(descriptions));
}

}  // namespace facespace::input
