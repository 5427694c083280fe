#pragma once

#include <string>
#include <string_view>

namespace facespace::codecs {

/// Internal: bytes from a pipe or file. It waits only for bytes that are asked for, and checks for
/// cancellation meanwhile. Positions count from the first byte that has not been dropped.
class ByteStream {
 public:
  explicit ByteStream(int descriptor) : descriptor_(descriptor) {}

  /// Whether `count` bytes come before the end. Throws FileError, and DataError past the limit for a frame.
  [[nodiscard]] bool has(std::size_t count);
  /// These throw DataError if the stream ends first. A view is valid until the next call.
  [[nodiscard]] std::string_view first(std::size_t count);
  [[nodiscard]] unsigned char at(std::size_t position) { return first(position + 1).back(); }
  [[nodiscard]] std::size_t find(char byte, std::size_t from);

  void drop(std::size_t count) { start_ += count; }

 private:
  bool read_more();

  int descriptor_;
  std::string buffer_;
  std::size_t start_ = 0;  ///< What lies before it has been dropped.
};

}  // namespace facespace::codecs
