#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "facespace/features/lbp_gallery.hpp"
#include "facespace/interchange/opencv_file.hpp"
#include "facespace/linalg/point_set.hpp"

namespace facespace {

/// What OpenCV's face recognisers compute: distances to the training pictures in their order, from raw grey
/// values, with no resizing and no calibration. Immutable. A picture is a contiguous view of its rows.
class OpenCvRecognizer {
 public:
  /// Without pictures. Unset `components` keeps all. Throws OptionError.
  OpenCvRecognizer(OpenCvKind kind, std::optional<std::size_t> components, const LbpOptions& lbp);
  /// Throws ModelError unless the file is of that kind.
  OpenCvRecognizer(OpenCvKind kind, const OpenCvModel& file);

  /// With more pictures. Eigen and Fisher are trained afresh on all, but keep axes that came from a file.
  /// Throws DataError.
  [[nodiscard]] OpenCvRecognizer with(std::span<const SamplesView> pictures,
                                      std::span<const std::int32_t> labels) const;

  /// To each training picture, of which there must be some. Throws DataError.
  [[nodiscard]] std::vector<float> distances(SamplesView picture) const;

  [[nodiscard]] std::span<const std::int32_t> labels() const { return labels_; }
  [[nodiscard]] std::size_t components() const { return projections_->dimensions(); }
  [[nodiscard]] const LbpOptions& lbp() const { return histograms_.options(); }
  /// Whether Fisher found no variation within any person, so that its axes are those of the people's means.
  [[nodiscard]] bool lacks_variation() const { return lacks_variation_; }
  /// What Eigen and Fisher were given, which is enough to train them again. No pictures if the axes came from a file.
  [[nodiscard]] const Samples& pictures() const { return pixels_; }
  [[nodiscard]] Size picture_size() const { return size_; }
  [[nodiscard]] std::optional<std::size_t> asked_components() const { return components_; }
  [[nodiscard]] OpenCvKind kind() const { return kind_; }
  /// All but the threshold and the names.
  [[nodiscard]] OpenCvModel to_file() const;

 private:
  struct Axes;

  [[nodiscard]] Samples flattened(std::span<const SamplesView> pictures) const;
  [[nodiscard]] Matrix<float> project(SamplesView rows) const;
  void find_axes();

  OpenCvKind kind_;
  std::optional<std::size_t> components_;
  std::vector<std::int32_t> labels_;
  LbpGallery histograms_;

  // Eigen and Fisher.
  Size size_;       ///< One row high if only the number of pixels is known.
  Samples pixels_;  ///< A row for each picture; none if the axes came from a file.
  std::shared_ptr<const Axes> axes_;
  std::shared_ptr<const PointSet> projections_ = std::make_shared<PointSet>();
  bool lacks_variation_ = false;
};

}  // namespace facespace
