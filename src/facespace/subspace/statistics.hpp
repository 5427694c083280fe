#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "facespace/base/row_source.hpp"
#include "facespace/store/archive.hpp"
#include "facespace/subspace/lda.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace {

/// Each sample's class, as a position among different names. Both are empty for samples without classes.
struct Classes {
  std::vector<std::string> names;
  std::span<const std::uint32_t> of_row;
};

/// The shares of the within-class and of the between-class scatter that compacting has dropped. Without
/// classes all scatter is within.
struct Loss {
  double within = 0;
  double between = 0;
};

/// All that PCA and LDA need to know of some samples, in a form that merges. Immutable; copies share the
/// values.
///
/// Until compacted() is called they are exact: any grouping and order of merges gives the joint fit. While
/// there are fewer samples than dimensions, the exact form is the samples themselves, and after that D x D
/// sums.
class Statistics {
 public:
  /// Of no samples.
  Statistics();
  /// Throws DataError for an unusable value, or classes that do not fit. Borrowed samples are copied if need
  /// be.
  [[nodiscard]] static Statistics of(const Samples& samples, const Classes& classes = {});
  /// The same in one pass.
  [[nodiscard]] static Statistics streamed(const RowSource& samples, const Classes& classes = {});

  /// Of both sets of samples; classes with one name become one. Throws DataError if the samples differ in
  /// length, or only one side has classes.
  [[nodiscard]] Statistics merged(const Statistics& other) const;
  /// Only the leading eigenvectors of each scatter, and no sample. Together with all earlier compacting, this
  /// drops at most 1 - `share` of each.
  [[nodiscard]] Statistics compacted(double share) const;

  /// As fit_pca() and fit_lda(), with their errors. A compact form does not support `textbook`.
  template <class Real = float>
  [[nodiscard]] Pca<Real> pca(const PcaOptions& options = {}) const;
  template <class Real = float>
  [[nodiscard]] Lda<Real> lda(const LdaOptions& options = {}) const;

  [[nodiscard]] std::size_t count() const;
  /// The classes' names, sorted as bytes, and in that order their sizes and means.
  [[nodiscard]] std::span<const std::string> names() const;
  [[nodiscard]] std::span<const double> sizes() const;
  [[nodiscard]] Matrix<double> means() const;
  [[nodiscard]] Loss loss() const;

  /// For save_archive() or archive_to_bytes(). It holds no sample: their place is taken by compacted(1).
  [[nodiscard]] Archive to_archive() const;
  /// The form as it is, which is smaller and quicker to merge, for a place that may see the samples.
  [[nodiscard]] Archive to_archive_with_samples() const;
  /// Throws ModelError if the content does not fit together.
  [[nodiscard]] static Statistics from_archive(const Archive& archive);

  struct Parts;

 private:
  explicit Statistics(Parts parts);
  std::shared_ptr<const Parts> parts_;
};

}  // namespace facespace
