#include <libheif/heif.h>

#include <format>
#include <memory>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/plugin.hpp"
#include "facespace/image/tags.hpp"

// HEIC and AVIF files, through libheif. It turns the picture as the container says, which overrules EXIF.
namespace facespace::codecs {
namespace {

/// Calls `visit` with the type, start and end of each box from `start` to `end`.
template <class Visit>
void for_each_box(std::string_view bytes, std::size_t start, std::size_t end, Visit visit) {
  while (start + 8 <= end) {
    const std::size_t length = unsigned_at(bytes, start, 4, std::endian::big);
    if (length < 8 || length > end - start) return;
    visit(bytes.substr(start + 4, 4), start, start + length);
    start += length;
  }
}

/// Phones that save HDR attach metadata and gain maps to several images at once, for which libheif before 1.18
/// refuses the whole file. Neither is needed here, so those references get a type that means nothing.
std::string without_shared_references(std::string_view file) {
  constexpr std::size_t kVersionedHeader = 12;
  std::string bytes(file);
  for_each_box(file, 0, file.size(), [&](std::string_view outer, std::size_t meta, std::size_t meta_end) {
    if (outer != "meta") return;
    for_each_box(
        file, meta + kVersionedHeader, meta_end, [&](std::string_view inner, std::size_t list, std::size_t end) {
          if (inner != "iref") return;
          const std::size_t id_bytes = unsigned_at(file, list + 8, 1, std::endian::big) == 0 ? 2 : 4;
          for_each_box(file, list + kVersionedHeader, end, [&](std::string_view type, std::size_t start, std::size_t) {
            const bool shared = unsigned_at(file, start + 8 + id_bytes, 2, std::endian::big) > 1;
            if (type == "cdsc" || (shared && (type == "auxl" || type == "thmb"))) bytes.replace(start + 4, 4, "none");
          });
        });
  });
  return bytes;
}

class HeifReader {
 public:
  explicit HeifReader(const Input& file)
      : source_(file.source), bytes_(without_shared_references(file.bytes)), context_(heif_context_alloc()) {
    heif_context_set_max_decoding_threads(context_.get(), 0);  // Files are decoded in parallel already.
    check(heif_context_read_from_memory_without_copy(context_.get(), bytes_.data(), bytes_.size(), nullptr));
    check(heif_context_get_primary_image_handle(context_.get(), std::out_ptr(handle_)));
  }

  [[nodiscard]] Header header() const {
    return {{static_cast<std::size_t>(heif_image_handle_get_width(handle_.get())),
             static_cast<std::size_t>(heif_image_handle_get_height(handle_.get()))}};
  }

  [[nodiscard]] Image decode() const {
    const bool alpha = heif_image_handle_has_alpha_channel(handle_.get()) != 0;
    const bool deep = heif_image_handle_get_luma_bits_per_pixel(handle_.get()) > 8;
    const heif_chroma bytes = alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
    const heif_chroma words = alpha ? heif_chroma_interleaved_RRGGBBAA_LE : heif_chroma_interleaved_RRGGBB_LE;
    Owned<heif_image, heif_image_release> image;
    check(heif_decode_image(handle_.get(), std::out_ptr(image), heif_colorspace_RGB, deep ? words : bytes, nullptr));
    const std::size_t channels = alpha ? 4 : 3;
    if (!deep)
      return to_image(Matrix<std::uint8_t>::copy_of(plane<std::uint8_t>(*image, channels)), {.channels = channels});
    const int bits = heif_image_get_bits_per_pixel_range(image.get(), heif_channel_interleaved);
    return scaled_image(Matrix<float>::copy_of(plane<std::uint16_t>(*image, channels)), channels, (1 << bits) - 1);
  }

 private:
  template <class T>
  [[nodiscard]] ConstView<T> plane(const heif_image& image, std::size_t channels) const {
    const Size size{static_cast<std::size_t>(heif_image_get_width(&image, heif_channel_interleaved)),
                    static_cast<std::size_t>(heif_image_get_height(&image, heif_channel_interleaved))};
    check_size(size, source_);
    int stride = 0;
    const std::uint8_t* first = heif_image_get_plane_readonly(&image, heif_channel_interleaved, &stride);
    return {reinterpret_cast<const T*>(first), size.height, size.width * channels, stride / sizeof(T)};
  }

  void check(const heif_error& error) const {
    if (error.code == heif_error_Ok) return;
    if (error.code == heif_error_Unsupported_feature || error.code == heif_error_Unsupported_filetype) {
      refuse_kind(source_, std::format("an unusual HEIC or AVIF file ({})", error.message));
    }
    refuse_damage(source_, "HEIC or AVIF", error.message);
  }

  const std::string& source_;
  std::string bytes_;
  Owned<heif_context, heif_context_free> context_;
  Owned<heif_image_handle, heif_image_handle_release> handle_;
};

}  // namespace

extern "C" constexpr Codec kFacespacePlugin{[](const Input& file) { return HeifReader(file).header(); },
                                            [](const Input& file) { return HeifReader(file).decode(); }};

}  // namespace facespace::codecs
