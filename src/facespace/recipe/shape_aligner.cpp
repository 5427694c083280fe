#include "facespace/recipe/shape_aligner.hpp"

#include <algorithm>
#include <format>
#include <opencv2/core.hpp>

#include "facespace/appearance/parts.hpp"
#include "facespace/base/error.hpp"

namespace facespace {
namespace {

constexpr std::string_view kStoredAppearance = "stored:";
constexpr double kFaceBrightness = 112;  // It leaves room for highlights.

}  // namespace

Image ShapeAligner::crop(const Image& photo, const Face& face, Size size) const {
  using namespace appearance;
  if (std::min(size.width, size.height) < 2 * kShapeMeasurements) {
    throw DataError(std::format("{} is too small for a shape-free face; use 12x12 or more", to_text(size)));
  }
  const ShapeModel& shape = model_.parts().shape;
  const Bounds mean = bounds_of(shape.mean());
  const Bounds room = bounds_of(Size{size.width, size.height - 1});
  const double scale = std::min(room.high.x / (mean.high - mean.low).x, room.high.y / (mean.high - mean.low).y);
  const Frame frame(Affine::similarity(scale, 0, room.centre() - scale * mean.centre())(shape.mean()),
                    {shape.triangles().begin(), shape.triangles().end()}, size);
  const Fit fit = model_.fit(photo, face);
  cv::Mat pixels = frame.pull(photo, fit.landmarks, photo.shape.channels);
  pixels *= kFaceBrightness / std::max(1.0, cv::mean(with_channels(pixels, 1), frame.covered())[0]);
  for (std::size_t k = 0; k < std::min(kShapeMeasurements, fit.shape.size()); ++k) {
    pixels.row(pixels.rows - 1).col(static_cast<int>(k)) = cv::Scalar::all(128 + 32 * fit.shape[k]);
  }
  return image_of(pixels);
}

Image without_measurements(const Image& crop) {
  return crop.pixels.visit([&]<class T>(MatrixView<const T> pixels) -> Image {
    auto copy = Matrix<T>::copy_of(pixels);
    const std::span<T> row = copy.row(copy.rows() - 1);
    std::ranges::fill(row.first(std::min(row.size(), kShapeMeasurements * crop.shape.channels)), T{row.back()});
    return {crop.shape, std::move(copy)};
  });
}

AppearanceChoice choose_appearance(AppearanceModel model) {
  const std::uint64_t print = fingerprints(model.parts().cascade.back().joint.basis()).front();
  return {std::move(model), std::format("{}{:016x}", kStoredAppearance, print)};
}

void parse_text(std::string_view text, AppearanceChoice& choice) {
  choice = text.starts_with(kStoredAppearance) ? AppearanceChoice{.name = std::string(text)}
                                               : choose_appearance(AppearanceModel::load(text));
}

}  // namespace facespace
