#pragma once

#include <optional>
#include <vector>

#include "facespace/base/lazy.hpp"
#include "facespace/linalg/projector.hpp"
#include "facespace/recognize/encoder.hpp"
#include "facespace/subspace/subspace.hpp"

namespace facespace {

/// Eigenfaces, Fisherfaces and `nearest`: a stored vector is a sample's coefficients, or with no axes the
/// sample.
class SubspaceEncoder final : public Encoder {
 public:
  struct Parts {
    std::optional<Subspace<float>> subspace;
    bool orthonormal = false;    ///< Whether the subspace is a face space, with a distance from it.
    bool for_bytes = false;      ///< Whether samples are usually 8-bit.
    std::vector<double> scales;  ///< What each coefficient is multiplied by before measuring; empty for 1.
    Metric metric = Metric::euclidean;
    Classifier classifier = Classifier::nearest_image;
    std::size_t dimensions = 0;  ///< Of a sample.
  };

  explicit SubspaceEncoder(Parts parts) : parts_(std::move(parts)) {}

  [[nodiscard]] Samples encode(const Samples& samples) const override;
  [[nodiscard]] std::unique_ptr<Index> index(const Samples& vectors) const override;
  void save(Archive& archive) const override;

  [[nodiscard]] const Parts& parts() const { return parts_; }
  /// The same with only the first `count` axes.
  [[nodiscard]] std::unique_ptr<SubspaceEncoder> truncated(std::size_t count, Metric metric) const;
  /// The samples' coefficients. Fills `residuals`, unless empty, if the subspace is a face space.
  [[nodiscard]] Matrix<float> project(SamplesView samples, std::span<double> residuals) const;

  /// Needs a subspace.
  [[nodiscard]] const Projector& projector() const;

 private:
  Parts parts_;
  Lazy<Projector> projector_;
};

TrainEncoder train_subspace_encoder;
LoadEncoder load_subspace_encoder;

/// The recipe's learned steps, then the method's own.
[[nodiscard]] std::vector<LearnedStep> steps_of(const TrainOptions& options);

/// Whether these options make axes that set the gallery's people further apart than they would set strangers.
[[nodiscard]] bool fits_gallery_closely(const TrainOptions& options);

/// Whether these options measure plain Euclidean distance in a face space. A projection brings a stranger
/// nearer to everybody, so decisions then add back what it lost, and need no refitting.
[[nodiscard]] bool decides_with_residual(const TrainOptions& options);

/// The metric that the options name, or else the one that suits their method on this many axes.
[[nodiscard]] Metric metric_for(const TrainOptions& options, std::size_t components);

}  // namespace facespace
