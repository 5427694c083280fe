#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>
#include <vector>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/plugins/tiff_file.hpp"
#include "facespace/image/tags.hpp"

// TIFF files. libtiff unpacks the values; its own conversion to colours keeps only 8 bits and knows few kinds.
namespace facespace::codecs {
namespace {

using Rgb = std::array<float, 3>;

/// From CIE L*a*b* under D50 to sRGB levels.
Rgb lab_to_rgb(float lightness, float a, float b) {
  constexpr float kToLinear[3][3] = {
      {3.0217F, -1.6169F, -0.4049F}, {-0.9437F, 1.9161F, 0.0276F}, {0.0694F, -0.2290F, 1.1596F}};
  const auto cubed = [](float t) { return t > 6.0F / 29 ? t * t * t : 108.0F / 841 * (t - 4.0F / 29); };
  const float middle = (lightness + 16) / 116;
  const float x = cubed(middle + a / 500), y = cubed(middle), z = cubed(middle - b / 200);
  Rgb rgb{};
  for (std::size_t c = 0; c < 3; ++c) {
    const float linear = std::clamp(kToLinear[c][0] * x + kToLinear[c][1] * y + kToLinear[c][2] * z, 0.0F, 1.0F);
    rgb[c] = 255 * (linear < 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F);
  }
  return rgb;
}

/// Gives the value at `index` in a row of values of so many bits.
using ValueReader = float (*)(const std::uint8_t* row, std::size_t index, unsigned bits);

template <class T>
float whole_bytes(const std::uint8_t* row, std::size_t index, unsigned) {
  T value;
  std::memcpy(&value, row + index * sizeof(T), sizeof(T));
  return static_cast<float>(value);
}

float packed_bits(const std::uint8_t* row, std::size_t index, unsigned bits) {
  unsigned value = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return static_cast<float>(value);
}

ValueReader value_reader(unsigned format, unsigned bits) {
  const bool floats = format == SAMPLEFORMAT_IEEEFP, has_sign = format == SAMPLEFORMAT_INT;
  if (format > SAMPLEFORMAT_VOID) return nullptr;  // Complex numbers.
  if (floats)
    return bits == 16   ? whole_bytes<_Float16>
           : bits == 32 ? whole_bytes<float>
           : bits == 64 ? whole_bytes<double>
                        : nullptr;
  if (bits == 8) return has_sign ? whole_bytes<std::int8_t> : whole_bytes<std::uint8_t>;
  if (bits == 16) return has_sign ? whole_bytes<std::int16_t> : whole_bytes<std::uint16_t>;
  if (bits == 32) return has_sign ? whole_bytes<std::int32_t> : whole_bytes<std::uint32_t>;
  if (bits == 64) return has_sign ? whole_bytes<std::int64_t> : whole_bytes<std::uint64_t>;
  return bits < 16 && !has_sign ? packed_bits : nullptr;
}

class TiffReader {
 public:
  explicit TiffReader(const Input& file)
      : source_(file.source),
        tags_(file.bytes),
        directory_(tiff_picture_directory(file.bytes).value_or(0)),
        file_(file.bytes) {
    check(file_.get() != nullptr && (directory_ == tags_.first() || TIFFSetSubDirectory(file_.get(), directory_) == 1));
    size_ = {file_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), file_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)};
    bits_ = file_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    format_ = file_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    stored_ = file_.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    model_ = file_.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, stored_ < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    colours_ = model_ == PHOTOMETRIC_SEPARATED ? 4 : model_ == PHOTOMETRIC_RGB || is_lab() ? 3 : 1;
    extra_ = tags_.number(directory_, TIFFTAG_EXTRASAMPLES);
    kept_ = colours_ + (stored_ > colours_ && extra_ != EXTRASAMPLE_UNSPECIFIED ? 1 : 0);
  }

  [[nodiscard]] Header header() const {
    std::uint16_t orientation = 0;
    if (TIFFGetField(file_.get(), TIFFTAG_ORIENTATION, &orientation) == 1) return {size_, orientation};
    std::uint32_t length = 0;
    const char* xmp = nullptr;
    TIFFGetField(file_.get(), TIFFTAG_XMLPACKET, &length, &xmp);
    return {size_, orientation_in({}, {xmp, length})};
  }

  [[nodiscard]] Image decode() {
    if (const auto packing = file_.field<std::uint16_t>(TIFFTAG_COMPRESSION); TIFFIsCODECConfigured(packing) == 0) {
      refuse_kind(source_, std::format("a TIFF file with compression {}", packing));
    }
    const bool plain = model_ <= PHOTOMETRIC_PALETTE || model_ == PHOTOMETRIC_SEPARATED || is_lab();
    if (!plain) return converted_by_libtiff();
    const bool fits_model = stored_ >= colours_ && (has_own_white() || (model_ != PHOTOMETRIC_PALETTE && !is_lab()));
    if (value_reader(format_, bits_) == nullptr || !fits_model) refuse_layout();
    return bits_ <= 8 && has_own_white() ? picture(values<std::uint8_t>()) : picture(values<float>());
  }

 private:
  void check(bool fine) const {
    if (!fine || file_.lost_pixels()) refuse_damage(source_, "TIFF", file_.reason());
  }

  [[noreturn]] void refuse_layout() const {
    refuse_kind(source_,
                std::format("a TIFF file of colour model {} with {} values of {} bits", model_, stored_, bits_));
  }

  [[nodiscard]] bool is_lab() const { return model_ == PHOTOMETRIC_CIELAB || model_ == PHOTOMETRIC_ICCLAB; }
  /// Whether the largest value of the type is white. Programs put any range into the other types.
  [[nodiscard]] bool has_own_white() const {
    return bits_ <= 16 && format_ != SAMPLEFORMAT_INT && format_ != SAMPLEFORMAT_IEEEFP;
  }

  /// YCbCr in all its samplings, and the logarithmic models.
  [[nodiscard]] Image converted_by_libtiff() const {
    if (std::array<char, 1024> reason{}; TIFFRGBAImageOK(file_.get(), reason.data()) == 0) refuse_layout();
    auto pixels = Matrix<std::uint8_t>::uninitialized(size_.height, 4 * size_.width);
    // Asked for the file's own orientation, libtiff flips nothing.
    check(TIFFReadRGBAImageOriented(file_.get(), size_.width, size_.height,
                                    reinterpret_cast<std::uint32_t*>(pixels.data()),
                                    file_.field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 1);
    return to_image(std::move(pixels), {.channels = 4});
  }

  /// The kept values of each pixel, from strips or tiles, interleaved or in planes.
  template <class T>
  [[nodiscard]] Matrix<T> values() const {
    TIFF* tiff = file_.get();
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const bool in_planes = file_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const Size block{tiled ? file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : size_.width,
                     file_.field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP)};
    const std::size_t row_bytes = tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
    const std::size_t block_bytes = tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
    check(block.area() != 0 && block_bytes != 0);
    if (block_bytes > limits::kFileBytes) refuse_kind(source_, "a TIFF file with over 2 GiB in one strip or tile");
    auto buffer = Matrix<std::uint8_t>::uninitialized(1, block_bytes);
    auto result = Matrix<T>::uninitialized(size_.height, size_.width * kept_);
    for (std::size_t plane = 0; plane < (in_planes ? kept_ : 1); ++plane) {
      for (std::size_t top = 0; top < size_.height; top += block.height) {
        for (std::size_t left = 0; left < size_.width; left += block.width) {
          const std::size_t rows = std::min(block.height, size_.height - top);
          const tmsize_t read = tiled
                                    ? TIFFReadTile(tiff, buffer.data(), left, top, 0, plane)
                                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), buffer.data(), -1);
          check(read >= static_cast<tmsize_t>(rows * row_bytes));
          for (std::size_t y = 0; y < rows; ++y) {
            unpack(&buffer(0, y * row_bytes), std::min(block.width, size_.width - left), in_planes,
                   &result(top + y, left * kept_ + plane));
          }
        }
      }
    }
    return result;
  }

  template <class T>
  void unpack(const std::uint8_t* row, std::size_t pixels, bool one_plane, T* target) const {
    const std::size_t step = one_plane ? 1 : stored_, wanted = one_plane ? 1 : kept_;
    if (sizeof(T) == 1 && bits_ == 8 && step == kept_) {
      std::copy_n(row, pixels * kept_, target);
      return;
    }
    const ValueReader value = value_reader(format_, bits_);
    for (std::size_t x = 0; x < pixels; ++x) {
      for (std::size_t c = 0; c < wanted; ++c) target[x * kept_ + c] = static_cast<T>(value(row, x * step + c, bits_));
    }
  }

  /// Floats and wide or signed integers are judged as arrays are.
  template <class T>
  [[nodiscard]] float white_of(const Matrix<T>& values) const {
    if (has_own_white()) return static_cast<float>((1U << bits_) - 1);
    Range range = Range::automatic;
    try {
      if (first_unusable_row(values) == values.rows()) range = range_of(spread_of(values));
    } catch (const DataError&) {
      range = Range::automatic;  // Its cure is one for arrays.
    }
    if (range == Range::unit || range == Range::byte) return range == Range::unit ? 1 : 255;
    if (range == Range::word) return UINT16_MAX;
    throw DataError(
        source_,
        "has values that run neither from 0 to 1 nor from 0 to 255, and does not say what white is; save it "
        "with 8 or 16 bits or leave it out");
  }

  [[nodiscard]] std::vector<Rgb> palette() const {
    std::array<std::uint16_t*, 3> map{};
    check(TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]) == 1);
    std::vector<Rgb> colours(1U << bits_);
    // Some programs write 8-bit levels where 16-bit ones belong.
    const bool wide =
        std::ranges::any_of(map, [&](auto* first) { return *std::max_element(first, first + colours.size()) > 255; });
    for (std::size_t i = 0; i < colours.size(); ++i) {
      for (std::size_t c = 0; c < 3; ++c) colours[i][c] = static_cast<float>(map[c][i] >> (wide ? 8 : 0));
    }
    return colours;
  }

  /// The levels of a pixel that is not in a palette. Its values have been multiplied by `weight`.
  template <class T>
  [[nodiscard]] Rgb colour_of(const T* pixel, float white, float weight) const {
    if (is_lab()) {
      const float unit = (white + 1) / 256;
      const auto axis = [&](float value) {
        return model_ == PHOTOMETRIC_ICCLAB ? value / unit - 128 : value / unit - (value < 128 * unit ? 0.0F : 256.0F);
      };
      return lab_to_rgb(100 * pixel[0] / white, axis(pixel[1]), axis(pixel[2]));
    }
    const auto level = [&](std::size_t c) { return std::clamp(255.0F * pixel[c] / white / weight, 0.0F, 255.0F); };
    Rgb rgb{};
    for (std::size_t c = 0; c < std::min(colours_, rgb.size()); ++c) {
      rgb[c] = model_ == PHOTOMETRIC_MINISBLACK || model_ == PHOTOMETRIC_RGB ? level(c) : 255 - level(c);
      if (model_ == PHOTOMETRIC_SEPARATED) rgb[c] *= 1 - level(3) / 255;
    }
    return rgb;
  }

  template <class T>
  [[nodiscard]] Image picture(Matrix<T> values) const {
    const float white = white_of(values);
    const bool alpha = kept_ > colours_ && (extra_ || ends_in_alpha(values, kept_, white));
    if (sizeof(T) == 1 && white == 255 && kept_ == colours_ &&
        (model_ == PHOTOMETRIC_MINISBLACK || model_ == PHOTOMETRIC_RGB)) {
      return {{size_, kept_}, std::move(values)};
    }
    const std::vector<Rgb> colours = model_ == PHOTOMETRIC_PALETTE ? palette() : std::vector<Rgb>();
    const std::size_t shown = model_ <= PHOTOMETRIC_MINISBLACK ? 1 : 3, channels = shown + (alpha ? 1 : 0);
    auto levels = Matrix<T>::uninitialized(size_.height, size_.width * channels);
    const auto stored = [](float level) { return static_cast<T>(sizeof(T) == 1 ? level + 0.5F : level); };
    for (std::size_t i = 0; i < size_.area(); ++i) {
      const T* pixel = values.data() + i * kept_;
      const float opacity = alpha ? std::clamp(pixel[colours_] / white, 0.0F, 1.0F) : 1;
      const float weight = extra_ == EXTRASAMPLE_ASSOCALPHA && opacity > 0 ? opacity : 1;
      const Rgb rgb = colours.empty() ? colour_of(pixel, white, weight) : colours[static_cast<std::size_t>(pixel[0])];
      for (std::size_t c = 0; c < shown; ++c) levels.data()[i * channels + c] = stored(rgb[c]);
      if (alpha) levels.data()[i * channels + shown] = stored(255 * opacity);
    }
    return to_image(std::move(levels), {.channels = channels, .range = Range::byte});
  }

  const std::string& source_;
  TiffTags tags_;
  std::size_t directory_;
  TiffFile file_;
  Size size_;
  unsigned bits_ = 0, format_ = 0, model_ = 0;
  /// Values of a pixel: in the file, for its colour, and those with the one that may be alpha.
  std::size_t stored_ = 0, colours_ = 0, kept_ = 0;
  std::optional<std::size_t> extra_;  ///< What the file says the first value after the colours is.
};

std::string write_tiff(Shape shape, ConstView<std::uint8_t> pixels) {
  TiffFile file;
  const auto check = [&](bool fine) {
    if (!fine) refuse_writing(shape.size, "TIFF", file.reason());
  };
  check(file.get() != nullptr);
  const auto set = [&](ttag_t tag, std::size_t value) {
    check(TIFFSetField(file.get(), tag, static_cast<unsigned>(value)) == 1);
  };
  set(TIFFTAG_IMAGEWIDTH, shape.size.width);
  set(TIFFTAG_IMAGELENGTH, shape.size.height);
  set(TIFFTAG_BITSPERSAMPLE, 8);
  set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_PHOTOMETRIC, shape.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(file.get(), 0));
  for (std::size_t y = 0; y < pixels.rows(); ++y) {
    check(TIFFWriteScanline(file.get(), const_cast<std::uint8_t*>(&pixels(y, 0)), y, 0) == 1);
  }
  return file.finish();
}

}  // namespace

extern "C" constexpr Codec kFacespacePlugin{[](const Input& file) { return TiffReader(file).header(); },
                                            [](const Input& file) { return TiffReader(file).decode(); }, write_tiff};

}  // namespace facespace::codecs
