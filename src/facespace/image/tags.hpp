#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Internal: numbers in headers, and what files say about their pixels.
namespace facespace::codecs {

/// The integer in `length` bytes; 0 past the end.
[[nodiscard]] std::size_t unsigned_at(std::string_view bytes, std::size_t position, std::size_t length,
                                      std::endian order);
void append_unsigned(std::string& bytes, std::size_t value, std::size_t length, std::endian order);

/// The directories of a TIFF file or an EXIF block, each known by its position. Damage reads as a missing tag.
class TiffTags {
 public:
  explicit TiffTags(std::string_view bytes);

  [[nodiscard]] std::size_t first() const { return at(word_, word_); }
  /// The first few dozen, with those nested in them.
  [[nodiscard]] std::vector<std::size_t> directories() const;
  /// A tag's value at `index`, in whichever integer type it has.
  [[nodiscard]] std::optional<std::size_t> number(std::size_t directory, unsigned tag, std::size_t index = 0) const;

 private:
  [[nodiscard]] std::size_t at(std::size_t position, std::size_t length) const {
    return unsigned_at(bytes_, position, length, order_);
  }
  /// Where the field with this index begins; past the last one, the link to the next directory.
  [[nodiscard]] std::size_t field(std::size_t directory, std::size_t index) const;
  [[nodiscard]] std::size_t fields(std::size_t directory) const;

  std::string_view bytes_;
  std::endian order_;
  std::size_t word_;  ///< BigTIFF has wider counts and offsets.
};

/// The directory of a TIFF file's picture, passing over a preview. Nothing for a camera's raw file.
[[nodiscard]] std::optional<std::size_t> tiff_picture_directory(std::string_view bytes);

/// The orientation in an EXIF block, else in an XMP packet, else 1. Either may be empty.
[[nodiscard]] int orientation_in(std::string_view exif, std::string_view xmp);

}  // namespace facespace::codecs
