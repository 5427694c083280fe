#include "facespace/recognize/subspaces/joint_basis.hpp"

#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/subspace/factors.hpp"

namespace facespace {
namespace {

bool have_same_axes(const Recognizer& a, const Recognizer& b) {
  return a.subspace() == nullptr || (std::ranges::equal(a.subspace()->mean(), b.subspace()->mean()) &&
                                     fingerprints(a.subspace()->basis()) == fingerprints(b.subspace()->basis()));
}

/// With as many axes as images, OpenCV's last one is rounding noise.
std::size_t true_axes(const Subspace<float>& subspace) {
  const std::span<const double> values = subspace.eigenvalues();
  return std::ranges::count_if(values, [&](double value) { return value > 1e-10 * values[0]; });
}

/// Every image as the first model's mean plus a mix of a few directions: each model's axes and the way to its
/// mean.
struct ImageMixes {
  Samples directions;
  Matrix<double> weights;
};

ImageMixes mixes_of(std::span<const Recognizer> parts) {
  std::size_t images = 0;
  std::vector<SamplesView> directions;
  Matrix<double> shifts(parts.size(), parts.front().subspace()->dimensions());
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const Subspace<float>& subspace = *parts[p].subspace();
    images += parts[p].gallery().size();
    add_scaled(subspace.mean(), 1, shifts.row(p));
    add_scaled(parts.front().subspace()->mean(), -1, shifts.row(p));
    directions.emplace_back(subspace.basis().middle_rows(0, true_axes(subspace)));
  }
  std::vector<double> lengths;
  for (std::size_t p = 0; p < parts.size(); ++p) lengths.push_back(normalize(shifts.row(p)));
  directions.emplace_back(shifts);
  ImageMixes mixes{stack_rows(directions)};
  mixes.weights = {images, mixes.directions.rows()};
  for (std::size_t p = 0, row = 0, axis = 0; p < parts.size(); axis += directions[p++].rows()) {
    const Matrix<double> vectors = parts[p].model().vectors.to<double>();
    for (std::size_t i = 0; i < vectors.rows(); ++i, ++row) {
      std::copy_n(vectors.row(i).data(), directions[p].rows(), &mixes.weights(row, axis));
      mixes.weights(row, mixes.directions.rows() - parts.size() + p) = lengths[p];
    }
  }
  return mixes;
}

struct JointFaceSpace {
  Subspace<float> subspace;
  Matrix<double> vectors;  ///< Of the parts in turn.
};

/// Solved in the span of the directions, so that no image is ever formed.
JointFaceSpace joint_face_space(std::span<const Recognizer> parts) {
  const auto [directions, weights] = mixes_of(parts);
  // The floor leaves out what two equal directions differ by after rounding to float.
  Eigenpairs span =
      leading_eigenpairs(product(SamplesView(directions), transposed(SamplesView(directions))), {.floor = 1e-10});
  const Matrix<double> coordinates = product(weights, transposed(root_of(span)));
  const Subspace<double> inner = fit_pca<double>(coordinates).subspace;
  for (std::size_t i = 0; i < span.values.size(); ++i) scale(span.vectors.row(i), 1 / std::sqrt(span.values[i]));
  const Matrix<double> frame = product(span.vectors, SamplesView(directions));

  const std::span<const double> origin = parts.front().subspace()->mean();
  std::vector<double> mean(origin.begin(), origin.end());
  multiply<double>(as_row(inner.mean()), frame, as_row(mean), Update::add);
  Matrix<double> axes = product(inner.basis(), frame);
  apply_sign_rule(axes.view());
  Matrix<double> vectors = product(Factor(coordinates, inner.mean()), transposed(product(axes, transposed(frame))));
  return {
      {std::move(mean), Matrix<float>::copy_of(axes.view()), {inner.eigenvalues().begin(), inner.eigenvalues().end()}},
      std::move(vectors)};
}

void move_onto_joint_face_space(std::span<const Recognizer> parts, std::span<const std::shared_ptr<Model>> models) {
  if (parts.front().method() != Method::eigenfaces) {
    throw ModelError(
        "the models hold no images, and their Fisher axes do not tell how the people of one differ from "
        "those of "
        "another; train them from their images");
  }
  const JointFaceSpace joint = joint_face_space(parts);
  const auto encoder = std::make_shared<SubspaceEncoder>(SubspaceEncoder::Parts{
      .subspace = joint.subspace, .orthonormal = true, .dimensions = joint.subspace.dimensions()});
  for (std::size_t p = 0, row = 0; p < parts.size(); ++p) {
    const std::size_t images = parts[p].gallery().size();
    models[p]->encoder = encoder;
    models[p]->vectors = Matrix<float>::copy_of(joint.vectors.view().middle_rows(row, images));
    row += images;
    const std::size_t kept = true_axes(*parts[p].subspace());
    const std::size_t full = std::min(images - 1, joint.subspace.dimensions());
    if (kept >= full) continue;
    models.front()->notes.push_back(
        std::format("Model {} keeps {} of the {} axes of its images; what lay along the others is missing "
                    "from the merged model too",
                    p + 1, kept, full));
  }
}

}  // namespace

std::vector<Recognizer> on_joint_basis(std::span<const Recognizer> parts) {
  std::vector<std::shared_ptr<Model>> models;
  std::optional<double> strictest = parts.front().model().calibration.greatest_distance;
  for (const Recognizer& part : parts) {
    models.push_back(part.model().copy());
    strictest = std::min(strictest, part.model().calibration.greatest_distance);
  }
  if (!std::ranges::all_of(parts, [&](const Recognizer& part) { return have_same_axes(part, parts.front()); })) {
    move_onto_joint_face_space(parts, models);
  }
  std::vector<Recognizer> moved;
  for (const std::shared_ptr<Model>& model : models) {
    model->calibration.greatest_distance = strictest;
    model->complete();
    moved.emplace_back(model);
  }
  return moved;
}

}  // namespace facespace
