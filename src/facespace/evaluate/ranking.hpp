#pragma once

#include <span>
#include <vector>

#include "facespace/evaluate/splits.hpp"
#include "facespace/recognize/model.hpp"

namespace facespace::evaluation {

/// Some images of the pool, put to a model of a split.
struct Queries {
  std::span<const std::size_t> images;
  Samples crops;
};

/// To how many of a gallery's people each query's distance is measured: all, or in a large gallery a sample.
[[nodiscard]] std::size_t people_measured(std::size_t people);

/// Finds the place of each query's own person, at a cost that is a small multiple of the query's. In a large
/// gallery, a place beyond the first few dozen is estimated from the sample.
class Ranker {
 public:
  /// `model` was trained on `split`, which is number `index` of its plan.
  Ranker(const Pool& pool, const Split& split, std::size_t index, const Model& model);

  /// Keeps every `stride`-th distance to another person in `others`.
  [[nodiscard]] std::vector<Outcome> rank(const Queries& queries, std::size_t stride, std::vector<float>& others) const;

 private:
  [[nodiscard]] std::size_t image_of(const Hit& hit) const;
  /// Each query's ranking of `count` people from `first` on.
  [[nodiscard]] Matrix<Hit> search_among(SamplesView features, std::size_t first, std::size_t count) const;
  [[nodiscard]] Outcome outcome_of(std::size_t image, SamplesView features, std::span<const Hit> nearest,
                                   std::span<const Hit> measured) const;

  const Pool& pool_;
  const Split& split_;
  std::size_t index_;
  const Model& model_;
  std::size_t people_;
};

}  // namespace facespace::evaluation
