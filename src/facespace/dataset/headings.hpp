#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace facespace {

/// What a table calls the values of its vectors, or nothing. Copies share the names.
class Headings {
 public:
  Headings() = default;
  explicit Headings(std::vector<std::string> names);

  [[nodiscard]] std::span<const std::string> names() const { return names_ ? *names_ : std::span<const std::string>(); }
  [[nodiscard]] bool operator==(const Headings& other) const;

  /// Whether values under these headings can stand under `wanted` in their order: the names agree, or tell nothing but
  /// positions.
  [[nodiscard]] bool in_order_of(const Headings& wanted) const;
  /// The position here of each of `wanted`. Throws DataError, naming `source`, if the two have other names.
  [[nodiscard]] std::vector<std::size_t> positions_of(const Headings& wanted, const std::string& source) const;

 private:
  std::shared_ptr<const std::vector<std::string>> names_;
  bool numbered_ = false;  ///< One word with a number each, as in f1, f2, f3.
  bool rising_ = false;    ///< And each number follows the one before.
  bool bare_ = false;      ///< And there is no word.
};

}  // namespace facespace
