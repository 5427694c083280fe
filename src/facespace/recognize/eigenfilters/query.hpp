#pragma once

#include <vector>

#include "facespace/features/eigenfilter_match.hpp"
#include "facespace/features/eigenfilter_sketches.hpp"
#include "facespace/recognize/eigenfilters/encoder.hpp"

namespace facespace {

/// A stored vector's row, as it is or as its mirror image.
struct StoredView {
  std::uint32_t row = 0;
  bool mirrored = false;
};

/// A sample made ready for comparing. The encoder must outlive it.
class EigenfilterQuery {
 public:
  EigenfilterQuery(const EigenfilterEncoder& encoder, const eigenfilter::Description& description);

  /// The distance to each of these views of `vectors`, or from some `lines` an estimate of it.
  [[nodiscard]] std::vector<float> distances(ConstView<std::uint8_t> vectors, std::span<const StoredView> views,
                                             eigenfilter::Lines lines = eigenfilter::Lines::all) const;

  /// The discriminant's part of the distance to a stored vector.
  [[nodiscard]] float by_labels(std::span<const std::uint8_t> vector) const;

  /// From the summaries alone, a cheap stand-in for the distance to each of `rows` and to its mirror image.
  /// The latter is infinite unless the encoder uses mirror images.
  [[nodiscard]] Matrix<float> rough_distances(ConstView<std::uint8_t> vectors,
                                              std::span<const std::uint32_t> rows) const;

  /// Rougher still, and on no scale: one value for each of the sketches, lower for more alike.
  [[nodiscard]] std::vector<float> sketch_distances(const eigenfilter::Sketches& sketches) const;

 private:
  const EigenfilterEncoder& encoder_;
  eigenfilter::ElasticQuery elastic_;
  std::vector<std::uint8_t> vector_;
  Matrix<std::uint8_t> summaries_;  ///< The sample's and its mirror image's.
};

/// Each of the first `rows` rows as it is, and then mirrored too if `mirror`.
[[nodiscard]] std::vector<StoredView> all_views(std::size_t rows, bool mirror);

}  // namespace facespace
