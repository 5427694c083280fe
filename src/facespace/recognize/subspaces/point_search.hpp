#pragma once

#include <optional>

#include "facespace/linalg/point_set.hpp"
#include "facespace/linalg/point_sketch.hpp"
#include "facespace/recognize/encoder.hpp"

namespace facespace {

/// Exact search among points. Few are copied into a form that is quick to measure. Many stay with their
/// source, and a sketch of a quarter their size says which ones to measure; the answers are the same to the
/// last bit.
class PointSearch {
 public:
  PointSearch(std::size_t size, std::size_t dimensions, Norm norm, PointSketch::Source source);

  /// Fills `distances` (queries x points).
  void measure(ConstView<float> queries, MatrixView<float> distances) const;
  /// As Index::search().
  void rank(ConstView<float> queries, std::span<const std::size_t> starts, MatrixView<Hit> hits) const;
  /// Sets each hit's row to its person's point that is nearest to the query.
  void find_nearest_rows(ConstView<float> queries, std::span<const std::size_t> starts, MatrixView<Hit> hits) const;

 private:
  /// To as many points from `first` on as `distances` has columns.
  void measure_some(ConstView<float> queries, std::size_t first, MatrixView<float> distances) const;
  void rank_within_bounds(ConstView<float> query, std::span<float> bounds, std::span<const std::size_t> starts,
                          std::span<Hit> hits) const;

  std::size_t size_;
  Norm norm_;
  PointSketch::Source source_;
  std::optional<PointSketch> sketch_;
  PointSet copy_;  ///< Empty if there is a sketch.
};

}  // namespace facespace
