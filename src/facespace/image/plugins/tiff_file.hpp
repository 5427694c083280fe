#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

#include "facespace/image/plugin.hpp"

namespace facespace::codecs {

/// libtiff on memory, with its messages kept instead of printed.
class TiffFile {
 public:
  /// For reading. `bytes` must outlive it.
  explicit TiffFile(std::string_view bytes) : bytes_(bytes), tiff_(open("rm")) {}
  /// For writing.
  TiffFile() : tiff_(open("w")) {}
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// Null if the file could not be opened.
  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  /// A tag's value, or the default that the standard gives it, or else `fallback`.
  template <class T>
  [[nodiscard]] T field(ttag_t tag, T fallback = {}) const {
    TIFFGetFieldDefaulted(get(), tag, &fallback);
    return fallback;
  }
  /// The last error.
  [[nodiscard]] const std::string& reason() const { return reason_; }
  /// Whether libjpeg ran out of data and made up pixels, which libtiff takes for success.
  [[nodiscard]] bool lost_pixels() const { return lost_pixels_; }
  /// Closes a file for writing.
  [[nodiscard]] std::string finish();

 private:
  TIFF* open(const char* mode);

  std::string_view bytes_;
  std::string written_;
  std::size_t position_ = 0;
  std::string reason_ = "it ends early";
  bool lost_pixels_ = false;
  Owned<TIFF, TIFFClose> tiff_;
};

}  // namespace facespace::codecs
