#include "facespace/recognize/inspect.hpp"

#include <cmath>
#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/image/montage.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/eigenfilters/encoder.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

const Subspace<float>& axes_of(const Recognizer& model) {
  if (model.subspace() == nullptr) {
    throw ModelError(std::format("a model of {} has no whole-picture axes; train with --method eigenfaces",
                                 to_text(model.method())));
  }
  return *model.subspace();
}

const SubspaceEncoder::Parts* subspace_parts(const Recognizer& model) {
  const auto* encoder = dynamic_cast<const SubspaceEncoder*>(model.model().encoder.get());
  return encoder != nullptr ? &encoder->parts() : nullptr;
}

Shape picture_shape(const Layout& layout) {
  if (!layout.shape)
    throw ModelError(
        "the model was made from plain vectors, or imported without --size, so it has no pictures to show");
  return *layout.shape;
}

template <class Range>
Image shown_picture(const Recognizer& model, const Range& values, Shape shape) {
  return as_shown(
      {shape, Matrix<float>::copy_of(MatrixView(values.data(), shape.size.height, values.size() / shape.size.height))},
      model.options());
}

std::string input_text(const Recognizer& model) {
  const Layout& layout = model.gallery().layout();
  if (layout.shape) return to_text(layout.shape->size) + (layout.shape->channels == 1 ? " grey" : " colour");
  if (!model.model().lacks_size()) return "vectors of " + counted(layout.values, "value");
  return model.method() == Method::lbph ? "grey pictures of any size"
                                        : std::format("grey pictures of {} pixels", layout.values);
}

std::string threshold_text(const Recognizer& model) {
  if (model.options().closed_set) return "none: the nearest person is always named";
  if (const std::optional<double> distance = model.model().calibration.greatest_distance;
      distance && !model.gallery().has_crops()) {
    return std::format("distance below {:g}", *distance);
  }
  const ThresholdInfo threshold = model.threshold();
  std::string text = std::format("strangeness below {:.3f}, ", threshold.value);
  const Calibration& calibration = model.learned().calibration;
  text += model.options().threshold ? "set outright"
          : threshold.calibrated
              ? std::format("calibrated to pass {:g}% of strangers", 100 * model.options().false_accept)
              : "not calibrated";
  if (calibration.by_user && !model.options().threshold) {
    text += std::format(" (tried on {} of your own)", calibration.strangers.standouts.size());
  }
  if (threshold.false_reject) {
    text += std::format("; it turned away {:.0f}% of held-out images", 100 * *threshold.false_reject);
  }
  return text;
}

/// Each tap is a square of pixels, so that a filter can be seen beside a face.
std::vector<Image> filter_pictures(ConstView<float> filters, std::size_t count) {
  constexpr std::size_t kTapSide = 12, kSide = kTapSide * eigenfilter::kFilterSide;
  Matrix<float> pixels(kSide, kSide);
  std::vector<Image> pictures;
  for (std::size_t f = 0; f < std::min(count, filters.rows()); ++f) {
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      pixels.data()[i] = filters(f, i / kSide / kTapSide * eigenfilter::kFilterSide + i % kSide / kTapSide);
    }
    pictures.push_back(stretch_contrast(as_image(as_row(pixels.values()), {{kSide, kSide}})));
  }
  return pictures;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe(const Recognizer& model) {
  const Gallery& gallery = model.gallery();
  std::vector<std::pair<std::string, std::string>> facts{
      {"Method", to_text(model.method())},
      {"Gallery", std::format("{} of {}", counted(gallery.size(), "image"), counted_people(gallery.people().size()))},
      {"Input", input_text(model)}};
  if (gallery.layout().shape) {
    facts.emplace_back("Treated as", model.options().treat_as == TreatAs::photos
                                         ? "photos, whose faces are found and aligned"
                                         : "crops, used as they are");
  }
  if (model.options().preprocess != Recipe()) facts.emplace_back("Recipe", to_text(model.options().preprocess));
  if (model.subspace() != nullptr) facts.emplace_back("Components", to_text(model.subspace()->components()));
  if (const auto* parts = subspace_parts(model)) {
    facts.emplace_back(
        "Distance",
        std::format("{}{}, to the {}", to_text(parts->metric), model.options().whiten ? " on whitened axes" : "",
                    parts->classifier == Classifier::class_mean ? "class mean" : "nearest image"));
  }
  facts.emplace_back("Threshold", threshold_text(model));
  return facts;
}

Image as_shown(const Image& crop, const TrainOptions& options) {
  return options.appearance ? without_measurements(crop) : crop;
}

Matrix<float> project(const Recognizer& model, SamplesView crops) {
  return axes_of(model).project(model.preprocess({crops, nullptr}));
}

Reconstruction reconstruct(const Recognizer& model, SamplesView crop, std::optional<std::size_t> components) {
  const Subspace<float>& all = axes_of(model);
  if (!subspace_parts(model)->orthonormal) {
    throw ModelError(
        model.method() == Method::eigenfaces
            ? "OpenCV's last axis is rounding noise and cannot rebuild a picture; train it with fewer "
              "components"
            : "Fisher's axes tell people apart but cannot rebuild a picture; train with --method eigenfaces");
  }
  if (crop.rows() != 1) throw DataError(std::format("give one picture to rebuild, not {}", crop.rows()));
  if (components == 0U) throw OptionError("components is 0; use 1 or more, or leave it unset");
  const Subspace<float> used = all.axes(0, std::min(components.value_or(all.components()), all.components()));
  const Samples sample = model.preprocess({crop, nullptr});
  const auto values = static_cast<double>(sample.cols());
  auto coefficients = Matrix<float>::uninitialized(1, used.components());
  Projector(used.mean(), used.basis(), false).project(sample, coefficients);
  const Matrix<float> rebuilt = used.reconstruct(coefficients);
  Matrix<double> residual = sample.to<double>();
  std::ranges::transform(residual.values(), rebuilt.values(), residual.data(), std::minus());
  return {.picture =
              shown_picture(model, rebuilt.values(), model.feature_layout().shape.value_or(Shape{{sample.cols(), 1}})),
          .components = used.components(),
          .error = std::sqrt(dot(residual.values(), residual.values()) / values),
          .compression = values / static_cast<double>(used.components())};
}

FaceSpaceSearch face_space_search(const Recognizer& model) {
  const std::string recipe = to_text(model.options().preprocess);
  const bool plain = model.options().preprocess == Recipe() || recipe == "normalize";
  if (model.method() != Method::eigenfaces || !subspace_parts(model)->orthonormal || !plain) {
    throw ModelError(
        "distance from face space needs eigenfaces of plain grey levels; train with --method eigenfaces and "
        "no --preprocess");
  }
  return {axes_of(model).basis(), picture_shape(model.feature_layout())};
}

Image mean_picture(const Recognizer& model) {
  const Gallery& gallery = model.gallery();
  const Shape shape = picture_shape(gallery.layout());
  if (!gallery.has_crops()) return shown_picture(model, axes_of(model).mean(), picture_shape(model.feature_layout()));
  std::vector<double> mean = column_sums(gallery.crops());
  scale(mean, 1 / static_cast<double>(gallery.size()));
  return shown_picture(model, mean, shape);
}

std::vector<Image> axis_pictures(const Recognizer& model, std::size_t count) {
  if (const auto* encoder = dynamic_cast<const EigenfilterEncoder*>(model.model().encoder.get())) {
    return filter_pictures(encoder->bank().filters, count);
  }
  const ConstView<float> basis = axes_of(model).basis();
  const Shape shape = picture_shape(model.feature_layout());
  std::vector<Image> pictures;
  for (std::size_t i = 0; i < std::min(count, basis.rows()); ++i) {
    pictures.push_back(stretch_contrast(shown_picture(model, basis.row(i), shape)));
  }
  return pictures;
}

Image basis_sheet(const Recognizer& model, std::size_t count) {
  std::vector<Image> pictures = axis_pictures(model, count);
  pictures.insert(pictures.begin(), mean_picture(model));
  return montage(pictures, std::min<std::size_t>(pictures.size(), 8));
}

}  // namespace facespace
