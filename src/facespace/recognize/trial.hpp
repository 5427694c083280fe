#pragma once

#include "facespace/recognize/model.hpp"

namespace facespace {

/// The nearest people of a row of the gallery: a cohort and two people more, by the gallery's own numbers.
struct Ranking {
  std::size_t row = 0;
  std::vector<Hit> hits;
  double residual = 0;
};

/// A model of part of the gallery, to ask about the gallery's rows.
class Trial {
 public:
  /// Enrols `rows`; if `refit`, on axes that are fitted to them alone, where they have enough variance.
  Trial(const Model& model, const TrainingSet& set, std::vector<std::size_t> rows, bool refit);

  [[nodiscard]] std::vector<Ranking> rank(std::span<const std::size_t> rows) const;
  [[nodiscard]] const Encoder& encoder() const { return *encoder_; }

 private:
  const TrainingSet& set_;
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> starts_;
  std::shared_ptr<const Encoder> encoder_;
  std::unique_ptr<Index> index_;
};

/// At most about `most` rows in drawn order, spread evenly over as many people as leaves each a few images.
[[nodiscard]] std::vector<std::size_t> draw_gallery(const TrainingSet& set, std::span<const std::uint64_t> prints,
                                                    std::size_t most);

/// Moves up to a fifth of each person's rows, and at least one, into the result, but leaves each person `keep`.
[[nodiscard]] std::vector<std::size_t> take_probes(std::vector<std::size_t>& rows, const TrainingSet& set,
                                                   std::size_t keep);

/// How many strangers it takes to calibrate the options' false-accept rate.
[[nodiscard]] inline std::size_t strangers_wanted(const TrainOptions& options) {
  return static_cast<std::size_t>(std::clamp(1.5 / options.false_accept, 150.0, 20000.0));
}

/// A trial enrols up to this many rows, or as many as it wants strangers.
inline constexpr std::size_t kMostRows = 3000;
inline constexpr std::size_t kMostRefittedRows = 800;

}  // namespace facespace
