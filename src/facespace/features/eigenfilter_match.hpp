#pragma once

#include <cstdint>
#include <span>

#include "facespace/base/matrix.hpp"
#include "facespace/features/eigenfilter_grid.hpp"

namespace facespace::eigenfilter {

/// How many cells a patch may move up or down, and how many across when it moves down by `y`.
inline constexpr int kReach = 3;
[[nodiscard]] constexpr int reach_across(int y) { return y == kReach || y == -kReach ? kReach - 1 : kReach; }
/// What a move of one cell takes off a descriptor's product with another; it grows with the square.
inline constexpr int kMoveCost = 130;

/// A stored picture's descriptors: kAxes bytes for each block, row by row.
struct Stored {
  const std::uint8_t* blocks = nullptr;
  bool mirrored = false;  ///< Whether to match its mirror image instead.
};

/// Which lines of blocks to match. With `every_third`, the second, fifth and so on stand for the whole picture.
enum class Lines { all, every_third };

/// A picture laid out for matching with many stored ones.
class ElasticQuery {
 public:
  /// `descriptors` has a row for each cell.
  ElasticQuery(ConstView<std::uint8_t> descriptors, Grid grid);

  /// Each block of a candidate is the centre of a patch of 3x3 blocks, with the edges repeated. The patch
  /// moves as one over the query, to where its blocks' mean product with the cells under them, less the cost
  /// of the move, is highest. The score is the sum over the patches. It is the same on any machine.
  void score(std::span<const Stored> candidates, std::span<float> scores, Lines lines = Lines::all) const;

 private:
  Size blocks_;
  Matrix<std::int32_t> table_;
};

}  // namespace facespace::eigenfilter
