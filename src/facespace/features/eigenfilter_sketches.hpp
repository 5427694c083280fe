#pragma once

#include <cstdint>
#include <vector>

#include "facespace/base/matrix.hpp"

namespace facespace::eigenfilter {

/// Many directions at four bits a value, laid out so that a pass over all takes as long as reading them.
class Sketches {
 public:
  Sketches() = default;
  /// One a row, in bytes with kZeroByte for 0. Their length is a multiple of 8.
  explicit Sketches(ConstView<std::uint8_t> directions);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// For each direction, about the greater of its products with the two `queries`, negated. The result is the same
  /// on any machine.
  [[nodiscard]] std::vector<float> distances(ConstView<std::uint8_t> queries) const;

 private:
  std::size_t size_ = 0;
  // The value of code c in column j is lows_[j] + c steps_[j].
  std::vector<int> lows_;
  std::vector<int> steps_;
  Matrix<std::uint32_t> panels_;  ///< A row holds 16 directions: a word of 8 codes from each, then the next words.
};

}  // namespace facespace::eigenfilter
