#pragma once

#include "facespace/recognize/encoder.hpp"

// The eigenfeature method, which docs/photos.md describes.
namespace facespace {

TrainEncoder train_eigenfeature_encoder;
LoadEncoder load_eigenfeature_encoder;

}  // namespace facespace
