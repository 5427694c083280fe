#pragma once

#include "facespace/features/lbp.hpp"
#include "facespace/recognize/encoder.hpp"

// LBPH learns nothing, and a stored vector is a histogram as lbp_histogram_in() takes it. With a layout that
// has no shape, as after an import without a size, each sample is such a histogram already.
namespace facespace {

[[nodiscard]] LbpOptions lbp_options(const TrainOptions& options);

TrainEncoder train_lbph_encoder;
LoadEncoder load_lbph_encoder;

}  // namespace facespace
