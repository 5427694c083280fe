#include "facespace/dataset/table.hpp"

#include <csv.h>
#include <iconv.h>

#include <algorithm>
#include <format>
#include <memory>
#include <new>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/unicode.hpp"

namespace facespace::input {

/// libcsv, gathering one row at a time. A coroutine's frame holds one, so it needs linkage.
class RowParser {
 public:
  RowParser(char separator, unsigned char options) {
    csv_init(&parser_, options);
    csv_set_delim(&parser_, separator);
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  /// Both are false if the options forbid what was found.
  bool feed(std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), add_cell, end_row, this) == text.size();
  }
  bool finish() { return csv_fini(&parser_, add_cell, end_row, this) == 0; }

  Row row;
  bool row_ended = false;

 private:
  static void add_cell(void* bytes, std::size_t length, void* self) {
    std::string_view cell(static_cast<const char*>(bytes), length);
    if (cell.starts_with('\'') && needs_apostrophe(cell)) cell.remove_prefix(1);
    static_cast<RowParser*>(self)->row.cells.emplace_back(cell);
  }
  static void end_row(int /*ending*/, void* self) { static_cast<RowParser*>(self)->row_ended = true; }

  csv_parser parser_{};
};

namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::size_t kFirstRows = 50;

/// The text as UTF-8, as far as it is valid. What is not stays in `bytes`.
std::string take_text(std::span<char>& bytes, const std::string& encoding) {
  constexpr std::size_t kMostGrowth = 3;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw OptionError("encoding",
                      std::format("'{}' is not known; use a name from `iconv --list`, such as windows-1252", encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
  std::string text;
  text.resize_and_overwrite(bytes.size() * (encoding == "UTF-8" ? 1 : kMostGrowth) + 1, [&](char* const start,
                                                                                            std::size_t room) {
    char* from = bytes.data();
    char* to = start;
    std::size_t unread = bytes.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv(converter, nullptr, nullptr, &to, &room);  // Some code pages hold a letter back, in case an accent follows.
    bytes = bytes.last(unread);
    return to - start;
  });
  return text;
}

/// The length of the first line, with its ending.
std::size_t line_length(std::string_view text) {
  const auto length = static_cast<std::size_t>(
      std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
  return std::min(text.size(), length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
}

bool quotes_are_sound(std::string_view text, char separator) {
  RowParser parser(separator, CSV_STRICT | CSV_STRICT_FINI);
  return parser.feed(text) && parser.finish();
}

/// Leaves no cell of a row that holds nothing but separators, of whatever kind.
void drop_padding(std::vector<std::string>& cells, char separator) {
  const auto blank = [](const std::string& cell) { return cell.find_first_not_of(";,\t ") == std::string::npos; };
  if (std::ranges::all_of(cells, blank)) cells.clear();
  if (separator == ' ') {
    std::erase(cells, "");
    if (cells.size() > 1 && cells[0] == "#") cells.erase(cells.begin())->insert(0, "#");  // It heads no column.
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

/// The column with the earliest of `names`, which are spelled with letters only.
std::optional<std::size_t> find_column(const Row& header, std::initializer_list<std::string_view> names) {
  std::vector<std::string> headings;
  for (const std::string& cell : header.cells) {
    std::erase_if(headings.emplace_back(heading_of(cell)), [](char c) { return c == ' ' || c == '_' || c == '-'; });
  }
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(headings, name);
    if (found != headings.end()) return found - headings.begin();
  }
  return std::nullopt;
}

}  // namespace

Table::Table(const std::filesystem::path& path, const std::optional<std::string>& encoding) : path_(path) {
  std::string bytes = read_file(path);
  const std::string used = is_utf16(bytes)                     ? "UTF-16"
                           : bytes.starts_with(kByteOrderMark) ? "UTF-8"
                                                               : encoding.value_or("UTF-8");
  std::span<char> rest(bytes);
  text_ = take_text(rest, used);
  if (const std::size_t zero = text_.find('\0'); zero != std::string::npos || !rest.empty()) {
    const std::string line = place(std::ranges::count(std::string_view(text_).substr(0, zero), '\n') + 1);
    if (zero == std::string::npos) {
      throw DataError(line, std::format("is not {} text; save it as \"CSV UTF-8\", or give a list's code page with "
                                        "--encoding, such as windows-1252",
                                        used));
    }
    throw DataError(line, zero < 2 ? "begins as UTF-16 without a byte-order mark does; save it as \"CSV UTF-8\", or "
                                     "say so with --encoding, as UTF-16LE or UTF-16BE"
                                   : "holds a NUL character, as a padded field of a database may; remove it");
  }
  if (text_.starts_with(kByteOrderMark)) text_.erase(0, kByteOrderMark.size());
  const std::size_t quotes = text_.starts_with('"') ? 1 : 0;
  if (text_.size() > quotes + 4 && lower_case(text_.substr(quotes, 4)) == "sep=") {
    separators_ = text_[quotes + 4];
    text_.replace(0, line_length(text_), "\n");
  }
  count_and_check_lines();
  text_ += '\n';
}

void Table::count_and_check_lines() {
  const auto refuse = [&](std::size_t limit, std::string_view unit) {
    throw DataError(place(lines_),
                    std::format("is past the limit of {} {}; give less, or save vectors as a .npy array", limit, unit));
  };
  for (std::string_view rest = text_; !rest.empty();) {
    const std::string_view line = rest.substr(0, line_length(rest));
    rest.remove_prefix(line.size());
    if (++lines_ > limits::kSamples) refuse(limits::kSamples, "lines");
    if (line.size() > limits::kLineBytes) refuse(limits::kLineBytes, "bytes in a line");
    const auto overflows = [&](char separator) {
      return std::cmp_greater_equal(std::ranges::count(line, separator), limits::kColumns);
    };
    if (line.size() >= limits::kColumns && std::ranges::any_of(separators_, overflows))
      refuse(limits::kColumns, "columns");
  }
}

std::string Table::place(std::size_t line) const { return std::format("{}, line {}", path_.string(), line); }

std::optional<char> Table::best_separator(const std::function<double(std::span<const Row>)>& score) const {
  std::optional<char> best;
  double best_score = 0;
  for (const char separator : separators_) {
    const double value = score(first_rows(separator));
    if (value > best_score) best = separator;
    best_score = std::max(best_score, value);
  }
  return best;
}

std::vector<Row> Table::first_rows(char separator) const {
  std::vector<Row> first;
  std::size_t cells = 0;
  try {
    for (const Row& row : rows(separator)) {
      first.push_back(row);
      cells += row.cells.size();
      if (first.size() == kFirstRows || cells >= 2 * limits::kColumns) break;
    }
  } catch (const DataError&) {
    return first;  // A wrong separator breaks sound quotes.
  }
  return first;
}

std::generator<const Row&> Table::rows(char separator) const {
  RowParser parser(separator, CSV_REPALL_NL);
  std::string_view rest = text_;
  for (std::size_t line = 1; !rest.empty();) {
    check_cancelled();
    parser.row.line = line;
    parser.row.cells.clear();
    parser.row_ended = false;
    const char* start = rest.data();
    for (; !parser.row_ended && !rest.empty(); ++line) {
      const std::size_t length = line_length(rest);
      if (!parser.feed(rest.substr(0, length))) throw std::bad_alloc();
      rest.remove_prefix(length);
    }
    // Stray quotes are text, unless they swallow the lines that follow.
    if ((!parser.row_ended || line > parser.row.line + 1) && !quotes_are_sound({start, rest.data()}, separator)) {
      throw DataError(place(parser.row.line),
                      "has a quote that is not closed; put the whole cell in quotes and double those inside it");
    }
    drop_padding(parser.row.cells, separator);
    if (!parser.row.cells.empty()) co_yield parser.row;
  }
}

std::string heading_of(std::string_view cell) {
  cell.remove_prefix(std::min(cell.size(), cell.find_first_not_of("# ")));
  return composed(lower_case(std::string(cell.substr(0, cell.find_last_not_of(' ') + 1))));
}

std::optional<std::size_t> path_column(const Row& header) {
  return find_column(header, {"path", "filepath", "imagepath", "file", "filename", "imagefile", "image", "picture",
                              "photo", "source"});
}

std::optional<std::size_t> label_column(const Row& header) {
  return find_column(
      header, {"label", "labels", "person", "personid", "subject", "subjectid", "identity", "class", "target", "name"});
}

bool needs_apostrophe(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("' ");
  if (first == std::string_view::npos) return false;
  const bool signed_number = first + 1 < cell.size() && (cell[first] == '-' || cell[first] == '+') &&
                             cell.find_first_not_of("0123456789.", first + 1) == std::string_view::npos;
  return !signed_number && std::string_view("=+-@\t\r").contains(cell[first]);
}

}  // namespace facespace::input
