#pragma once

#include "facespace/recognize/model.hpp"

namespace facespace {

/// Sets a model's calibration from its own gallery, with no image ever meeting itself: each person in turn stands in
/// for a stranger. It uses the model's options, encoder and vectors; `set` is its training set, and `prints` are its
/// crops' fingerprints, which decide every draw. `notes` learns of labels that seem to be one person.
void calibrate(Model& model, const TrainingSet& set, std::span<const std::uint64_t> prints,
               std::vector<std::string>& notes);

/// The same for a model whose gallery or axes have changed without training. An imported one stays as it is.
void recalibrate(Model& model);

/// A threshold that was measured on the user's own strangers outlasts an edit where it is the stricter one.
void keep_users_calibration(const Calibration& earlier, Model& model);

}  // namespace facespace
