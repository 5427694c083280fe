#pragma once

#include <libdeflate.h>

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>

/// Whole buffers through libdeflate.
namespace facespace::deflate {

/// No stream unpacks to more than this many times its size.
inline constexpr std::size_t kBestRatio = 1032;

/// A header and a checksum around the stream.
struct Wrapping {
  decltype(&libdeflate_zlib_compress_bound) bound;
  decltype(&libdeflate_zlib_compress) compress;
  decltype(&libdeflate_zlib_decompress) decompress;
};
inline constexpr Wrapping kZlib{libdeflate_zlib_compress_bound, libdeflate_zlib_compress, libdeflate_zlib_decompress};
inline constexpr Wrapping kGzip{libdeflate_gzip_compress_bound, libdeflate_gzip_compress, libdeflate_gzip_decompress};

template <class Coder>
std::unique_ptr<Coder, void (*)(Coder*)> owned(Coder* coder, void (*release)(Coder*)) {
  if (coder == nullptr) throw std::bad_alloc();
  return {coder, release};
}

/// `level` runs from 1, the fastest, to 12.
[[nodiscard]] inline std::string pack(const Wrapping& wrapping, int level, std::span<const std::byte> bytes) {
  const auto coder = owned(libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  std::string stream(wrapping.bound(coder.get(), bytes.size()), '\0');
  stream.resize(wrapping.compress(coder.get(), bytes.data(), bytes.size(), stream.data(), stream.size()));
  return stream;
}

/// False if the stream is damaged, or does not fill `target` exactly.
[[nodiscard]] inline bool unpack(const Wrapping& wrapping, std::string_view stream, std::span<std::byte> target) {
  const auto coder = owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return wrapping.decompress(coder.get(), stream.data(), stream.size(), target.data(), target.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

}  // namespace facespace::deflate
