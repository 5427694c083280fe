#include "facespace/recipe/steps.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/features/light.hpp"
#include "facespace/features/masks.hpp"
#include "facespace/features/wavelet.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

template <class T>
cv::Mat grey_as(const cv::Mat& rgb) {
  const Size size{static_cast<std::size_t>(rgb.cols), static_cast<std::size_t>(rgb.rows)};
  const ConstView<T> pixels(rgb.ptr<T>(), size.height, 3 * size.width, rgb.step1());
  cv::Mat_<T> grey(rgb.size());
  conform_into({{size, 3}, {pixels, nullptr}}, {size}, std::span(grey[0], size.area()));
  return grey;
}

cv::Mat to_grey(const cv::Mat& picture, StepArguments) {
  if (picture.channels() == 1) return picture;
  if (picture.depth() == CV_8U) return grey_as<std::uint8_t>(picture);
  return picture.depth() == CV_32F ? grey_as<float>(picture) : grey_as<double>(picture);
}

void check_sigmas(StepArguments sigmas) {
  if (sigmas[0] >= sigmas[1]) {
    throw OptionError(
        std::format("the inner sigma is {} and the outer {}; make the inner one the smaller", sigmas[0], sigmas[1]));
  }
}

Shape wavelet_shape(Shape shape, StepArguments arguments) {
  const std::size_t block = std::size_t{1} << static_cast<int>(arguments[1]);
  if (std::min(shape.size.width, shape.size.height) < block) {
    throw OptionError(
        std::format("needs {} pixels a side but the pictures are {}; use fewer levels", block, to_text(shape.size)));
  }
  return {{(shape.size.width + block - 1) / block, (shape.size.height + block - 1) / block}, shape.channels};
}

}  // namespace

std::span<const StepKind> step_kinds() {
  using enum StepKind::Input;
  static const StepParameter inner{"inner", 1, 0, 50};
  static const StepParameter outer{"outer", 2, 0.1, 50};
  static const StepParameter power{"power", 0.2, 0.01, 5};
  static const std::vector<StepKind> kinds{
      {.name = "gamma",
       .help = "raise the levels to a power; below 1 it lifts shadows",
       .parameters = {power},
       .run = [](const cv::Mat& in, StepArguments a) { return gamma_curve(in, a[0]); }},
      {.name = "log",
       .help = "take the logarithm of the levels",
       .run = [](const cv::Mat& in, StepArguments) { return log_curve(in); }},
      {.name = "equalize",
       .help = "equalise the histogram",
       .run = [](const cv::Mat& in, StepArguments) { return equalize_histogram(in); }},
      {.name = "normalize",
       .help = "zero mean and unit length",
       .run = [](const cv::Mat& in, StepArguments) { return normalize_contrast(in); }},
      {.name = "oval",
       .help = "blank all but a centred ellipse",
       .parameters = {{"scale", 1, 0.1, 1.4}},
       .input = picture,
       .run = [](const cv::Mat& in, StepArguments a) { return keep_oval(in, a[0]); }},
      {.name = "background",
       .help = "blank a plain backdrop, such as a green screen",
       .parameters = {{"tolerance", 20, 0, 255}},
       .input = colour_picture,
       .run = [](const cv::Mat& in, StepArguments a) { return remove_background(in, a[0]); }},
      {.name = "grey",
       .help = "drop the colour",
       .input = picture,
       .run = to_grey,
       .reshape = [](Shape shape, StepArguments) { return Shape{shape.size}; }},
      {.name = "wavelet",
       .help = "keep one Haar sub-band: ll, lh, hl or hh",
       .parameters = {{.name = "band", .choices = {"ll", "lh", "hl", "hh"}}, {"levels", 1, 1, 8, true}},
       .input = picture,
       .run = [](const cv::Mat& in,
                 StepArguments a) { return haar_band(in, static_cast<WaveletBand>(a[0]), static_cast<int>(a[1])); },
       .reshape = wavelet_shape},
      {.name = "dog",
       .help = "Difference of Gaussians, with sigmas in pixels",
       .parameters = {inner, outer},
       .input = picture,
       .run = [](const cv::Mat& in, StepArguments a) { return difference_of_gaussians(in, a[0], a[1]); },
       .check = check_sigmas},
      {.name = "tan-triggs",
       .help = "gamma, Difference of Gaussians, then contrast equalisation",
       .parameters = {inner, outer, power, {"alpha", 0.1, 0.05, 2}, {"tau", 10, 1, 100}},
       .input = picture,
       .run =
           [](const cv::Mat& in, StepArguments a) {
             return equalize_contrast(difference_of_gaussians(gamma_curve(in, a[2]), a[0], a[1]), a[3], a[4]);
           },
       .check = check_sigmas},
  };
  return kinds;
}

}  // namespace facespace
