#include "facespace/image/byte_stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <format>
#include <system_error>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/progress.hpp"

namespace facespace::codecs {

bool ByteStream::read_more() {
  constexpr int kWaitMilliseconds = 50;
  std::array<char, 1 << 16> piece;
  buffer_.erase(0, std::exchange(start_, 0));
  while (true) {
    check_cancelled();
    pollfd waiting{.fd = descriptor_, .events = POLLIN};
    if (poll(&waiting, 1, kWaitMilliseconds) <= 0) continue;
    const ssize_t count = read(descriptor_, piece.data(), piece.size());
    if (count >= 0) {
      buffer_.append(piece.data(), count);
      return count != 0;
    }
    if (errno != EINTR && errno != EAGAIN) {
      throw FileError("the stream cannot be read", std::generic_category().message(errno));
    }
  }
}

bool ByteStream::has(std::size_t count) {
  if (count > limits::kFrameBytes) {
    throw DataError(std::format("is longer than the limit of {} bytes; send smaller frames", limits::kFrameBytes));
  }
  while (buffer_.size() - start_ < count) {
    if (!read_more()) return false;
  }
  return true;
}

std::string_view ByteStream::first(std::size_t count) {
  if (!has(count)) throw DataError("is cut off: the stream ended in the middle of it");
  return std::string_view(buffer_).substr(start_, count);
}

std::size_t ByteStream::find(char byte, std::size_t from) {
  while (at(from) != static_cast<unsigned char>(byte)) {
    from = std::min(buffer_.find(byte, start_ + from), buffer_.size()) - start_;
  }
  return from;
}

}  // namespace facespace::codecs
