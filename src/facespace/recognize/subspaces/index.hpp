#pragma once

#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {

/// Measures by the encoder's metric, to each vector or to each person's mean.
[[nodiscard]] std::unique_ptr<Index> make_subspace_index(const SubspaceEncoder& encoder, const Samples& vectors);

}  // namespace facespace
