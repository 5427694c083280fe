#include <algorithm>
#include <array>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/readers.hpp"

namespace facespace::input {
namespace fs = std::filesystem;
namespace {

/// `name` below `base`, with the accents of each part composed or not, as the disk has them.
fs::path as_on_disk(fs::path base, const fs::path& name) {
  for (const fs::path& part : name) {
    std::error_code absent;
    const std::array spellings{part.string(), composed(part), decomposed(part)};
    const auto* found =
        std::ranges::find_if(spellings, [&](const std::string& own) { return fs::exists(base / own, absent); });
    if (found == spellings.end()) return {};
    base /= *found;
  }
  return base;
}

/// The file beside the list, else in the working directory. Backslashes may stand for slashes.
std::optional<fs::path> find_file(const Table& table, std::string_view cell) {
  const std::string restored = with_bytes_restored(cell);
  std::string slashed(cell);
  std::ranges::replace(slashed, '\\', '/');
  for (const fs::path& base : {table.path().parent_path(), fs::path()}) {
    std::error_code absent;
    for (const std::string_view name : {cell, std::string_view(slashed), std::string_view(restored)}) {
      if (fs::path path = base / name; fs::is_regular_file(path, absent)) return path;
    }
    if (composed(slashed) == decomposed(slashed)) continue;
    if (fs::path path = as_on_disk(base, slashed); fs::is_regular_file(path, absent)) return path;
  }
  return std::nullopt;
}

struct PathEvidence {
  std::size_t column = 0;
  double strength = 0;
};

/// The column that most often names a picture, with more weight for one that exists. Prose that mentions a
/// picture now and then has no strength.
PathEvidence find_paths(const Table& table, std::span<const Row> rows) {
  constexpr std::size_t kMostColumns = 32;
  constexpr std::size_t kMostRowsPerPicture = 6;
  PathEvidence best;
  for (std::size_t column = 0; column < kMostColumns; ++column) {
    std::size_t found = 0;
    std::size_t missing = 0;
    for (const Row& row : rows) {
      const std::string_view cell = row.cell(column);
      const std::optional<fs::path> file = cell.empty() ? std::nullopt : find_file(table, cell);
      if (file && kind_of_file(*file) == FileKind::picture) {
        ++found;
      } else if (has_picture_name(cell)) {
        ++missing;
      }
    }
    const auto strength = static_cast<double>(found * rows.size() + missing);
    if (strength > best.strength && (found + missing) * kMostRowsPerPicture >= rows.size()) best = {column, strength};
  }
  return best;
}

/// Which columns hold what, and where the pictures begin.
struct Form {
  std::size_t path = 0;
  std::optional<std::size_t> label;
  std::vector<std::string> headings;
  std::optional<Row> header;
  std::size_t first_line = 0;
};

/// Whether a row above the first picture that exists is a picture too, rather than a title or a header.
bool seems_a_picture(const Row& row, std::size_t column) {
  const std::string_view cell = row.cell(column);
  if (cell.starts_with('#')) return false;
  return has_picture_name(cell) ||
         (row.cells.size() > 1 && cell.find_first_of("./\\") != std::string_view::npos && !cell.contains(' '));
}

Form form_with_header(const Row& header, std::size_t path) {
  Form form{.path = path, .header = header, .first_line = header.line + 1};
  Row others = header;
  others.cells[path].clear();
  form.label = label_column(others);
  std::vector<std::size_t> named;
  for (const std::string& cell : others.cells) {
    if (!cell.empty()) named.push_back(form.headings.size());
    form.headings.push_back(heading_of(cell));
  }
  if (!form.label && named.size() == 1) form.label = named[0];
  return form;
}

Form find_form(const Table& table, std::span<const Row> rows) {
  const std::size_t path = find_paths(table, rows).column;
  const std::span leading(rows.begin(), std::ranges::find_if(rows, [&](const Row& row) {
                            return find_file(table, row.cell(path)).has_value();
                          }));
  for (std::size_t i = leading.size(); i-- > 0;) {
    if (path_column({.cells = {std::string(leading[i].cell(path))}})) return form_with_header(leading[i], path);
  }
  const std::span titles(leading.begin(),
                         std::ranges::find_if(leading, [&](const Row& row) { return seems_a_picture(row, path); }));
  const std::span body = rows.subspan(titles.size());
  std::size_t width = 0;
  for (const Row& row : body) width = std::max(width, row.cells.size());
  if (!titles.empty() && width > path && titles.back().cells.size() >= width) {
    return form_with_header(titles.back(), path);
  }
  Form form{.path = path, .label = path > 0 && path + 1 == width ? path - 1 : path + 1};
  form.headings.resize(path + 2);
  form.headings.emplace_back("name");
  form.first_line = titles.empty() ? 0 : titles.back().line + 1;
  return form;
}

Entry to_entry(const Table& table, const Form& form, const Row& row, const fs::path& file) {
  if (form.header && row.cells.size() > form.headings.size()) {
    throw DataError(table.place(row.line),
                    std::format("has {} cells but the header has {}; put a cell that holds the separator in quotes",
                                row.cells.size(), form.headings.size()));
  }
  Entry entry{.source = file.string(), .content = file};
  if (form.label && !row.cell(*form.label).empty()) {
    entry.label = with_bytes_restored(row.cell(*form.label));
  } else {
    entry.why_unlabelled = std::format("{}: '{}' has no label; {}", table.place(row.line), row.cell(form.path),
                                       form.label ? "write the line as path;label" : "head one column 'label'");
  }
  for (std::size_t column = 0; column < form.headings.size(); ++column) {
    if (column == form.label || form.headings[column].empty() || row.cell(column).empty()) continue;
    entry.columns.emplace(form.headings[column], row.cell(column));
  }
  return entry;
}

std::optional<char> list_separator(const Table& table) {
  return table.best_separator([&](std::span<const Row> rows) { return find_paths(table, rows).strength; });
}

}  // namespace

bool names_pictures(const Table& table) { return list_separator(table).has_value(); }

std::optional<Collection> read_list(const Table& table) {
  const std::optional<char> separator = list_separator(table);
  if (!separator) return std::nullopt;
  const Form form = find_form(table, table.first_rows(*separator));
  Collection list;
  Stage stage("Reading the list");
  for (const Row& row : table.rows(*separator)) {
    stage.advance();
    if (row.line < form.first_line || (form.header && row.cells == form.header->cells)) continue;
    const std::string_view cell = row.cell(form.path);
    if (const std::optional<fs::path> file = find_file(table, cell)) {
      list.entries.push_back(to_entry(table, form, row, *file));
    } else if (!row.cells[0].starts_with('#')) {
      throw DataError(table.place(row.line),
                      cell.empty() ? "has no path; fill it in or remove the line"
                                   : std::format("there is no file '{}' beside the list or in the working "
                                                 "directory; correct the path or remove the line",
                                                 cell));
    }
  }
  return list;
}

}  // namespace facespace::input
