#pragma once

#include "facespace/recognize/encoder.hpp"
#include "facespace/recognize/gallery.hpp"

// The method `lighting` learns nothing across people. A stored vector is the reduced picture, and the index
// makes each person's illumination cone from their vectors.
namespace facespace {

TrainEncoder train_lighting_encoder;
LoadEncoder load_lighting_encoder;

/// Adds a note that names the people whose `vectors` show fewer than three lights.
void note_few_lights(const Gallery& gallery, const Samples& vectors, std::vector<std::string>& notes);

}  // namespace facespace
