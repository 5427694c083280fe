#pragma once

#include <optional>

#include "facespace/base/lazy.hpp"
#include "facespace/recognize/gallery.hpp"

namespace facespace {

/// Asks the detector about crops, where FaceSpace leaves a doubt.
class FaceCheck {
 public:
  /// Whether the crop shows a face; nothing unless `gallery` shows faces. That is always the same gallery.
  [[nodiscard]] std::optional<bool> opinion(const Gallery& gallery, SamplesView crop) const;

 private:
  Lazy<bool> of_faces_;
};

}  // namespace facespace
