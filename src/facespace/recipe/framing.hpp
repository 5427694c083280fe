#pragma once

#include "facespace/recipe/face_cutter.hpp"

namespace facespace {

/// `decoded` holds the entries as crops. If `examples` are crops that a face fills, each entry that is a whole
/// photo gets rows for its faces instead, framed as the examples are. Only those rows have `faces`.
[[nodiscard]] FaceDataset with_photos_cut(std::span<const Entry> entries, Dataset decoded, SamplesView examples,
                                          const FaceChoice& choice);

}  // namespace facespace
