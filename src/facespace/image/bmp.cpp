#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <format>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/tags.hpp"

// Windows and OS/2 bitmaps. Debian's libraries for them either misread common kinds or bring dozens of others along.
namespace facespace::codecs {
namespace {

constexpr std::size_t kBmpFileHeader = 14, kBmpUsualHeader = 40;

std::size_t bmp_row_bytes(std::size_t width, std::size_t bits) { return (width * bits + 31) / 32 * 4; }

/// The lengths that a file gives for itself and for its pixels are often wrong, so they are not used.
class BmpReader {
 public:
  explicit BmpReader(const Input& file) : file_(file), header_(at(kBmpFileHeader, 4)) {
    if (header_ < kOldestHeader || file.bytes.size() < kBmpFileHeader + header_) refuse("its header ends early");
    const bool oldest = header_ == kOldestHeader;
    const std::int64_t height = static_cast<std::int32_t>(oldest ? at(20, 2) : at(22, 4));
    size_ = {at(18, oldest ? 2 : 4), static_cast<std::size_t>(std::abs(height))};
    top_down_ = height < 0;
    bits_ = at(oldest ? 24 : 28, 2);
    packing_ = header_ >= 20 ? at(30, 4) : 0;
    const std::size_t masks = packing_ == kMasks ? 3 : packing_ == kMasksWithAlpha ? 4 : 0;
    palette_ = kBmpFileHeader + std::max(header_, masks == 0 ? 0 : kBmpUsualHeader + 4 * masks);
    colour_bytes_ = oldest ? 3 : 4;
    const std::size_t listed = header_ >= 36 ? at(46, 4) : 0;
    const std::size_t colours = bits_ == 0 || bits_ > 8 ? 0 : listed != 0 ? listed : 1U << bits_;
    start_ = at(10, 4) > palette_ ? at(10, 4) : palette_ + colours * colour_bytes_;
    if (start_ >= file.bytes.size()) refuse("it has no pixels");
    data_ = file.bytes.substr(start_);
  }

  [[nodiscard]] Header header() const {
    const Codec* codec = wrapped_codec();
    return codec != nullptr ? codec->header({data_, file_.source}) : Header{size_};
  }

  [[nodiscard]] Image decode() const {
    if (const Codec* codec = wrapped_codec()) return codec->decode({data_, file_.source});
    if ((packing_ == kRuns8 && bits_ == 8) || (packing_ == kRuns4 && bits_ == 4)) return coloured(unpacked_runs());
    if (packing_ == kPlain && bits_ <= 8 && std::has_single_bit(bits_)) return coloured(indices());
    if (packing_ == kPlain && bits_ == 24) return plain_colours();
    if ((packing_ == kPlain || has_masks()) && (bits_ == 16 || bits_ == 32)) return masked_colours();
    refuse_kind(file_.source, std::format("a BMP file with {} bits a pixel and compression {}", bits_, packing_));
  }

 private:
  static constexpr std::size_t kOldestHeader = 12, kHeaderWithAlpha = 56;
  enum Packing : std::uint8_t { kPlain, kRuns8, kRuns4, kMasks, kJpeg, kPng, kMasksWithAlpha };

  [[noreturn]] void refuse(std::string_view reason) const { refuse_damage(file_.source, "BMP", reason); }
  [[nodiscard]] std::size_t at(std::size_t position, std::size_t length) const {
    return unsigned_at(file_.bytes, position, length, std::endian::little);
  }
  [[nodiscard]] bool has_masks() const { return packing_ == kMasks || packing_ == kMasksWithAlpha; }

  [[nodiscard]] const Codec* wrapped_codec() const {
    if (packing_ == kJpeg && bits_ == 0) return &kJpegCodec;
    return packing_ == kPng ? &kPngCodec : nullptr;
  }

  /// From a row's place in the file to its place in the picture, or back.
  [[nodiscard]] std::size_t flipped(std::size_t y) const { return top_down_ ? y : size_.height - 1 - y; }

  [[nodiscard]] ConstView<std::uint8_t> stored_rows() const {
    const std::size_t used = (size_.width * bits_ + 7) / 8, stride = bmp_row_bytes(size_.width, bits_);
    if (data_.size() < (size_.height - 1) * stride + used) refuse("its pixels end early");
    return {reinterpret_cast<const std::uint8_t*>(data_.data()), size_.height, used, stride};
  }

  [[nodiscard]] std::uint8_t index_in(std::uint8_t byte, std::size_t x) const {
    return byte >> (8 - bits_ - x * bits_ % 8) & ((1U << bits_) - 1);
  }

  [[nodiscard]] Matrix<std::uint8_t> indices() const {
    const ConstView<std::uint8_t> rows = stored_rows();
    auto result = Matrix<std::uint8_t>::uninitialized(size_.height, size_.width);
    for (std::size_t y = 0; y < size_.height; ++y) {
      for (std::size_t x = 0; x < size_.width; ++x) result(flipped(y), x) = index_in(rows(y, x * bits_ / 8), x);
    }
    return result;
  }

  /// Pixels that the runs pass over get the first colour.
  [[nodiscard]] Matrix<std::uint8_t> unpacked_runs() const {
    enum Escape : std::uint8_t { kEndOfRow, kEndOfPicture, kJump };
    Matrix<std::uint8_t> result(size_.height, size_.width);
    std::size_t x = 0, y = 0, position = 0;
    const auto take = [&]() -> std::uint8_t {
      if (position == data_.size()) refuse("its pixels end early");
      return data_[position++];
    };
    const auto put = [&](std::uint8_t index) {
      if (x < size_.width) result(flipped(y), x++) = index;
    };
    while (y < size_.height && (y + 1 < size_.height || x < size_.width)) {
      const std::uint8_t count = take(), value = take();
      for (std::size_t i = 0; i < count; ++i) put(index_in(value, i));
      if (count != 0) continue;
      if (value == kEndOfPicture) break;
      if (value == kEndOfRow) {
        x = 0;
        ++y;
      } else if (value == kJump) {
        x += take();
        y += take();
      } else {
        std::uint8_t byte = 0;
        for (std::size_t i = 0; i < value; ++i) {
          if (i * bits_ % 8 == 0) byte = take();
          put(index_in(byte, i));
        }
        if (position % 2 == 1 && position < data_.size()) ++position;
      }
    }
    return result;
  }

  [[nodiscard]] Image coloured(const Matrix<std::uint8_t>& indices) const {
    Palette palette{};
    for (std::size_t i = 0; i < std::min(palette.size(), (start_ - palette_) / colour_bytes_); ++i) {
      for (std::size_t c = 0; c < 3; ++c) palette[i][c] = at(palette_ + i * colour_bytes_ + 2 - c, 1);
    }
    return from_palette(indices, palette);
  }

  [[nodiscard]] Image plain_colours() const {
    const ConstView<std::uint8_t> rows = stored_rows();
    auto pixels = Matrix<std::uint8_t>::uninitialized(rows.rows(), rows.cols());
    for (std::size_t y = 0; y < size_.height; ++y) {
      std::uint8_t* row = &pixels(flipped(y), 0);
      for (std::size_t i = 0; i < rows.cols(); i += 3) std::reverse_copy(&rows(y, i), &rows(y, i) + 3, row + i);
    }
    return {{size_, 3}, std::move(pixels)};
  }

  /// The bits of red, green, blue and the alpha that the header names.
  [[nodiscard]] std::array<std::uint32_t, 4> masks() const {
    std::array<std::uint32_t, 4> result{0xff0000, 0xff00, 0xff};
    if (bits_ == 16) result = {0x7c00, 0x3e0, 0x1f};
    const auto given = [&](std::size_t c) { return at(kBmpFileHeader + kBmpUsualHeader + 4 * c, 4); };
    for (std::size_t c = 0; c < 3 && has_masks(); ++c) result[c] = given(c);
    if ((result[0] | result[1] | result[2]) == 0) refuse("it has no bits for colours");
    if (header_ >= kHeaderWithAlpha || packing_ == kMasksWithAlpha) result[3] = given(3);
    return result;
  }

  [[nodiscard]] Image masked_colours() const {
    const ConstView<std::uint8_t> rows = stored_rows();
    std::array<std::uint32_t, 4> bits = masks();
    const bool names_alpha = bits[3] != 0;
    if (!names_alpha && bits_ == 32 && packing_ == kPlain) bits[3] = 0xff000000;
    const std::size_t step = bits_ / 8;
    auto pixels = Matrix<std::uint8_t>::uninitialized(size_.height, 4 * size_.width);
    std::uint32_t used = 0;
    for (std::size_t y = 0; y < size_.height; ++y) {
      for (std::size_t x = 0; x < size_.width; ++x) {
        std::uint32_t word = 0;
        for (std::size_t i = 0; i < step; ++i) word |= std::uint32_t{rows(y, x * step + i)} << 8 * i;
        used |= word;
        for (std::size_t c = 0; c < 4; ++c) {
          const std::uint64_t mask = bits[c];
          pixels(flipped(y), 4 * x + c) = mask == 0 ? 0 : (255 * (word & mask) + mask / 2) / mask;
        }
      }
    }
    if (names_alpha ? (used & bits[3]) == 0 : !ends_in_alpha(pixels, 4, 255)) {
      for (std::size_t i = 3; i < pixels.size(); i += 4) pixels.data()[i] = 255;
    }
    return to_image(std::move(pixels), {.channels = 4});
  }

  const Input& file_;
  std::size_t header_;
  Size size_;
  bool top_down_ = false;
  std::size_t bits_ = 0, packing_ = 0, colour_bytes_ = 0;
  std::size_t palette_ = 0, start_ = 0;  ///< Where the colours and the pixels begin.
  std::string_view data_;
};

std::string write_bmp(Shape shape, ConstView<std::uint8_t> pixels) {
  const auto [width, height] = shape.size;
  const std::size_t stride = bmp_row_bytes(width, 8 * shape.channels), greys = shape.channels == 1 ? 256 : 0;
  const std::size_t start = kBmpFileHeader + kBmpUsualHeader + 4 * greys;
  constexpr std::size_t kPixelsAMetre = 2835;
  std::string bytes = "BM";
  bytes.reserve(start + height * stride);
  const std::size_t planes_and_bits = 1 | 8 * shape.channels << 16;
  for (const std::size_t word : {start + height * stride, 0UZ, start, kBmpUsualHeader, width, height, planes_and_bits,
                                 0UZ, height * stride, kPixelsAMetre, kPixelsAMetre, greys, 0UZ}) {
    append_unsigned(bytes, word, 4, std::endian::little);
  }
  for (std::size_t grey = 0; grey < greys; ++grey) append_unsigned(bytes, 0x010101 * grey, 4, std::endian::little);
  for (std::size_t y = height; y-- > 0;) {
    for (std::size_t x = 1; x <= width; ++x) {
      for (std::size_t c = 1; c <= shape.channels; ++c) bytes += static_cast<char>(pixels(y, x * shape.channels - c));
    }
    bytes.append(stride - pixels.cols(), '\0');
  }
  return bytes;
}

}  // namespace

constexpr Codec kBmpCodec{[](const Input& file) { return BmpReader(file).header(); },
                          [](const Input& file) { return BmpReader(file).decode(); }, write_bmp};

}  // namespace facespace::codecs
