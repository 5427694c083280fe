#include "facespace/dataset/csv_writer.hpp"

#include <csv.h>

#include <utility>

#include "facespace/base/options.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/table.hpp"

namespace facespace {

CsvWriter& CsvWriter::append(std::string_view cell) {
  if (std::exchange(row_begun_, true)) bytes_ += separator_;
  bytes_ += cell;
  return *this;
}

CsvWriter& CsvWriter::text(std::string_view cell) {
  const std::string guarded = (input::needs_apostrophe(cell) ? "'" : "") + with_bytes_spelled(cell);
  // Every separator is quoted, since a spreadsheet splits by its locale's.
  const bool plain = cell.find_first_of(",;|\t\"\r\n") == std::string_view::npos && !cell.contains(separator_) &&
                     !cell.starts_with(' ') && !cell.ends_with(' ');
  if (plain) return append(guarded);
  std::string quoted(2 * guarded.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), guarded.data(), guarded.size()));
  return append(quoted);
}

CsvWriter& CsvWriter::number(double value) { return append(to_text(value)); }
CsvWriter& CsvWriter::number(float value) { return append(to_text(value)); }

void CsvWriter::end_row() {
  bytes_ += '\n';
  row_begun_ = false;
}

void CsvWriter::row(std::initializer_list<std::string_view> cells) {
  for (const std::string_view cell : cells) text(cell);
  end_row();
}

}  // namespace facespace
