#pragma once

#include <memory>
#include <vector>

#include "facespace/linalg/moments.hpp"

namespace facespace {

/// The Gram matrix of a training, kept so that the next one sums only the rows that are new.
struct KeptSums {
  std::vector<std::uint64_t> prints;  ///< Of the samples.
  Moments moments;
};

/// The very moments that checked_moments() gives. Null unless the samples are 8-bit, take a while to sum, and
/// are larger than their Gram matrix.
[[nodiscard]] std::shared_ptr<const KeptSums> sums_worth_keeping(SamplesView samples, const KeptSums* earlier);

}  // namespace facespace
