#pragma once

#include "facespace/image/affine.hpp"
#include "facespace/image/image.hpp"

namespace facespace {

/// A picture of `size`, in the image's type and channels, whose pixel p shows the image at `to_source`(p).
/// Where it shrinks, a pixel is the mean of the area that it covers. The image's edge pixels continue
/// outward.
[[nodiscard]] Image warp_affine(const Image& image, const Affine& to_source, Size size);

}  // namespace facespace
