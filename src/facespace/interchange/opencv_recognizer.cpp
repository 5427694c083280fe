#include "facespace/interchange/opencv_recognizer.hpp"

#include <array>
#include <format>
#include <map>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/interchange/opencv_text.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/projector.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/lda.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace {
namespace {

Size size_of(SamplesView picture) { return {picture.cols(), picture.rows()}; }

void check_values(std::span<const SamplesView> pictures) {
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if (size_of(pictures[i]).area() == 0 || first_unusable_row(pictures[i]) != pictures[i].rows()) {
      throw DataError(std::format("picture {} is empty, or holds a NaN, an infinity or a huge value; leave it out", i));
    }
  }
}

/// A single row or column is a flattened picture, of which only the number of pixels counts.
bool are_alike(Size a, Size b) {
  return a == b || (a.area() == b.area() && std::min({a.width, a.height, b.width, b.height}) == 1);
}

std::vector<std::uint32_t> classes_of(std::span<const std::int32_t> labels) {
  std::map<std::int32_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> classes;
  for (const std::int32_t label : labels) classes.push_back(numbers.emplace(label, numbers.size()).first->second);
  return classes;
}

}  // namespace

struct OpenCvRecognizer::Axes {
  /// Axes may be rounded to 16 bits only if the gallery is projected on them too, so that the errors cancel.
  Axes(Subspace<float> found, bool rounded)
      : subspace(std::move(found)), projector(subspace.mean(), subspace.basis(), rounded) {}

  Subspace<float> subspace;
  Projector projector;
};

OpenCvRecognizer::OpenCvRecognizer(OpenCvKind kind, std::optional<std::size_t> components, const LbpOptions& lbp)
    : kind_(kind), components_(components), histograms_(lbp) {}

OpenCvRecognizer::OpenCvRecognizer(OpenCvKind kind, const OpenCvModel& file)
    : kind_(kind), labels_(file.labels), histograms_(file.lbp), size_{file.mean.size(), 1} {
  if (file.kind != kind) {
    throw ModelError(std::format("the file holds {}, not {}; read it with a recogniser of its own kind",
                                 kOpenCvWrappers.at(static_cast<std::size_t>(file.kind)),
                                 kOpenCvWrappers.at(std::to_underlying(kind))));
  }
  if (kind == OpenCvKind::lbph) {
    histograms_.add_histograms(file.histograms);
  } else {
    axes_ =
        std::make_shared<Axes>(Subspace<float>(file.mean, SamplesView(file.axes).to<float>(), file.eigenvalues), false);
    projections_ = std::make_shared<PointSet>(SamplesView(file.projections).to<float>());
  }
}

OpenCvRecognizer OpenCvRecognizer::with(std::span<const SamplesView> pictures,
                                        std::span<const std::int32_t> labels) const {
  if (pictures.empty() || pictures.size() != labels.size()) {
    throw DataError(std::format("got {} and {}; give some pictures, and a label for each",
                                counted(pictures.size(), "picture"), counted(labels.size(), "label")));
  }
  check_values(pictures);
  OpenCvRecognizer next = *this;
  next.labels_.append_range(labels);
  if (kind_ == OpenCvKind::lbph) {
    next.histograms_.add_pictures(pictures);
  } else if (axes_ && pixels_.rows() == 0) {
    const Samples all = stack_rows(std::array<SamplesView, 2>{projections_->points(), project(flattened(pictures))});
    next.projections_ = std::make_shared<PointSet>(*all.as<float>());
  } else {
    if (labels_.empty()) next.size_ = size_of(pictures[0]);
    const Samples added = narrowed(next.flattened(pictures));
    next.pixels_ = labels_.empty() ? added : stack_rows(std::array<SamplesView, 2>{pixels_, added});
    next.find_axes();
  }
  return next;
}

std::vector<float> OpenCvRecognizer::distances(SamplesView picture) const {
  const std::span<const SamplesView> pictures(&picture, 1);
  check_values(pictures);
  std::vector<float> distances(labels_.size());
  if (kind_ == OpenCvKind::lbph) {
    histograms_.compare(pictures, as_row(distances));
  } else {
    projections_->measure(project(narrowed(flattened(pictures))), Norm::l2, as_row(distances));
  }
  return distances;
}

OpenCvModel OpenCvRecognizer::to_file() const {
  OpenCvModel file{.kind = kind_, .labels = labels_, .lbp = lbp(), .histograms = histograms_.histograms()};
  if (!axes_) return file;
  const Subspace<float>& subspace = axes_->subspace;
  file.mean.assign(subspace.mean().begin(), subspace.mean().end());
  file.eigenvalues.assign(subspace.eigenvalues().begin(), subspace.eigenvalues().end());
  file.axes = Matrix<double>::copy_of(subspace.basis());
  if (pixels_.rows() == 0) {
    file.projections = SamplesView(projections_->points()).to<double>();
    return file;
  }
  file.projections = product<double>(Factor(pixels_, file.mean), transposed(file.axes));
  // OpenCV divides the covariance by N, and gives each person the weight 1 in the between-class scatter.
  const auto images = static_cast<double>(labels_.size());
  const double people = std::ranges::max(classes_of(labels_)) + 1;
  scale(file.eigenvalues, (kind_ == OpenCvKind::eigen ? images - 1 : people) / images);
  return file;
}

Samples OpenCvRecognizer::flattened(std::span<const SamplesView> pictures) const {
  std::vector<SamplesView> rows;
  for (const SamplesView& picture : pictures) {
    if (!are_alike(size_of(picture), size_)) {
      throw DataError(std::format("picture {} is {} where {} is expected; resize it", rows.size(),
                                  to_text(size_of(picture)),
                                  size_.height == 1 ? std::format("one of {} pixels", size_.width) : to_text(size_)));
    }
    rows.push_back(picture.visit([&](auto view) { return SamplesView(MatrixView(view.data(), 1, size_.area())); }));
  }
  return stack_rows(rows);
}

Matrix<float> OpenCvRecognizer::project(SamplesView rows) const {
  auto coefficients = Matrix<float>::uninitialized(rows.rows(), axes_->subspace.components());
  axes_->projector.project(rows, coefficients);
  return coefficients;
}

void OpenCvRecognizer::find_axes() {
  if (kind_ == OpenCvKind::eigen) {
    axes_ = std::make_shared<Axes>(fit_pca(pixels_, {.components = components_}).subspace, true);
  } else {
    const Lda<float> found = fit_lda(pixels_, classes_of(labels_),
                                     {.components = components_, .textbook = true, .weights = ClassWeights::equal});
    axes_ = std::make_shared<Axes>(found.subspace, true);
    lacks_variation_ = !found.within_class_variation;
  }
  projections_ = std::make_shared<PointSet>(project(pixels_));
}

}  // namespace facespace
