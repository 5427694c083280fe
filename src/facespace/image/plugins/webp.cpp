#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/plugin.hpp"
#include "facespace/image/tags.hpp"

// WebP files, through libwebp.
namespace facespace::codecs {
namespace {

WebPData data_of(const Input& file) {
  return {reinterpret_cast<const std::uint8_t*>(file.bytes.data()), file.bytes.size()};
}

/// libwebp would pass over a chunk that the file's header does not announce.
std::string_view chunk(std::string_view bytes, std::string_view name) {
  constexpr std::size_t kFileHeader = 12, kChunkHeader = 8;
  for (std::size_t position = kFileHeader; position + kChunkHeader <= bytes.size();) {
    const std::size_t length = unsigned_at(bytes, position + 4, 4, std::endian::little);
    if (bytes.substr(position, 4) == name) return bytes.substr(position + kChunkHeader, length);
    position += kChunkHeader + length + length % 2;
  }
  return {};
}

WebPBitstreamFeatures features_of(const Input& file) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(data_of(file).bytes, file.bytes.size(), &features) != VP8_STATUS_OK) {
    refuse_damage(file.source, "WebP", "its header cannot be read");
  }
  return features;
}

Size size_of(const WebPBitstreamFeatures& features) {
  return {static_cast<std::size_t>(features.width), static_cast<std::size_t>(features.height)};
}

Header webp_header(const Input& file) {
  return {size_of(features_of(file)), orientation_in(chunk(file.bytes, "EXIF"), chunk(file.bytes, "XMP "))};
}

Image first_frame(const Input& file, Size size) {
  const WebPData data = data_of(file);
  const Owned<WebPAnimDecoder, WebPAnimDecoderDelete> decoder(WebPAnimDecoderNew(&data, nullptr));
  std::uint8_t* rgba = nullptr;
  int time = 0;
  if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &rgba, &time) == 0) {
    refuse_damage(file.source, "WebP", "its first frame cannot be read");
  }
  return to_image(Matrix<std::uint8_t>::copy_of(MatrixView(rgba, size.height, 4 * size.width)), {.channels = 4});
}

Image decode_webp(const Input& file) {
  const WebPBitstreamFeatures features = features_of(file);
  const Size size = size_of(features);
  if (features.has_animation != 0) return first_frame(file, size);
  const std::size_t channels = features.has_alpha != 0 ? 4 : 3;
  auto pixels = Matrix<std::uint8_t>::uninitialized(size.height, size.width * channels);
  const auto decode = channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode(data_of(file).bytes, file.bytes.size(), pixels.data(), pixels.size(), static_cast<int>(pixels.cols())) ==
      nullptr) {
    refuse_damage(file.source, "WebP", "its pixels cannot be read");
  }
  return to_image(std::move(pixels), {.channels = channels});
}

std::string write_webp(Shape shape, ConstView<std::uint8_t> pixels) {
  const Image coloured = conform({shape, {pixels, nullptr}}, {shape.size, 3});
  const ConstView<std::uint8_t> rgb = *coloured.pixels.as<std::uint8_t>();
  std::uint8_t* bytes = nullptr;
  const std::size_t length =
      WebPEncodeRGB(rgb.data(), static_cast<int>(shape.size.width), static_cast<int>(shape.size.height),
                    static_cast<int>(rgb.stride()), kLossyQuality, &bytes);
  const Owned<std::uint8_t, WebPFree> owner(bytes);
  if (length == 0) refuse_writing(shape.size, "WebP", "it is too large");
  return {reinterpret_cast<const char*>(bytes), length};
}

}  // namespace

extern "C" constexpr Codec kFacespacePlugin{webp_header, decode_webp, write_webp};

}  // namespace facespace::codecs
