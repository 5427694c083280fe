#include "facespace/recognize/eigenfeatures/parts.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "facespace/image/convert.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/linalg/projector.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace::eigenfeature {
namespace {

constexpr std::size_t kSpan = 2 * kReach + 1;
constexpr Size kPixels{2 * kGrid.width, 2 * kGrid.height};

Box part_centred_on(Point centre, Size size) {
  const auto start = [](double middle, std::size_t length, std::size_t room) {
    const double first = std::round(middle - static_cast<double>(length - 1) / 2);
    return static_cast<std::size_t>(std::clamp(first, 0.0, static_cast<double>(room - length)));
  };
  return {start(centre.x, size.width, kGrid.width), start(centre.y, size.height, kGrid.height), size.width,
          size.height};
}

/// How strongly each pixel's logarithm rises toward each side, against the contrast around it.
cv::Mat edge_strengths(const Image& picture) {
  constexpr float kDark = 8, kFaint = 0.03F;
  Matrix<float> grey(kPixels.height, kPixels.width);
  conform_into(picture, {kPixels}, grey.values());
  cv::Mat levels, dx, dy, length, contrast, strengths;
  cv::log(cv::max(as_mat(grey.view(), 1), 0) + kDark, levels);
  cv::Sobel(levels, dx, CV_32F, 1, 0, 1);
  cv::Sobel(levels, dy, CV_32F, 0, 1, 1);
  cv::magnitude(dx, dy, length);
  cv::GaussianBlur(length, contrast, {}, 2);
  const cv::Mat scale = 1 / (length + 1e-6).mul(contrast + kFaint);
  std::vector<cv::Mat> sides{cv::max(dx, 0), cv::max(dy, 0), cv::min(dx, 0), cv::min(dy, 0)};
  for (cv::Mat& side : sides) side = side.mul(side).mul(scale);
  cv::merge(sides, strengths);
  return strengths;
}

}  // namespace

std::vector<Box> parts_around(const std::array<Point, 3>& marks, Size size) {
  const auto in_cells = [&](Point p) {
    return Point{(p.x + 0.5) * kGrid.width / static_cast<double>(size.width) - 0.5,
                 (p.y + 0.5) * kGrid.height / static_cast<double>(size.height) - 0.5};
  };
  const Point left = in_cells(marks[0]), right = in_cells(marks[1]), mouth = in_cells(marks[2]);
  const Point nose{(left.x + right.x + 2 * mouth.x) / 4, (left.y + right.y + 2 * mouth.y) / 4};
  std::vector<Box> parts{part_centred_on(left, {8, 6}), part_centred_on(right, {8, 6}), part_centred_on(nose, {8, 7}),
                         part_centred_on(mouth, {12, 6}), Box{0, 0, kGrid.width, kGrid.height}};
  for (const std::size_t y : {0, 6, 11, 17, 23}) {
    for (const std::size_t x : {0, 7, 14}) parts.push_back({x, y, 10, 7});
  }
  return parts;
}

Cells::Cells(const Image& picture) : cells_(kGrid.height + 2 * kReach, (kGrid.width + 2 * kReach) * kDirections) {
  cv::Mat smooth, grid;
  cv::GaussianBlur(edge_strengths(picture), smooth, {}, 0.8);
  cv::resize(smooth, grid, cv::Size(kGrid.width, kGrid.height), 0, 0, cv::INTER_AREA);
  cv::sqrt(grid, grid);
  cv::copyMakeBorder(grid, as_mat(cells_.view(), kDirections), kReach, kReach, kReach, kReach, cv::BORDER_REPLICATE);
}

void Cells::read(const Box& part, std::size_t place, std::span<float> values) const {
  const std::size_t length = part.width * kDirections;
  for (std::size_t row = 0; row < part.height; ++row) {
    std::copy_n(&cells_(part.y + place / kSpan + row, (part.x + place % kSpan) * kDirections), length,
                &values[row * length]);
  }
  standardize(values, 1e-3F);
}

Matrix<float> Cells::read_all(const Box& part) const {
  auto views = Matrix<float>::uninitialized(kPlaces, values_in(part));
  for (std::size_t place = 0; place < kPlaces; ++place) read(part, place, views.row(place));
  return views;
}

Point locate(const Box& part, ConstView<float> views, std::span<const double> usual) {
  constexpr double kSharpness = 20;  // A weighted mean of the best places is finer than the grid.
  const std::vector<float> axis(usual.begin(), usual.end());
  const std::vector<double> origin(usual.size());
  Matrix<float> likeness(kPlaces, 1);
  Projector(origin, as_row(axis), false).project(views, likeness);
  const double best = std::ranges::max(likeness.values());
  Point sum;
  double total = 0;
  for (std::size_t place = 0; place < kPlaces; ++place) {
    const double weight = std::exp(kSharpness * (likeness(place, 0) - best));
    const std::size_t x = part.x + place % kSpan + part.width / 2, y = part.y + place / kSpan + part.height / 2;
    sum = {sum.x + weight * static_cast<double>(x), sum.y + weight * static_cast<double>(y)};
    total += weight;
  }
  return {sum.x / total - kReach, sum.y / total - kReach};
}

}  // namespace facespace::eigenfeature
