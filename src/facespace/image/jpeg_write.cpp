#include <csetjmp>
#include <cstdio>
// jpeglib.h needs <cstdio> before it.
#include <jpeglib.h>

#include "facespace/image/codecs.hpp"

namespace facespace::codecs {
namespace {

struct JpegWriter : jpeg_compress_struct {
  ~JpegWriter() { jpeg_destroy_compress(this); }

  /// False if libjpeg fails. That jumps back here, so this function must own nothing.
  bool write(Shape shape, ConstView<std::uint8_t> pixels) {
    err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr info) {
      std::longjmp(static_cast<JpegWriter*>(info->client_data)->failure, 1);
    };
    client_data = this;
    if (setjmp(failure) != 0) return false;
    jpeg_create_compress(this);
    dest = &destination;
    image_width = shape.size.width;
    image_height = shape.size.height;
    input_components = static_cast<int>(shape.channels);
    in_color_space = shape.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(this);
    jpeg_set_quality(this, kLossyQuality, TRUE);
    comp_info[0].h_samp_factor = comp_info[0].v_samp_factor = 1;  // Thin coloured lines stay sharp.
    jpeg_start_compress(this, TRUE);
    while (next_scanline < image_height) {
      auto* row = const_cast<std::uint8_t*>(pixels.row(next_scanline).data());
      jpeg_write_scanlines(this, &row, 1);
    }
    jpeg_finish_compress(this);
    return true;
  }

  /// In place of jpeg_mem_dest(), whose buffer cannot be freed after a failure.
  static boolean grow(j_compress_ptr info) {
    constexpr std::size_t kStep = 1U << 14;
    std::string& bytes = static_cast<JpegWriter*>(info)->bytes;
    bytes.append(kStep, '\0');
    info->dest->next_output_byte = reinterpret_cast<JOCTET*>(&bytes[bytes.size() - kStep]);
    info->dest->free_in_buffer = kStep;
    return TRUE;
  }

  std::string bytes;
  jpeg_destination_mgr destination{.init_destination = [](j_compress_ptr info) { grow(info); },
                                   .empty_output_buffer = grow,
                                   .term_destination = [](j_compress_ptr) {}};
  jpeg_error_mgr errors{};
  std::jmp_buf failure{};
};

}  // namespace

std::string write_jpeg(Shape shape, ConstView<std::uint8_t> pixels) {
  JpegWriter writer{};
  if (!writer.write(shape, pixels)) {
    char reason[JMSG_LENGTH_MAX];
    writer.errors.format_message(reinterpret_cast<j_common_ptr>(&writer), reason);
    refuse_writing(shape.size, "JPEG", reason);
  }
  writer.bytes.resize(writer.bytes.size() - writer.destination.free_in_buffer);
  return std::move(writer.bytes);
}

}  // namespace facespace::codecs
