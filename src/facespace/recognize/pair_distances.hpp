#pragma once

#include "facespace/recognize/encoder.hpp"

namespace facespace {

/// The distance between each two samples, averaged over both orders.
[[nodiscard]] Matrix<float> distances_among(const Encoder& encoder, const Samples& samples,
                                            decltype(&Index::compare) compare = &Index::compare);

/// The same with no encoder. There are few samples.
[[nodiscard]] Matrix<float> euclidean_distances_among(SamplesView samples);

}  // namespace facespace
