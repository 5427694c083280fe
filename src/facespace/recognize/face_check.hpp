#pragma once

#include <optional>

#include "facespace/base/lazy.hpp"
#include "facespace/recognize/gallery.hpp"

namespace facespace {

struct Model;

/// Decides whether a crop is a face at all. It belongs to one model, and is only ever given that one or its gallery.
/// A `likeness` is the crop's FaceSpace::likeness(), or 1 if the model has no face space.
class FaceCheck {
 public:
  /// For a crop that matched nobody, and whose nearest person lies at `distance`.
  [[nodiscard]] bool is_face(const Model& model, SamplesView crop, double likeness, double distance) const;
  /// Whether a match should be withdrawn because the crop may be no face. A clear one has twice the standout needed.
  [[nodiscard]] bool doubts_match(const Model& model, SamplesView crop, double likeness, bool is_clear) const;

  /// Whether the built-in face space or the detector sees a face in the crop; nothing unless `gallery` shows faces.
  [[nodiscard]] std::optional<bool> opinion(const Gallery& gallery, SamplesView crop) const;

 private:
  Lazy<bool> of_faces_;
};

}  // namespace facespace
