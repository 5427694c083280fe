#include <gif_lib.h>

#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "facespace/image/codecs.hpp"

// The first frame of a GIF file, through giflib.
namespace facespace::codecs {
namespace {

std::string_view gif_reason(int error) {
  const char* reason = GifErrorString(error);
  return reason != nullptr ? reason : "it has no picture";
}

/// Reads as far as the first frame's pixels.
class GifReader {
 public:
  explicit GifReader(const Input& file) : source_(file.source), rest_(file.bytes) {
    int error = 0;
    gif_.reset(DGifOpen(&rest_, read, &error));
    if (!gif_) refuse_damage(source_, "GIF", gif_reason(error));
    for (GifRecordType record = UNDEFINED_RECORD_TYPE; record != IMAGE_DESC_RECORD_TYPE;) {
      check(DGifGetRecordType(gif_.get(), &record) == GIF_OK && record != TERMINATE_RECORD_TYPE);
      if (record == EXTENSION_RECORD_TYPE) read_extension();
    }
    check(DGifGetImageDesc(gif_.get()) == GIF_OK);
  }

  [[nodiscard]] Header header() const {
    return {{static_cast<std::size_t>(gif_->Image.Width), static_cast<std::size_t>(gif_->Image.Height)}};
  }

  [[nodiscard]] Image decode() {
    const Size size = header().size;
    auto indices = Matrix<std::uint8_t>::uninitialized(size.height, size.width);
    const auto read_rows = [&](std::size_t first, std::size_t step) {
      for (std::size_t y = first; y < size.height; y += step) {
        check(DGifGetLine(gif_.get(), &indices(y, 0), gif_->Image.Width) == GIF_OK);
      }
    };
    read_rows(0, gif_->Image.Interlace ? 8 : 1);
    for (std::size_t step = 8; gif_->Image.Interlace && step > 1; step /= 2) read_rows(step / 2, step);
    return from_palette(indices, palette());
  }

 private:
  struct Close {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int read(GifFileType* gif, GifByteType* target, int count) {
    std::string_view& rest = *static_cast<std::string_view*>(gif->UserData);
    const std::size_t copied = rest.copy(reinterpret_cast<char*>(target), count);
    rest.remove_prefix(copied);
    return static_cast<int>(copied);
  }

  void check(bool fine) const {
    if (!fine) refuse_damage(source_, "GIF", gif_reason(gif_->Error));
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;
    check(DGifGetExtension(gif_.get(), &code, &block) == GIF_OK);
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) DGifExtensionToGCB(block[0], block + 1, &control_);
    while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block) == GIF_OK);
  }

  /// A file without colours holds grey levels.
  [[nodiscard]] Palette palette() const {
    const ColorMapObject* map = gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    Palette result{};
    for (int i = 0; std::cmp_less(i, result.size()); ++i) {
      if (map == nullptr) {
        result[i].fill(i);
      } else if (i < map->ColorCount) {
        result[i] = {map->Colors[i].Red, map->Colors[i].Green, map->Colors[i].Blue};
      }
      if (i == control_.TransparentColor) result[i].fill(255);
    }
    return result;
  }

  const std::string& source_;
  std::string_view rest_;
  std::unique_ptr<GifFileType, Close> gif_;
  GraphicsControlBlock control_{.TransparentColor = NO_TRANSPARENT_COLOR};
};

using GifColours = std::array<GifColorType, 256>;

/// giflib looks at five bits of each level. This makes each colour the mean of its pixels.
void refine(GifColours& colours, const Matrix<std::uint8_t>& planes, const Matrix<std::uint8_t>& indices) {
  Matrix<std::size_t> sums(colours.size(), 4);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    for (std::size_t c = 0; c < 4; ++c) sums(indices.data()[i], c) += c < 3 ? planes(c, i) : 1;
  }
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const auto mean = [&](std::size_t c) -> GifByteType { return (sums(i, c) + sums(i, 3) / 2) / sums(i, 3); };
    if (sums(i, 3) != 0) colours[i] = {mean(0), mean(1), mean(2)};
  }
}

/// Each pixel's index in the colours that this chooses.
Matrix<std::uint8_t> quantised(Shape shape, ConstView<std::uint8_t> pixels, GifColours& colours) {
  const auto [width, height] = shape.size;
  if (shape.channels == 1) {
    for (GifByteType grey = 0; GifColorType& colour : colours) {
      colour = {grey, grey, grey};
      ++grey;
    }
    return Matrix<std::uint8_t>::copy_of(pixels);
  }
  auto planes = Matrix<std::uint8_t>::uninitialized(3, shape.size.area());
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t i = 0; i < pixels.cols(); ++i) planes(i % 3, y * width + i / 3) = pixels(y, i);
  }
  auto indices = Matrix<std::uint8_t>::uninitialized(height, width);
  int count = static_cast<int>(colours.size());
  static std::mutex turns;  // giflib sorts colours by way of a global variable.
  const std::scoped_lock lock(turns);
  if (GifQuantizeBuffer(width, height, &count, &planes(0, 0), &planes(1, 0), &planes(2, 0), indices.data(),
                        colours.data()) != GIF_OK) {
    throw std::bad_alloc();
  }
  refine(colours, planes, indices);
  return indices;
}

std::string write_gif(Shape shape, ConstView<std::uint8_t> pixels) {
  if (std::max(shape.size.width, shape.size.height) > UINT16_MAX) refuse_writing(shape.size, "GIF", "it is too large");
  GifColours colours{};
  Matrix<std::uint8_t> indices = quantised(shape, pixels, colours);
  const ColorMapObject map{static_cast<int>(colours.size()), 8, false, colours.data()};
  const int width = static_cast<int>(shape.size.width), height = static_cast<int>(shape.size.height);
  const auto append = [](GifFileType* gif, const GifByteType* more, int count) {
    static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(more), count);
    return count;
  };
  std::string bytes;
  int error = 0;
  GifFileType* gif = EGifOpen(&bytes, append, &error);
  const bool written = gif != nullptr && EGifPutScreenDesc(gif, width, height, 8, 0, &map) == GIF_OK &&
                       EGifPutImageDesc(gif, 0, 0, width, height, false, nullptr) == GIF_OK &&
                       EGifPutLine(gif, indices.data(), width * height) == GIF_OK;
  if (EGifCloseFile(gif, &error) != GIF_OK || !written) throw std::bad_alloc();
  return bytes;
}

}  // namespace

extern "C" constexpr Codec kFacespacePlugin{[](const Input& file) { return GifReader(file).header(); },
                                            [](const Input& file) { return GifReader(file).decode(); }, write_gif};

}  // namespace facespace::codecs
