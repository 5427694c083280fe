#include <png.h>

#include <array>
#include <cstdio>
#include <new>
#include <vector>

#include "facespace/image/arrays.hpp"
#include "facespace/image/codecs.hpp"

// Any PNG file, through libpng.
namespace facespace::codecs {
namespace {

class PngReader {
 public:
  explicit PngReader(const Input& file)
      : source_(file.source),
        rest_(file.bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, stop, [](png_structp, const char*) {})),
        info_(png_create_info_struct(png_)) {}
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  [[nodiscard]] Image decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(png_, this, read);
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // All but pixels and their colours.
      png_read_info(png_, info_);
      png_set_expand(png_);
      png_set_swap(png_);
      png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    const std::size_t channels = png_get_channels(png_, info_);
    if (png_get_bit_depth(png_, info_) == 8) return to_image(values<std::uint8_t>(), {.channels = channels});
    return scaled_image(Matrix<float>::copy_of(values<std::uint16_t>().view()), channels, UINT16_MAX);
  }

 private:
  template <class T>
  Matrix<T> values() {
    auto result =
        Matrix<T>::uninitialized(png_get_image_height(png_, info_), png_get_rowbytes(png_, info_) / sizeof(T));
    std::vector<png_bytep> rows(result.rows());
    for (std::size_t y = 0; y < rows.size(); ++y) rows[y] = reinterpret_cast<png_bytep>(result.row(y).data());
    guarded([&] { png_read_image(png_, rows.data()); });
    return result;
  }

  /// A failure jumps out of `calls`, which must therefore own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) == 0) return calls();
    refuse_damage(source_, "PNG", reason_.data());
  }

  [[noreturn]] static void stop(png_structp png, const char* reason) {
    auto& kept = static_cast<PngReader*>(png_get_error_ptr(png))->reason_;
    std::snprintf(kept.data(), kept.size(), "%s", reason);
    png_longjmp(png, 1);
  }

  static void read(png_structp png, png_bytep target, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < count) png_error(png, "it ends early");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(target), count));
  }

  const std::string& source_;
  std::string_view rest_;
  std::array<char, 200> reason_{};
  png_structp png_;
  png_infop info_;
};

}  // namespace

extern "C" constexpr Codec kFacespacePlugin{.decode = [](const Input& file) { return PngReader(file).decode(); }};

}  // namespace facespace::codecs
