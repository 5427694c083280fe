#pragma once

#include <map>

#include "facespace/dataset/headings.hpp"
#include "facespace/dataset/table.hpp"

// Internal: the form of a table of vectors.
namespace facespace::input {

/// Which columns hold what, and where the vectors begin.
struct VectorColumns {
  char separator = ',';
  std::optional<Row> header;
  std::size_t first_line = 0;
  std::size_t width = 0;
  std::optional<std::size_t> label;
  std::vector<std::size_t> values;
  bool in_one_cell = false;  ///< `values` is one column, whose cells are whole vectors.
  Headings headings;         ///< Of the values.
  std::map<std::string, std::size_t> others;
  /// The values cannot be the boxes, landmarks or remarks of a list, so they count even if a column names pictures.
  bool are_embeddings = false;
};

/// Nothing if the table has no numbers. Throws DataError if its first line may be a header or a vector.
[[nodiscard]] std::optional<VectorColumns> find_vector_columns(const Table& table);

/// Letter case counts only where it tells two cells apart.
[[nodiscard]] Headings headings_of(std::span<const std::string> cells);

/// A whole row of numbers is none, even if it begins with "#1" or "#DIV/0!".
[[nodiscard]] bool is_comment(const Row& row, std::size_t width);

}  // namespace facespace::input
