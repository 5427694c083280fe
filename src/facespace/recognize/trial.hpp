#pragma once

#include <functional>

#include "facespace/recognize/model.hpp"

namespace facespace {

/// A model of part of the gallery, and rows to ask it about.
struct Trial {
  std::shared_ptr<const Encoder> encoder;
  std::unique_ptr<Index> index;
  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> people;  ///< The gallery's number for each person in the index.
  /// Rows that are not in the index, though their people are.
  std::vector<std::size_t> probes;
  /// Rows that stand in for strangers once their own people are ignored.
  std::vector<std::size_t> strangers;
  bool adds_residual = false;
  std::shared_ptr<void> memo;  ///< Of a refitted encoder.

  /// For each query a cohort and two people more, by their numbers in the gallery.
  [[nodiscard]] Matrix<Hit> search(SamplesView queries) const;
};

/// Calls `visit` with one trial or, for a method that fits its gallery closely, with several that are fitted
/// without their strangers. Together they have `wanted` strangers if the gallery allows.
void for_each_trial(const Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints,
                    std::size_t wanted, const std::function<void(const Trial&)>& visit);

/// How many strangers it takes to calibrate the options' false-accept rate.
[[nodiscard]] inline std::size_t strangers_wanted(const TrainOptions& options) {
  return static_cast<std::size_t>(std::clamp(1.5 / options.false_accept, 150.0, 20000.0));
}

/// A trial enrols up to this many rows, or as many as it wants strangers.
inline constexpr std::size_t kMostRows = 3000;
inline constexpr std::size_t kMostRefittedRows = 800;

/// Below this many people there is no cohort to speak of.
inline constexpr std::size_t kFewestForCohort = 5;

}  // namespace facespace
