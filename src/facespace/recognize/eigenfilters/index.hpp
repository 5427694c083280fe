#pragma once

#include "facespace/recognize/eigenfilters/encoder.hpp"

namespace facespace {

/// Its compare() matches every vector in full; its search() only a shortlist of them. `vectors` come from
/// `encoder`, which must outlive the index.
[[nodiscard]] std::unique_ptr<Index> make_eigenfilter_index(const EigenfilterEncoder& encoder, const Samples& vectors);

}  // namespace facespace
