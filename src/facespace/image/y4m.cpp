#include "facespace/image/y4m.hpp"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/options.hpp"
#include "facespace/image/codecs.hpp"
#include "facespace/image/mat.hpp"

namespace facespace::codecs {
namespace {

Size chroma_size(Size size, std::string_view kind) {
  const auto divided = [&](std::size_t x, std::size_t y) {
    return Size{(size.width + x - 1) / x, (size.height + y - 1) / y};
  };
  if (kind == "420" || kind == "420jpeg" || kind == "420mpeg2" || kind == "420paldv") return divided(2, 2);
  if (kind == "422") return divided(2, 1);
  if (kind == "411") return divided(4, 1);
  if (kind == "444") return size;
  if (kind == "mono") return {};
  throw DataError(std::format("has the pixel format '{:.20}'; give ffmpeg -pix_fmt yuv420p", kind));
}

}  // namespace

Y4mFormat::Y4mFormat(std::string_view line) {
  constexpr std::size_t kLongestHeader = 4096;
  if (line.size() > kLongestHeader) {
    throw DataError(std::format("has a header past the limit of {} bytes; the stream is damaged", kLongestHeader));
  }
  std::string width, height, kind = "420", range;
  for (const std::string& field : split(line, ' ')) {
    if (field.starts_with('W')) width = field.substr(1);
    if (field.starts_with('H')) height = field.substr(1);
    if (field.starts_with('C')) kind = field.substr(1);
    if (field.starts_with("XCOLORRANGE=")) range = field;
  }
  try {
    parse_text(width, size_.width);
    parse_text(height, size_.height);
  } catch (const OptionError& error) {
    throw DataError("has no usable size", error.what());
  }
  check_size(size_, "its header");
  chroma_ = chroma_size(size_, kind);
  full_range_ = range.empty() ? kind == "mono" : range.ends_with("FULL");
}

std::size_t Y4mFormat::frame_bytes() const { return size_.area() + 2 * chroma_.area(); }

Image Y4mFormat::decode(std::string_view planes, bool colour) const {
  // Limited range has brightness from 16 to 235, and colour differences from 16 to 240.
  const auto plane = [&](std::size_t offset, Size size, double gain, double zero, double new_zero) {
    const MatrixView bytes(reinterpret_cast<const std::uint8_t*>(planes.data()) + offset, size.height, size.width);
    cv::Mat levels;
    as_mat(bytes, 1).convertTo(levels, CV_8U, full_range_ ? 1 : gain, full_range_ ? 0 : new_zero - zero * gain);
    return levels;
  };
  const cv::Mat luma = plane(0, size_, 255.0 / 219, 16, 0);
  const Shape shape{size_, colour && chroma_.area() != 0 ? 3U : 1U};
  auto pixels = Matrix<std::uint8_t>::uninitialized(size_.height, size_.width * shape.channels);
  const cv::Mat target = as_mat(pixels.view(), shape.channels);
  if (shape.channels == 1) {
    luma.copyTo(target);
    return {shape, std::move(pixels)};
  }
  const auto difference = [&](std::size_t index) {
    cv::Mat whole;
    cv::resize(plane(size_.area() + index * chroma_.area(), chroma_, 255.0 / 224, 128, 128), whole, luma.size());
    return whole;
  };
  cv::Mat merged;
  cv::merge(std::vector{luma, difference(1), difference(0)}, merged);
  cv::cvtColor(merged, target, cv::COLOR_YCrCb2RGB);
  return {shape, std::move(pixels)};
}

}  // namespace facespace::codecs
