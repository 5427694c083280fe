#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "facespace/linalg/moments.hpp"
#include "facespace/store/archive.hpp"

namespace facespace {

/// The exact products of a training's 8-bit samples X, kept so that the next one sums only what is new. They
/// tell much of each sample, so they must go when one is removed.
struct KeptSums {
  std::vector<std::uint64_t> prints;  ///< Of the samples: in their order for X Xᵀ, and ascending for Xᵀ X.
  /// The lower triangle of either, row after row, in whole numbers of 4 or 6 bytes. It is cut into as many equal
  /// rows as the matrix has.
  Samples triangle;

  /// The very moments that checked_moments() gives. `samples` are those that were summed.
  [[nodiscard]] Moments moments(SamplesView samples) const;

  /// Whether they save more time than it takes to write and read them, and add at most a sixth to the samples.
  [[nodiscard]] bool worth_storing(std::size_t dimensions) const;
  void save(Archive& archive) const;
  /// Null if the archive has none. Throws ModelError.
  [[nodiscard]] static std::shared_ptr<const KeptSums> load(const Archive& archive);
  /// Whether save() uses this name.
  [[nodiscard]] static bool stored_as(std::string_view name) { return name.starts_with("sums."); }
};

/// X Xᵀ if there are fewer samples than values, else Xᵀ X. Null unless the samples are 8-bit, take a while to
/// sum, and are much larger than their sums. `earlier` may be null, or of any other samples.
[[nodiscard]] std::shared_ptr<const KeptSums> sums_worth_keeping(SamplesView samples,
                                                                 const std::shared_ptr<const KeptSums>& earlier);

/// Xᵀ X over some of `total` samples. Null unless that is what sums_worth_keeping() gives for all.
[[nodiscard]] std::shared_ptr<const KeptSums> partial_sums(SamplesView samples, std::size_t total);
/// Xᵀ X over the samples of both, which have one length.
[[nodiscard]] std::shared_ptr<const KeptSums> added_up(const KeptSums& a, const KeptSums& b);

}  // namespace facespace
