#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <format>
#include <new>
#include <vector>
// jpeglib.h needs <cstdio> before it, and jerror.h after it.
#include <jpeglib.h>
//
#include <jerror.h>

#include "facespace/base/error.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/tags.hpp"

namespace facespace::codecs {
namespace {

/// libjpeg reading one file, with its errors turned into DataError.
class JpegReader {
 public:
  explicit JpegReader(const Input& file) : source_(file.source) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = stop_if_pixels_are_lost;
    progress_.progress_monitor = stop_if_endless;
    guarded([&] {
      jpeg_create_decompress(&info_);
      info_.progress = &progress_;
      jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(file.bytes.data()), file.bytes.size());
      jpeg_set_marker_processor(&info_, JPEG_APP0 + 1, note_metadata);
      jpeg_read_header(&info_, TRUE);
    });
  }

  [[nodiscard]] Header header() const { return {{info_.image_width, info_.image_height}, orientation_in(exif_, xmp_)}; }

  [[nodiscard]] Image decode(bool colour, unsigned reduction) {
    info_.scale_num = 1;
    info_.scale_denom = reduction;
    const bool inks = info_.out_color_space == JCS_CMYK;
    if (!inks) info_.out_color_space = colour ? JCS_RGB : JCS_GRAYSCALE;
    guarded([&] { jpeg_start_decompress(&info_); });
    const Size size{info_.output_width, info_.output_height};
    auto pixels = Matrix<std::uint8_t>::uninitialized(size.height, size.width * info_.output_components);
    std::vector<std::uint8_t*> rows(size.height);
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = pixels.row(y).data();
    guarded([&] {
      for (std::size_t y = 0; y < rows.size();) y += jpeg_read_scanlines(&info_, &rows[y], rows.size() - y);
    });
    if (ran_out_ && !has_every_scan()) refuse_damage(source_, "JPEG", "it ends before its last scan");
    return {{size, colour || inks ? 3U : 1U}, inks ? inks_to_rgb(pixels) : std::move(pixels)};
  }

 private:
  static constexpr int kMostScans = 100;

  /// Frees libjpeg's memory even if the reader's constructor throws.
  struct Decompressor : jpeg_decompress_struct {
    ~Decompressor() { jpeg_destroy_decompress(this); }
  };

  /// A failure jumps out of `calls`, which must therefore own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(failure_) == 0) return calls();
    if (info_.input_scan_number > kMostScans) {
      throw DataError(source_,
                      std::format("is past the limit of {} scans; save it again as a plain JPEG file", kMostScans));
    }
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    char reason[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), reason);
    refuse_damage(source_, "JPEG", reason);
  }

  [[noreturn]] static void stop(j_common_ptr info) {
    std::longjmp(static_cast<JpegReader*>(info->client_data)->failure_, 1);
  }

  /// In place of jpeg_save_markers(), whose time grows with the square of the number of markers.
  static boolean note_metadata(j_decompress_ptr info) {
    const std::string_view rest(reinterpret_cast<const char*>(info->src->next_input_byte), info->src->bytes_in_buffer);
    const std::size_t length = std::max<std::size_t>(unsigned_at(rest, 0, 2, std::endian::big), 2);
    JpegReader& reader = *static_cast<JpegReader*>(info->client_data);
    const std::string_view content = length <= rest.size() ? rest.substr(2, length - 2) : "";
    if (reader.exif_.empty() && content.starts_with("Exif")) reader.exif_ = content;
    if (reader.xmp_.empty() && content.starts_with("http://ns.adobe.com/xap/")) reader.xmp_ = content;
    info->src->skip_input_data(info, static_cast<long>(length));
    return TRUE;
  }

  /// libjpeg only warns when it makes up pixels. The harmless warnings are about quirks of some cameras.
  static void stop_if_pixels_are_lost(j_common_ptr info, int level) {
    const int code = info->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                          code == JWRN_NOT_SEQUENTIAL;
    // Only the end marker may be missing: Huffman decoding warns again if it lacks bits. Arithmetic decoding does not.
    if (code == JWRN_JPEG_EOF && reinterpret_cast<j_decompress_ptr>(info)->arith_code == FALSE) {
      static_cast<JpegReader*>(info->client_data)->ran_out_ = true;
    } else if (level < 0 && !harmless) {
      stop(info);
    }
  }

  [[nodiscard]] bool has_every_scan() const {
    for (int c = 0; c < info_.num_components; ++c) {
      if (info_.comp_info[c].quant_table == nullptr) return false;
      if (info_.coef_bits != nullptr && std::ranges::count(info_.coef_bits[c], 0) != DCTSIZE2) return false;
    }
    return true;
  }

  /// Each scan of a progressive file passes over the whole picture, however few bytes it has.
  static void stop_if_endless(j_common_ptr info) {
    if (reinterpret_cast<j_decompress_ptr>(info)->input_scan_number > kMostScans) stop(info);
  }

  /// CMYK files store each ink inverted: 255 is none.
  static Matrix<std::uint8_t> inks_to_rgb(const Matrix<std::uint8_t>& inks) {
    auto rgb = Matrix<std::uint8_t>::uninitialized(inks.rows(), inks.cols() / 4 * 3);
    for (std::size_t i = 0; i < inks.size() / 4; ++i) {
      const std::uint8_t* pixel = inks.data() + 4 * i;
      for (std::size_t c = 0; c < 3; ++c) rgb.data()[3 * i + c] = (pixel[c] * pixel[3] + 127) / 255;
    }
    return rgb;
  }

  const std::string& source_;
  std::string_view exif_, xmp_;
  bool ran_out_ = false;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  Decompressor info_{};
  std::jmp_buf failure_{};
};

}  // namespace

constexpr Codec kJpegCodec{[](const Input& file) { return JpegReader(file).header(); },
                           [](const Input& file) { return JpegReader(file).decode(file.colour, file.reduction); },
                           write_jpeg};

}  // namespace facespace::codecs
