#include <algorithm>
#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/numbers.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/arrays.hpp"

namespace facespace::input {
namespace {

/// `length` is that of the earlier vectors, or 0.
void append_vector_cell(const Table& table, const Row& row, std::size_t column, std::size_t length,
                        std::vector<double>& values) {
  const auto refuse = [&](const std::string& problem) { throw DataError(table.place(row.line), problem); };
  const std::vector<double> vector = parse_vector(row.cell(column));
  if (vector.empty()) refuse(std::format("has no vector in column {}; fill it in or remove the line", column + 1));
  if (row.cell(column).contains("...")) {
    refuse(
        "has a vector that was shortened with '...' when it was saved; save each with tolist(), or all as a .npy "
        "array");
  }
  if (length != 0 && vector.size() != length) {
    refuse(std::format("has {} values but the lines above have {}; give every vector the same length", vector.size(),
                       length));
  }
  values.append_range(vector);
}

void append_values(const Table& table, const VectorColumns& form, const Row& row, DecimalMarks& marks,
                   std::vector<double>& values) {
  if (row.cells.size() > form.width || row.cells.size() <= form.values.back()) {
    throw DataError(table.place(row.line), std::format("has {} but line {} has {}; give every vector the same length",
                                                       counted(row.cells.size(), "cell"),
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

std::optional<Collection> read_vectors(const Table& table, const VectorColumns& form) {
  const auto values = std::make_shared<std::vector<double>>();
  std::vector<Entry> descriptions;
  std::size_t last_line = 0;
  DecimalMarks marks;
  Stage stage("Reading the table");
  for (const Row& row : table.rows(form.separator)) {
    stage.advance();
    if (row.line < form.first_line || is_comment(row, form.width) || (form.header && row.cells == form.header->cells))
      continue;
    if (form.in_one_cell) {
      append_vector_cell(table, row, form.values[0], values->size() / std::max<std::size_t>(descriptions.size(), 1),
                         *values);
    } else {
      append_values(table, form, row, marks, *values);
    }
    last_line = row.line;
    Entry& entry = descriptions.emplace_back(Entry{.headings = form.headings});
    if (form.label && !row.cell(*form.label).empty()) {
      entry.label = with_bytes_restored(row.cell(*form.label));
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
  const Samples rows(ConstView<double>(values->data(), descriptions.size(), values->size() / descriptions.size()),
                     values);
  return split_rows(narrowed(rows), std::nullopt, table.path(), std::move(descriptions));
}

}  // namespace facespace::input
