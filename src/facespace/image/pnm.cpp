#include <charconv>
#include <format>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/tags.hpp"

// PBM, PGM, PPM and PAM.
namespace facespace::codecs {
namespace {

class PnmReader {
 public:
  explicit PnmReader(const Input& file) : source_(file.source), kind_(file.bytes[1]), rest_(file.bytes.substr(2)) {
    if (kind_ == '7') {
      take_pam_header();
      return;
    }
    size_ = {take_number(), take_number()};
    channels_ = kind_ == '3' || kind_ == '6' ? 3 : 1;
    white_ = kind_ == '1' || kind_ == '4' ? 1 : take_number();
  }

  [[nodiscard]] Header header() const { return {size_}; }

  [[nodiscard]] Image decode() {
    if (white_ == 0 || white_ > 65535) refuse("its maximum is not from 1 to 65535");
    if (channels_ == 0 || channels_ > (inks_ ? 5 : 4) || (inks_ && channels_ < 4)) {
      refuse_kind(source_, std::format("a PAM file with {} channels", channels_));
    }
    const bool text = kind_ <= '3';
    if (!text) take_end_of_header();
    const std::size_t cols = size_.width * channels_, width = white_ > 255 && !text ? 2 : 1;
    if (rest_.size() < size_.height * (kind_ == '4' ? (cols + 7) / 8 : cols * width)) refuse("its pixels end early");
    if (kind_ == '1' || kind_ == '4') return bitmap();
    if (!text && white_ == 255 && !inks_) {
      const ConstView<std::uint8_t> pixels(reinterpret_cast<const std::uint8_t*>(rest_.data()), size_.height, cols);
      return to_image(Matrix<std::uint8_t>::copy_of(pixels), {.channels = channels_});
    }
    auto values = Matrix<float>::uninitialized(size_.height, cols);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values.data()[i] =
          static_cast<float>(text ? take_number() : unsigned_at(rest_, i * width, width, std::endian::big));
    }
    const auto white = static_cast<double>(white_);
    return inks_ ? scaled_image(without_inks(values), channels_ - 1, white)
                 : scaled_image(std::move(values), channels_, white);
  }

 private:
  static constexpr std::string_view kSpace = " \t\r\n\v\f";

  [[noreturn]] void refuse(std::string_view reason) const { refuse_damage(source_, "PNM", reason); }
  void skip_to(std::size_t position) { rest_.remove_prefix(std::min(position, rest_.size())); }

  void skip_space_and_comments() {
    for (skip_to(rest_.find_first_not_of(kSpace)); rest_.starts_with('#'); skip_to(rest_.find_first_not_of(kSpace))) {
      skip_to(rest_.find_first_of("\r\n"));
    }
  }

  std::size_t take_number() {
    skip_space_and_comments();
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) refuse("a number is missing");
    skip_to(end - rest_.data());
    return number;
  }

  std::string_view take_word() {
    skip_space_and_comments();
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kSpace));
    if (word.empty()) refuse("its header ends early");
    skip_to(word.size());
    return word;
  }

  void take_pam_header() {
    for (std::string_view word = take_word(); word != "ENDHDR"; word = take_word()) {
      if (word == "WIDTH") size_.width = take_number();
      if (word == "HEIGHT") size_.height = take_number();
      if (word == "DEPTH") channels_ = take_number();
      if (word == "MAXVAL") white_ = take_number();
      inks_ |= word.starts_with("CMYK");
    }
  }

  /// One character, unless the file's length shows that a Windows program wrote two.
  void take_end_of_header() {
    if (rest_.starts_with('#')) skip_to(rest_.find_first_of("\r\n"));
    const std::size_t pixel_bytes = size_.area() * channels_ * (white_ > 255 ? 2 : 1);
    skip_to(rest_.starts_with("\r\n") && rest_.size() == 2 + pixel_bytes ? 2 : 1);
  }

  /// A set bit is black.
  [[nodiscard]] Image bitmap() {
    auto pixels = Matrix<std::uint8_t>::uninitialized(size_.height, size_.width);
    for (std::size_t y = 0; y < size_.height; ++y) {
      for (std::size_t x = 0; x < size_.width; ++x) {
        const bool black =
            kind_ == '1' ? take_digit() : (rest_[y * ((size_.width + 7) / 8) + x / 8] & 0x80 >> x % 8) != 0;
        pixels(y, x) = black ? 0 : 255;
      }
    }
    return {{size_, 1}, std::move(pixels)};
  }

  bool take_digit() {
    skip_space_and_comments();
    const bool one = rest_.starts_with('1');
    if (!one && !rest_.starts_with('0')) refuse("a pixel is missing");
    skip_to(1);
    return one;
  }

  /// CMYK as RGB, with its alpha if it has one.
  [[nodiscard]] Matrix<float> without_inks(const Matrix<float>& inks) const {
    const auto full = static_cast<float>(white_);
    auto colours = Matrix<float>::uninitialized(size_.height, size_.width * (channels_ - 1));
    for (std::size_t i = 0; i < size_.area(); ++i) {
      const float* from = inks.data() + i * channels_;
      float* to = colours.data() + i * (channels_ - 1);
      for (std::size_t c = 0; c < 3; ++c) to[c] = std::max(0.0F, full - from[c]) * std::max(0.0F, 1 - from[3] / full);
      if (channels_ == 5) to[3] = from[4];
    }
    return colours;
  }

  const std::string& source_;
  char kind_;
  std::string_view rest_;
  Size size_;
  std::size_t channels_ = 0, white_ = 0;
  bool inks_ = false;
};

std::string write_pnm(Shape shape, ConstView<std::uint8_t> pixels) {
  std::string bytes =
      std::format("P{}\n{} {}\n255\n", shape.channels == 3 ? 6 : 5, shape.size.width, shape.size.height);
  bytes.reserve(bytes.size() + shape.values());
  for (std::size_t y = 0; y < pixels.rows(); ++y)
    bytes.append(reinterpret_cast<const char*>(&pixels(y, 0)), pixels.cols());
  return bytes;
}

}  // namespace

constexpr Codec kPnmCodec{[](const Input& file) { return PnmReader(file).header(); },
                          [](const Input& file) { return PnmReader(file).decode(); }, write_pnm};

}  // namespace facespace::codecs
