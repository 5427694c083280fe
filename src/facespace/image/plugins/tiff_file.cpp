#include "facespace/image/plugins/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

namespace facespace::codecs {
namespace {

std::string printed(const char* format, va_list values) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  return text.data();
}

}  // namespace

TIFF* TiffFile::open(const char* mode) {
  static constexpr auto kFile = [](void* handle) -> TiffFile& { return *static_cast<TiffFile*>(handle); };
  const auto read = [](void* handle, void* target, tmsize_t count) -> tmsize_t {
    TiffFile& file = kFile(handle);
    const std::size_t copied =
        file.bytes_.copy(static_cast<char*>(target), count, std::min(file.position_, file.bytes_.size()));
    file.position_ += copied;
    return static_cast<tmsize_t>(copied);
  };
  const auto write = [](void* handle, void* more, tmsize_t count) {
    TiffFile& file = kFile(handle);
    file.written_.resize(std::max(file.written_.size(), file.position_));
    file.bytes_ = file.written_.replace(file.position_, count, static_cast<const char*>(more), count);
    file.position_ += count;
    return count;
  };
  const auto seek = [](void* handle, toff_t offset, int from) -> toff_t {
    TiffFile& file = kFile(handle);
    return file.position_ = offset + (from == SEEK_CUR ? file.position_ : from == SEEK_END ? file.bytes_.size() : 0);
  };
  const auto size = [](void* handle) -> toff_t { return kFile(handle).bytes_.size(); };
  const auto on_error = [](TIFF*, void* handle, const char*, const char* format, va_list values) {
    kFile(handle).reason_ = printed(format, values);
    return 1;
  };
  const auto on_warning = [](TIFF*, void* handle, const char*, const char* format, va_list values) {
    kFile(handle).lost_pixels_ |= printed(format, values).contains("premature end of data");
    return 1;
  };
  const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  return TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](void*) { return 0; }, size, nullptr, nullptr, options.get());
}

std::string TiffFile::finish() {
  tiff_.reset();
  return std::move(written_);
}

}  // namespace facespace::codecs
