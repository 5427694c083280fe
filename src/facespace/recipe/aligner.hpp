#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "facespace/detect/face.hpp"
#include "facespace/image/image.hpp"

namespace facespace {

/// The size of a face's crop unless another is asked for.
inline constexpr Size kFaceSize{96, 112};

/// Where a crop of this size has the left eye, the right eye and the mouth.
[[nodiscard]] std::array<Point, 3> standard_places(Size size);

/// The step from a face in a photo to its crop. It is immutable, and any number of threads may use it.
class Aligner {
 public:
  virtual ~Aligner() = default;

  /// A picture of `size` with the photo's channels. `face` has eyes. Throws DataError if its points do not
  /// allow the warp.
  [[nodiscard]] virtual Image crop(const Image& photo, const Face& face, Size size) const = 0;
};

enum class Warp {
  similarity,  ///< Shifts, turns and scales, and so keeps the face's proportions.
  affine,      ///< Also stretches and shears, so that the eyes and the mouth land exactly.
};
[[nodiscard]] std::span<const std::string_view> names_of(Warp);

/// Brings the eyes, and the mouth if it is known, to their standard places.
class EyeAligner final : public Aligner {
 public:
  explicit EyeAligner(Warp warp = Warp::similarity) : warp_(warp) {}
  /// To these places instead: the left eye's, the right eye's and the mouth's.
  explicit EyeAligner(const std::array<Point, 3>& places) : places_(places) {}
  [[nodiscard]] Image crop(const Image& photo, const Face& face, Size size) const override;

 private:
  Warp warp_ = Warp::similarity;
  std::optional<std::array<Point, 3>> places_;
};

}  // namespace facespace
