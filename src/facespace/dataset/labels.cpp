#include <re2/re2.h>

#include <algorithm>
#include <format>
#include <unordered_set>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/store/npy.hpp"

namespace facespace::input {
namespace {

std::vector<std::string> read_column(const Table& table, char separator, const Row& header) {
  const std::size_t column = label_column(header).value_or(0);
  std::vector<std::string> labels;
  for (const Row& row : table.rows(separator)) {
    if (row.line <= header.line) continue;
    if (row.cell(column).empty()) throw DataError(table.place(row.line), "has no label; fill it in");
    labels.push_back(with_bytes_restored(row.cell(column)));
  }
  return labels;
}

/// The first row with a heading such as "label", unless a row below it has more cells.
std::optional<Row> find_header(std::span<const Row> rows) {
  const auto header = std::ranges::find_if(rows, [](const Row& row) { return label_column(row).has_value(); });
  const bool fits = header != rows.end() && std::all_of(header, rows.end(), [&](const Row& row) {
                      return row.cells.size() <= header->cells.size();
                    });
  return fits ? std::optional(*header) : std::nullopt;
}

/// Each whole line, less the empty cells that a spreadsheet pads it with.
std::vector<std::string> read_lines(const Table& table) {
  std::vector<std::string> lines = read_column(table, '\0', {});
  for (std::string& line : lines) line.erase(line.find_last_not_of(";,") + 1);
  return lines;
}

/// A word such as "person" may be a heading or a label; the number of samples tells which.
std::vector<std::string> read_labels(const Table& table, std::size_t count) {
  std::vector<std::string> lines = read_lines(table);
  const std::optional<char> separator = table.best_separator(
      [](std::span<const Row> rows) { return static_cast<double>(find_header(rows).value_or(Row{}).cells.size()); });
  if (!separator) return lines;
  const Row header = find_header(table.first_rows(*separator)).value_or(Row{});
  const bool may_be_label = heading_of(header.cell(0)) != "label" && (header.cells.size() == 1 || separator == ' ');
  return may_be_label && lines.size() == count ? lines : read_column(table, *separator, header);
}

LabelKind kind_of_dtype(std::string_view dtype) {
  if (dtype.starts_with('U') || dtype.starts_with('S')) return LabelKind::text;
  return dtype.starts_with('f') ? LabelKind::real : LabelKind::integer;
}

}  // namespace

void apply_label_file(const std::filesystem::path& path, const std::optional<std::string>& encoding,
                      Collection& collection) {
  refuse_binary_table(path);
  std::vector<std::string> labels;
  collection.label_kind = LabelKind::text;
  const FileKind kind = kind_of_file(path);
  const auto check_count = [&](std::size_t count) {
    if (count == collection.entries.size()) return;
    if (count == 0) throw DataError(path, "has no rows of labels; add one for each sample");
    throw DataError(path, std::format("has {} for {}; give one for each, in order, with no title "
                                      "unless a line 'label' follows it",
                                      counted(count, "label"), counted(collection.entries.size(), "sample")));
  };
  if (kind == FileKind::array) {
    const NpyHeader header = read_npy_header(path);
    check_count(header.count);
    labels = parse_npy_texts(read_file(path), path);
    collection.label_kind = kind_of_dtype(header.dtype);
  } else if (kind == FileKind::text) {
    labels = read_labels(Table(path, encoding), collection.entries.size());
  } else {
    throw DataError(path, "holds no labels; give a text file with one a line, or a .npy array");
  }
  check_count(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) collection.entries[i].label = std::move(labels[i]);
  if (collection.label_kind == LabelKind::text) unify_spaces(collection);
}

void normalise_labels(Collection& collection) {
  for (Entry& entry : collection.entries) {
    if (!entry.label) continue;
    entry.label = composed(std::move(*entry.label));
    if (!is_blank(*entry.label)) continue;
    entry.label.reset();
    entry.why_unlabelled = std::format("{}: {}", entry.source, kBlankLabel);
  }
}

void unify_spaces(Collection& collection) {
  normalise_labels(collection);
  std::unordered_set<std::string> plain;
  std::vector<std::string*> others;
  for (Entry& entry : collection.entries) {
    if (!entry.label) continue;
    if (entry.label->find("\u00a0") == std::string::npos) {
      plain.insert(*entry.label);
    } else {
      others.push_back(&*entry.label);
    }
  }
  for (std::string* label : others) {
    static const RE2 at_ends("^[ \u00a0]+|[ \u00a0]+$");
    static const RE2 no_break_space("\u00a0");
    std::string spelling = *label;
    RE2::GlobalReplace(&spelling, at_ends, "");
    RE2::GlobalReplace(&spelling, no_break_space, " ");
    if (plain.contains(spelling)) *label = spelling;
  }
}

void apply_label_pattern(const std::string& pattern, Collection& collection) {
  const RE2 expression(composed(pattern), RE2::Quiet);
  if (!expression.ok()) {
    throw OptionError("label-from", std::format("'{}' is not a regular expression ({}); try one like '^([a-z]+)_'",
                                                pattern, expression.error()));
  }
  const int group = std::min(1, expression.NumberOfCapturingGroups());
  for (Entry& entry : collection.entries) {
    const auto* path = std::get_if<std::filesystem::path>(&entry.content);
    if (path == nullptr) continue;
    const std::string name = composed(path->filename());
    re2::StringPiece found[2];
    if (expression.Match(name, 0, name.size(), RE2::UNANCHORED, found, group + 1) && !found[group].empty()) {
      entry.label = std::string(found[group]);
    } else {
      entry.label.reset();
      entry.why_unlabelled =
          std::format("{}: label-from '{}' finds no label in its name; change the expression or leave the file out",
                      entry.source, pattern);
    }
  }
}

}  // namespace facespace::input
