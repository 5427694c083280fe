#include <magick/api.h>

#include <cstring>
#include <format>
#include <memory>
#include <mutex>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"

// From the OpenMP run-time that GraphicsMagick uses.
extern "C" int omp_get_max_threads();
extern "C" void omp_set_num_threads(int);

namespace facespace::codecs {
namespace {

using MagickImage = std::unique_ptr<::Image, void (*)(::Image*)>;

const char* coder_name(ImageFormat format) {
  constexpr const char* kNames[] = {"PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "PNM"};
  return kNames[static_cast<std::size_t>(format)];
}

void initialise() {
  InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, nullptr);
  SetMagickResourceLimit(PixelsResource, limits::kImagePixels);
  SetMagickResourceLimit(WidthResource, limits::kImageSide);
  SetMagickResourceLimit(HeightResource, limits::kImageSide);
  SetMagickResourceLimit(DiskResource, 0);  // No faces in temporary files.
}

/// One use of GraphicsMagick, on this thread alone. The coder is named, so GraphicsMagick never picks another
/// coder or an outside program by the content.
class Call {
 public:
  explicit Call(ImageFormat format) {
    static std::once_flag once;
    std::call_once(once, initialise);
    omp_set_num_threads(1);
    GetExceptionInfo(&problem);
    info = CloneImageInfo(nullptr);
    std::strcpy(info->magick, coder_name(format));
    info->subrange = 1;  // The first frame.
  }
  ~Call() {
    DestroyImageInfo(info);
    DestroyExceptionInfo(&problem);
    omp_set_num_threads(callers_threads_);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  [[nodiscard]] std::string_view reason() const { return problem.reason != nullptr ? problem.reason : "no picture"; }

  ImageInfo* info = nullptr;
  ExceptionInfo problem{};

 private:
  int callers_threads_ = omp_get_max_threads();
};

MagickImage checked(::Image* result, const Call& call, ImageFormat format, const std::string& source) {
  MagickImage image(result, &DestroyImageList);
  if (image && call.problem.severity < ErrorException) return image;
  if (call.reason().contains("limit exceeded")) refuse_size(source, "larger than the limits");
  refuse_damage(source, coder_name(format), call.reason());
}

int orientation_of(const ::Image& image, std::string_view bytes, ImageFormat format) {
  if (format == ImageFormat::webp) return exif_orientation(webp_chunk(bytes, "EXIF").value_or(""));
  if (image.orientation != UndefinedOrientation) return image.orientation;
  std::size_t length = 0;
  const auto* profile = reinterpret_cast<const char*>(GetImageProfile(&image, "EXIF", &length));
  return profile == nullptr ? 1 : exif_orientation({profile, length});
}

/// GraphicsMagick would turn the first kind black or white without a word, and call the second damaged.
void refuse_unreadable_kinds(std::string_view bytes, ImageFormat format, const std::string& source) {
  if (format == ImageFormat::tiff && tiff_sample_bits(bytes) > 16) {
    throw DataError(source,
                    "has more than 16 bits a value, which does not say what white is; save it with 8 or 16 "
                    "bits or leave it out");
  }
  if (format == ImageFormat::webp && webp_chunk(bytes, "ANIM")) {
    throw DataError(source, "is an animated WebP file; save one frame or leave it out");
  }
}

Samples to_levels(const Matrix<std::uint16_t>& words) {
  std::uint16_t differences = 0;  // An 8-bit level times 257 has that level in both bytes.
  for (const std::uint16_t word : words.values()) differences |= (word >> 8) ^ (word & 0xff);
  if (differences == 0) return Matrix<std::uint8_t>::copy_of(words.view());
  auto levels = Matrix<float>::copy_of(words.view());
  for (float& level : levels.values()) level /= 257;
  return levels;
}

Header magick_header(std::string_view bytes, ImageFormat format, const std::string& source) {
  refuse_unreadable_kinds(bytes, format, source);
  Call call(format);
  const MagickImage image =
      checked(PingBlob(call.info, bytes.data(), bytes.size(), &call.problem), call, format, source);
  return {{image->columns, image->rows}, orientation_of(*image, bytes, format)};
}

Image magick_decode(std::string_view bytes, ImageFormat format, const std::string& source) {
  Call call(format);
  const MagickImage image =
      checked(BlobToImage(call.info, bytes.data(), bytes.size(), &call.problem), call, format, source);
  if (!IsRGBCompatibleColorspace(image->colorspace) && TransformColorspace(image.get(), RGBColorspace) == MagickFail) {
    throw DataError(source, "has colours that cannot be turned into RGB; save it as RGB or leave it out");
  }
  const std::string channels = std::string(image->is_grayscale != 0 ? "R" : "RGB") + (image->matte != 0 ? "A" : "");
  auto words = Matrix<std::uint16_t>::uninitialized(image->rows, image->columns * channels.size());
  if (DispatchImage(image.get(), 0, 0, image->columns, image->rows, channels.c_str(), ShortPixel, words.data(),
                    &call.problem) == MagickFail) {
    throw DataError(source, std::format("cannot be decoded ({}); replace it or leave it out", call.reason()));
  }
  return to_image(to_levels(words), {.channels = channels.size(), .range = Range::byte});
}

std::string magick_encode(const Image& image, ImageFormat format) {
  const auto [size, channels] = image.shape;
  auto bytes = Matrix<std::uint8_t>::uninitialized(1, image.shape.values());
  conform_into(image, image.shape, bytes.values());

  Call call(format);
  const MagickImage picture(
      ConstituteImage(size.width, size.height, channels == 1 ? "I" : "RGB", CharPixel, bytes.data(), &call.problem),
      &DestroyImageList);
  std::unique_ptr<void, void (*)(void*)> blob(nullptr, &MagickFree);
  std::size_t length = 0;
  if (picture) {
    picture->depth = 8;
    if (format == ImageFormat::tiff) picture->storage_class = DirectClass;  // Else grey gets a 400 kB palette.
    std::strcpy(picture->magick, coder_name(format));
    if (format == ImageFormat::jpeg || format == ImageFormat::webp) call.info->quality = 95;
    blob.reset(ImageToBlob(call.info, picture.get(), &length, &call.problem));
  }
  if (!blob) {
    throw DataError(
        std::format("a picture of {} cannot be written as {} ({})", to_text(size), coder_name(format), call.reason()));
  }
  return {static_cast<const char*>(blob.get()), length};
}

}  // namespace

extern "C" const Magick kFacespaceMagick{magick_header, magick_decode, magick_encode};

}  // namespace facespace::codecs
