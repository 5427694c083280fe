#pragma once

#include <filesystem>
#include <functional>
#include <generator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Internal: text files as rows of cells, for the readers of lists, labels and vectors.
namespace facespace::input {

struct Row {
  std::size_t line = 0;            ///< Where it starts, from 1.
  std::vector<std::string> cells;  ///< Up to the last that is not empty.

  /// Empty past the end.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
};

/// A text file whose separator is not yet known.
class Table {
 public:
  /// A byte-order mark gives the encoding, else `encoding` does, else it is UTF-8. Throws FileError, OptionError for an
  /// unknown encoding, and DataError for bytes that are no text in it or a text past the limits.
  explicit Table(const std::filesystem::path& path, const std::optional<std::string>& encoding = {});

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }
  /// "faces.csv, line 3".
  [[nodiscard]] std::string place(std::size_t line) const;

  /// The separator whose first rows get the highest score, if that is above zero. A `sep=` line leaves only
  /// one to choose from.
  [[nodiscard]] std::optional<char> best_separator(const std::function<double(std::span<const Row>)>& score) const;

  /// Enough rows to tell the table's form by. Ends early at broken quotes.
  [[nodiscard]] std::vector<Row> first_rows(char separator) const;

  /// The rows that are not blank, each valid until the next. Throws DataError on reaching broken quotes.
  [[nodiscard]] std::generator<const Row&> rows(char separator) const;

 private:
  void count_and_check_lines();

  std::filesystem::path path_;
  std::string text_;
  std::size_t lines_ = 0;
  std::string separators_ = ";\t,| ";
};

/// A heading in lower case, without the "#" that numpy.savetxt puts in front.
[[nodiscard]] std::string heading_of(std::string_view cell);
/// The column whose heading says that it holds paths, or labels.
[[nodiscard]] std::optional<std::size_t> path_column(const Row& header);
[[nodiscard]] std::optional<std::size_t> label_column(const Row& header);

/// Whether a spreadsheet would run `cell` as a formula, but for any apostrophes in front. Such a cell is
/// written with one more, and read with one fewer.
[[nodiscard]] bool needs_apostrophe(std::string_view cell);

}  // namespace facespace::input
