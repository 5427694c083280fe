#include "facespace/image/codecs.hpp"

#include <dlfcn.h>
#include <libexif/exif-data.h>

#include <algorithm>
#include <format>
#include <memory>
#include <new>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"

namespace facespace::codecs {

const Magick& magick() {
  static const Magick* const kPlugin = [] {
    static constexpr char kName[] = "facespace-magick.so";
    Dl_info library{};
    dladdr(kName, &library);
    void* plugin = dlopen(std::filesystem::path(library.dli_fname).replace_filename(kName).c_str(), RTLD_LAZY);
    if (plugin == nullptr) throw FileError(std::format("{}; install facespace again", dlerror()));
    return static_cast<const Magick*>(dlsym(plugin, "kFacespaceMagick"));
  }();
  return *kPlugin;
}

int exif_orientation(std::string_view block) {
  // libexif wants the prefix that the block has in a JPEG file; PNG and WebP store it without.
  std::string prefixed("Exif\0\0", block.starts_with("Exif") ? 0 : 6);
  prefixed += block;
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(exif_data_new(), &exif_data_unref);
  if (!exif) throw std::bad_alloc();
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);  // It would invent missing tags.
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char*>(prefixed.data()), prefixed.size());
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

void check_size(Size size, const std::string& source) {
  if (std::max(size.width, size.height) > limits::kImageSide || size.area() > limits::kImagePixels ||
      size.area() == 0) {
    refuse_size(source, to_text(size));
  }
}

void refuse_size(const std::string& source, std::string_view size) {
  throw DataError(source, std::format("claims to be {}; a picture may have sides of 1 to {} and at most {} "
                                      "pixels, so resize it or leave it out",
                                      size, limits::kImageSide, limits::kImagePixels));
}

void refuse_damage(const std::string& source, std::string_view format, std::string_view reason) {
  throw DataError(source,
                  std::format("is a damaged or cut-off {} file ({}); replace it or leave it out", format, reason));
}

}  // namespace facespace::codecs
