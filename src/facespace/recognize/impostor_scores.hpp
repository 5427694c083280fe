#pragma once

#include <cstddef>
#include <vector>

namespace facespace {

/// The standouts that strangers reached, from which the threshold for any false-accept rate is read.
struct ImpostorScores {
  std::vector<double> standouts;  ///< Falling. With none, a cautious tail stands in.
  std::size_t people = 0;         ///< How many different strangers they are of.

  /// The standout that this share of strangers exceeds. The fewer the people, the more the cautious tail counts. That
  /// is for a search; it is lower for a trial that has `fewer_chances` times fewer.
  [[nodiscard]] double needed(double false_accept, double fewer_chances = 1) const;
};

}  // namespace facespace
