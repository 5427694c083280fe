#pragma once

#include "facespace/appearance/examples.hpp"
#include "facespace/appearance/regression.hpp"

namespace facespace::appearance {

/// Learns to bring the mean shape, roughly placed, to each example's shape. Coarse steps come first.
[[nodiscard]] std::vector<Regression> train_cascade(const ShapeModel& model, const Examples& examples);

}  // namespace facespace::appearance
