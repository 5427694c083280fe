#include "facespace/image/frames.hpp"

#include <fcntl.h>
#include <libdeflate.h>

#include "facespace/image/decode.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/image/tags.hpp"
#include "facespace/testing/testing.hpp"
#include "targets.hpp"

// Video streams, and picture files.
namespace facespace::fuzz {
namespace {

using namespace std::string_literals;

constexpr std::size_t kPngSignature = 8, kMostFilePixels = 1U << 20;

/// Without this, hardly a changed PNG file would get past its checksums.
void mend_png_checksums(std::string& bytes) {
  for (std::size_t at = kPngSignature; at + 12 <= bytes.size();) {
    const std::size_t length = codecs::unsigned_at(bytes, at, 4, std::endian::big);
    if (length > bytes.size() - at - 12) return;
    const std::uint32_t sum = libdeflate_crc32(0, &bytes[at + 4], 4 + length);
    for (std::size_t i = 0; i < 4; ++i) bytes[at + 8 + length + i] = static_cast<char>(sum >> (24 - 8 * i));
    at += 12 + length;
  }
}

std::vector<std::string> frame_seeds() {
  const std::string exif = "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0\6\0\0\0\0\0\0"s;
  std::vector<std::string> seeds{"YUV4MPEG2 W2 H2 F25:1 Ip C420jpeg XCOLORRANGE=FULL\nFRAME\nabcdefFRAME Ix\nabcdef",
                                 "YUV4MPEG2 W5 H1 C411\nFRAME\nabcdefghi",
                                 "YUV4MPEG2 W1 H2 Cmono\nFRAME\nab",
                                 "P2 2 1 9\n3 9\n",
                                 "P5 # note\n2 1\n1023\n\1\2\3\4P6 1 1 255\nabc",
                                 "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 5\nMAXVAL 200\nTUPLTYPE CMYK_ALPHA\nENDHDR\nabcde",
                                 exif,
                                 "RIFF\0\0\0\0WEBPVP8X\1\0\0\0abEXIF\32\0\0\0"s + exif};
  for (const std::size_t channels : {1, 3}) {
    const Image image{{{9, 18}, channels}, testing::random_bytes(18, 9 * channels, 1)};
    for (const std::string name : {"frame.png", "frame.jpg", "frame.pnm", "frame.bmp", "frame.gif", "frame.tif"}) {
      write_image(scratch(name), image);
      std::string bytes = read_file(scratch(name));
      seeds.push_back(bytes + bytes);
      if (name == "frame.jpg") seeds.push_back(bytes.insert(2, "\xff\xe1\0\42Exif\0\0"s + exif));
      if (name == "frame.png") seeds.push_back(bytes.insert(kPngSignature + 25, "\0\0\0\32eXIf"s + exif + "sums"));
    }
  }
  return seeds;
}

void run_frames(std::string_view input) {
  (void)codecs::orientation_in(input, input);
  attempt([&] {
    // A few bytes of BMP or TIFF can hold a picture that takes seconds.
    if (peek_size(input, "file").area() <= kMostFilePixels) (void)decode_image(input, "file");
  });
  std::string bytes(input);
  if (format_by_content(input) == ImageFormat::png) mend_png_checksums(bytes);
  const Descriptor file(open(scratch("stream", bytes).c_str(), O_RDONLY | O_CLOEXEC));
  FrameReader reader(file.number(), "stream", input.size() % 2 == 0);
  for (std::size_t calls = 0, ended = 0; ended == 0; ++calls) {
    require(calls <= input.size() + 1, "a stream ends");
    attempt([&] {
      const std::optional<VideoFrame> frame = reader.next();
      ended = frame ? 0 : 1;
      require(!frame || frame->image.pixels.rows() * frame->image.pixels.cols() == frame->image.shape.values(),
              "a frame has its shape");
    });
  }
}

}  // namespace

const Target kFrames{frame_seeds, run_frames};

}  // namespace facespace::fuzz
