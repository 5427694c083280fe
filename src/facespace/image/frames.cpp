#include "facespace/image/frames.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/image/byte_stream.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/tags.hpp"
#include "facespace/image/y4m.hpp"

namespace facespace {
namespace {

using codecs::ByteStream;

std::size_t big_endian_at(ByteStream& bytes, std::size_t position, std::size_t length) {
  return codecs::unsigned_at(bytes.first(position + length), position, length, std::endian::big);
}

std::size_t png_frame_length(ByteStream& bytes) {
  constexpr std::size_t kSignature = 8, kChunkFrame = 12;
  for (std::size_t position = kSignature;;) {
    const bool last = bytes.first(position + 8).ends_with("IEND");
    position += big_endian_at(bytes, position, 4) + kChunkFrame;
    if (last) return position;
  }
}

/// Segments are stepped over whole, since one may hold a thumbnail with an end marker of its own.
std::size_t jpeg_frame_length(ByteStream& bytes) {
  constexpr unsigned char kStart = 0xd8, kEnd = 0xd9;
  for (std::size_t position = 2;;) {
    position = bytes.find('\xff', position) + 1;
    const unsigned char marker = bytes.at(position);
    if (marker == kEnd) return position + 1;
    if (marker == kStart) return position - 1;  // This frame was broken off.
    const bool has_length = marker >= 0xc0 && marker != 0xff && (marker < 0xd0 || marker > kEnd);
    if (has_length) position += 1 + big_endian_at(bytes, position + 1, 2);
  }
}

std::size_t pnm_frame_length(ByteStream& bytes) {
  std::size_t position = 2;
  const auto number = [&] {
    for (; std::isspace(bytes.at(position)) != 0 || bytes.at(position) == '#'; ++position) {
      if (bytes.at(position) != '#') continue;
      while (bytes.at(position) != '\n' && bytes.at(position) != '\r') ++position;
    }
    std::size_t value = 0;
    for (; std::isdigit(bytes.at(position)) != 0; ++position) {
      value = std::min(10 * value + (bytes.at(position) - '0'), limits::kFrameBytes);
    }
    return value;
  };
  const std::size_t width = number(), height = number(), white = number();
  return position + 1 + width * height * (bytes.at(1) == '6' ? 3 : 1) * (white > 255 ? 2 : 1);
}

std::size_t picture_frame_length(ByteStream& bytes) {
  const std::string_view start = bytes.first(2);
  if (start == "\x89P") return png_frame_length(bytes);
  if (start == "\xff\xd8") return jpeg_frame_length(bytes);
  if (start == "P5" || start == "P6") return pnm_frame_length(bytes);
  throw DataError("is not a YUV4MPEG2, PGM, PPM, JPEG or PNG frame; give ffmpeg -f yuv4mpegpipe");
}

}  // namespace

struct FrameReader::State {
  ByteStream bytes;
  std::string name;
  bool colour = false;
  std::optional<codecs::Y4mFormat> y4m;
  std::size_t frames = 0;
  std::size_t used = 0;  ///< The bytes of the frame before.
  bool lost = false;

  /// The next frame's bytes; none at the end.
  std::string_view take_frame() {
    bytes.drop(std::exchange(used, 0));
    // Cameras pad their JPEG frames.
    while (bytes.has(1) && (bytes.at(0) == 0 || std::isspace(bytes.at(0)) != 0)) bytes.drop(1);
    if (bytes.has(1) && bytes.at(0) == 'Y' && bytes.first(9) == "YUV4MPEG2") {
      const std::size_t end = bytes.find('\n', 0);
      y4m.emplace(bytes.first(end));
      bytes.drop(end + 1);
    }
    if (!bytes.has(1)) return {};
    if (y4m && bytes.first(5) != "FRAME") throw DataError("does not start with FRAME; the stream is damaged");
    const std::size_t start = y4m ? bytes.find('\n', 0) + 1 : 0;
    used = y4m ? start + y4m->frame_bytes() : picture_frame_length(bytes);
    return bytes.first(used).substr(start);
  }
};

FrameReader::FrameReader(int descriptor, std::string name, bool colour)
    : state_(new State{ByteStream(descriptor), std::move(name), colour}) {}

FrameReader::~FrameReader() = default;

std::optional<VideoFrame> FrameReader::next() {
  State& state = *state_;
  if (state.lost) return std::nullopt;
  VideoFrame frame{state.frames, std::format("{}[{}]", state.name, state.frames)};
  std::string_view bytes;
  state.lost = true;
  try {
    bytes = state.take_frame();
  } catch (const DataError& error) {
    throw DataError(frame.source, error.what());
  }
  if (bytes.empty() && state.frames == 0) {
    throw DataError(state.name, "has no frames; pipe in the output of `ffmpeg -i VIDEO -f yuv4mpegpipe -`");
  }
  if (bytes.empty()) return std::nullopt;
  state.lost = false;
  ++state.frames;
  frame.image = state.y4m ? state.y4m->decode(bytes, state.colour) : decode_image(bytes, frame.source, state.colour);
  return frame;
}

}  // namespace facespace
