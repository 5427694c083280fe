#pragma once

#include "facespace/image/image.hpp"

/// Pictures that arrive as arrays of numbers.
namespace facespace {

/// Which values are black and white.
enum class Range {
  automatic,  ///< What range_of() says of the whole array. For floating-point arrays.
  unit,       ///< 0 and 1. Also for booleans.
  byte,       ///< 0 and 255.
  word,       ///< 0 and 65535. For uint16.
  centred,    ///< -1 and 1.
  whole,      ///< `byte`, unless values lie far outside it, when it is `automatic`. For other integers.
};

/// What range_of() needs to know of an array's finite values. Those of its parts can be joined.
struct Spread {
  double least = 0;     ///< Or 0, if that is less.
  double most = 0;      ///< Or 0, if that is more.
  bool centred = true;  ///< Every value is an 8-bit level that was brought to Range::centred.
  bool word = true;     ///< The same for Range::word.

  [[nodiscard]] Spread joined(const Spread& other) const;
};
[[nodiscard]] Spread spread_of(SamplesView values);

/// `unit` or `byte`, allowing for noise and a filter's overshoot; `centred` or `word` if the values prove it.
/// Throws DataError for any others, of which black and white cannot be known.
[[nodiscard]] Range range_of(const Spread& spread);

struct PixelFormat {
  std::size_t channels = 1;  ///< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; interleaved.
  Range range = Range::automatic;
  bool bgr = false;  ///< Blue comes first, as in OpenCV.
};

/// Pictures of one shape, one a row.
struct Pictures {
  Shape shape;
  Samples samples;
};

/// Whether every value is a whole number from 0 to 255.
[[nodiscard]] bool fits_bytes(SamplesView values);

/// The values as 8-bit if that loses nothing, else as they are.
[[nodiscard]] Samples narrowed(const Samples& values);

/// An N x H x W x C array, given as N rows, as grey or RGB levels from 0 to 255. Nothing is clipped, and
/// transparency is blended over white. Shares the memory if nothing changes. Throws DataError for a wrong
/// shape or an unknown range.
[[nodiscard]] Pictures to_pictures(const Samples& rows, Size size, PixelFormat format = {});

/// The same for one H x W x C array, given as H rows.
[[nodiscard]] Image to_image(const Samples& rows, PixelFormat format = {});

}  // namespace facespace
