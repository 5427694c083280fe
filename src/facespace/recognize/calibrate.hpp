#pragma once

#include "facespace/recognize/model.hpp"

namespace facespace {

/// Measures a model on its own gallery, with no image ever meeting itself: each person in turn stands in for a
/// stranger. It uses the model's options, encoder and vectors; `set` is its training set, and `prints` are its crops'
/// fingerprints, which decide every draw.
[[nodiscard]] Calibration calibrate(const Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints);

}  // namespace facespace
