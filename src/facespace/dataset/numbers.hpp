#pragma once

#include "facespace/dataset/table.hpp"

// Internal: numbers in the cells of a table.
namespace facespace::input {

/// With a decimal point or a decimal comma, and either kind of minus sign.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell);

/// The values of a cell such as "[0.1, 0.2]", in any of the ways that Python prints a list, a tuple or an array.
/// Without brackets it takes five or more. NaN stands for the "..." of a shortened one. Empty if the cell is no vector.
[[nodiscard]] std::vector<double> parse_vector(std::string_view cell);

/// A heading such as "f12" or "12".
struct Numbered {
  std::string_view word;
  std::size_t number = 0;
};
[[nodiscard]] std::optional<Numbered> numbered(std::string_view heading);

/// Watches the numbers of a file, to refuse one in which a comma may also group thousands.
class DecimalMarks {
 public:
  void see(std::string_view number, std::size_t line);
  /// Throws DataError.
  void check(const Table& table) const;

 private:
  struct Example {
    std::size_t line = 0;
    std::string text;
  };
  Example comma_;
  Example point_;
  bool surely_decimal_ = false;
};

}  // namespace facespace::input
