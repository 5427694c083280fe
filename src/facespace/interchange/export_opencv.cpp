#include <format>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/features/lbp_gallery.hpp"
#include "facespace/interchange/export.hpp"
#include "facespace/interchange/integer_text.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/lbph/encoder.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

void require_expressible(const Model& model, const SubspaceEncoder* subspace) {
  std::vector<std::string> reasons;
  std::vector<std::string_view> cures;
  const auto refuse_if = [&](bool present, std::string reason, std::string_view cure) {
    if (!present) return;
    reasons.push_back(std::move(reason));
    cures.push_back(cure);
  };
  const Method method = *model.options.method;
  refuse_if(method != Method::eigenfaces && method != Method::fisherfaces && method != Method::lbph,
            "the method " + to_text(method),
            "with --method eigenfaces or lbph (or fisherfaces with --metric euclidean)");
  refuse_if(!model.options.preprocess.empty(), "the recipe " + to_text(model.options.preprocess),
            "without --preprocess");
  refuse_if(model.options.colour, "colour", "without --colour");
  if (subspace != nullptr) {
    const Metric metric = subspace->parts().metric;
    refuse_if(metric == Metric::cosine || metric == Metric::l1, "the " + to_text(metric) + " distance",
              "with --metric euclidean");
    refuse_if(subspace->parts().classifier == Classifier::class_mean, "class means", "with --classifier nearest-image");
  }
  if (reasons.empty()) return;
  throw ModelError(std::format("OpenCV cannot express {}; train {}, or export to .npz", join(reasons, " or "),
                               join(cures, " and ")));
}

/// A person keeps the number that they were imported with or that their label spells; the others get free
/// ones.
void put_labels(const Gallery& gallery, OpenCvModel& file) {
  std::vector<std::optional<std::int32_t>> numbers;
  std::set<std::int32_t> taken;
  const auto alias_of = [&](std::size_t person) { return gallery.records()[gallery.starts()[person]].alias; };
  for (std::size_t person = 0; person < gallery.people().size(); ++person) {
    std::optional<std::int32_t> number;
    if (gallery.label_kind() == LabelKind::text) number = integer_in<std::int32_t>(alias_of(person));
    if (!number) number = integer_in<std::int32_t>(gallery.people()[person]);
    // OpenCV answers -1 for no match, but an imported -1 was the user's own choice.
    if (number == -1 && gallery.has_crops()) number.reset();
    numbers.push_back(number && taken.insert(*number).second ? number : std::nullopt);
  }
  std::int32_t next = 0;
  for (std::size_t person = 0; person < numbers.size(); ++person) {
    while (!numbers[person]) {
      if (!taken.contains(next)) numbers[person] = next;
      ++next;
    }
    const std::string& label = gallery.people()[person];
    const bool is_number = label == std::to_string(*numbers[person]);
    if (std::string name = is_number ? alias_of(person) : label; !name.empty())
      file.names[*numbers[person]] = std::move(name);
    file.numbers_made_up |= !is_number;
  }
  for (const std::size_t row : gallery.rows_by_arrival()) file.labels.push_back(*numbers[gallery.person_of_row()[row]]);
}

/// Whitening goes into the axes, since OpenCV's distance is always plain. Crops are projected afresh in
/// double, as OpenCV will project its queries.
void put_subspace(const SubspaceEncoder::Parts& parts, SamplesView crops, SamplesView vectors, OpenCvModel& file) {
  const Subspace<float>& subspace = *parts.subspace;
  file.mean.assign(subspace.mean().begin(), subspace.mean().end());
  file.eigenvalues.assign(subspace.eigenvalues().begin(), subspace.eigenvalues().end());
  if (file.kind == OpenCvKind::eigen) scale(file.eigenvalues, 1 - 1 / static_cast<double>(vectors.rows()));
  file.axes = Matrix<double>::copy_of(subspace.basis());
  file.projections = crops.rows() == 0
                         ? vectors.to<double>()
                         : Subspace<double>(file.mean, {file.axes, nullptr}, file.eigenvalues).project(crops);
  for (std::size_t k = 0; k < parts.scales.size(); ++k) {
    scale(file.axes.row(k), parts.scales[k]);
    for (std::size_t row = 0; row < vectors.rows(); ++row) file.projections(row, k) *= parts.scales[k];
  }
}

}  // namespace

OpenCvModel to_opencv_model(const Model& model) {
  const auto* subspace = dynamic_cast<const SubspaceEncoder*>(model.encoder.get());
  require_expressible(model, subspace);
  const Samples vectors = model.gallery.in_arrival_order(model.vectors);
  OpenCvModel file;
  if (!model.options.closed_set) {
    file.threshold = model.calibration.greatest_distance;
    if (model.calibration.lone_distance > 0 && !has_fitted_axes(model))
      file.threshold = model.calibration.lone_distance;
  }
  put_labels(model.gallery, file);
  if (subspace != nullptr) {
    file.kind = model.options.method == Method::eigenfaces ? OpenCvKind::eigen : OpenCvKind::fisher;
    put_subspace(subspace->parts(), model.gallery.in_arrival_order(model.gallery.crops()), vectors, file);
  } else {
    file.kind = OpenCvKind::lbph;
    file.lbp = lbp_options(model.options);
    LbpGallery histograms(file.lbp);
    histograms.add_histograms(vectors);
    file.histograms = histograms.histograms();
  }
  return file;
}

}  // namespace facespace
