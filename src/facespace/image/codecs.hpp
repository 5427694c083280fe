#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "facespace/image/format.hpp"
#include "facespace/image/image.hpp"

// Internal: what the readers and writers of picture files share.
namespace facespace::codecs {

/// What a file says before its pixels.
struct Header {
  Size size;            ///< As stored.
  int orientation = 1;  ///< As in EXIF.
};

/// A file to read. A decoder heeds `colour` and `reduction` only where that saves work.
struct Input {
  std::string_view bytes;
  const std::string& source;  ///< Named by every DataError.
  bool colour = true;
  unsigned reduction = 1;  ///< 1, 2, 4 or 8: what each side may be divided by.
};

struct Codec {
  Header (*header)(const Input& file) = nullptr;
  /// Grey or RGB pixels as they are stored, not yet upright. The header must be within the limits.
  Image (*decode)(const Input& file) = nullptr;
  /// Null for a format that is only read.
  std::string (*encode)(Shape shape, ConstView<std::uint8_t> pixels) = nullptr;
};

extern const Codec kBmpCodec, kJpegCodec, kPngCodec, kPnmCodec;

/// For any format but raw. Throws FileError if its plug-in is missing.
[[nodiscard]] const Codec& codec_of(ImageFormat format);

[[nodiscard]] std::string write_jpeg(Shape shape, ConstView<std::uint8_t> pixels);
[[nodiscard]] std::string write_png(Shape shape, ConstView<std::uint8_t> pixels);

inline constexpr int kLossyQuality = 95;

/// Pixels of 1 to 4 channels, as in PixelFormat, whose values run from 0 to `white`.
[[nodiscard]] Image scaled_image(Matrix<float> values, std::size_t channels, double white);

using Palette = std::array<std::array<std::uint8_t, 3>, 256>;
/// Grey if every colour is.
[[nodiscard]] Image from_palette(const Matrix<std::uint8_t>& indices, const Palette& palette);

/// Whether the last channel holds transparency, in a file that does not say. Some programs keep it there, and others
/// leave zeros or rubbish; only the former make much of a picture opaque.
template <class T>
[[nodiscard]] bool ends_in_alpha(const Matrix<T>& pixels, std::size_t channels, double opaque) {
  std::size_t count = 0;
  for (std::size_t i = channels - 1; i < pixels.size(); i += channels) count += pixels.data()[i] == opaque;
  return 10 * count >= pixels.size() / channels;
}

/// Refuses a size past the limits.
void check_size(Size size, const std::string& source);
[[noreturn]] void refuse_damage(const std::string& source, std::string_view format, std::string_view reason);
/// For a sound file of a kind that is not read.
[[noreturn]] void refuse_kind(const std::string& source, std::string_view kind);
[[noreturn]] void refuse_writing(Size size, std::string_view format, std::string_view reason);

}  // namespace facespace::codecs
