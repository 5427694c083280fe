#include "facespace/recognize/face_space.hpp"

#include <array>
#include <cmath>

#include "facespace/base/quantile.hpp"
#include "facespace/features/edge_field.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/stored.hpp"

namespace facespace {
namespace {

constexpr std::size_t kAxes = 8;
/// The other crops show how near the space unseen ones come.
constexpr std::size_t kFittedCrops = 64;
/// Unrelated pictures seldom reach this likeness to a space of 16 or more crops.
constexpr double kChanceLikeness = 0.25;

std::vector<double> lengths_in(const Projector& projector, ConstView<float> fields, std::size_t axes) {
  auto coefficients = Matrix<float>::uninitialized(fields.rows(), axes);
  projector.project(fields, coefficients);
  std::vector<double> lengths(fields.rows());
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    for (const double value : coefficients.row(i)) lengths[i] += value * value;
    lengths[i] = std::min(std::sqrt(lengths[i]), 1.0);
  }
  return lengths;
}

}  // namespace

FaceSpace::FaceSpace(Shape shape, Subspace<float> subspace, double level)
    : shape_(shape),
      subspace_(std::move(subspace)),
      projector_(subspace_.mean(), subspace_.basis(), false),
      level_(level) {}

std::shared_ptr<const FaceSpace> FaceSpace::fit(SamplesView crops, Shape shape) {
  if (edge_field_length(shape.size) == 0) return nullptr;
  const Matrix<float> fields = edge_fields(crops, shape);
  const ConstView<float> fitted = fields.view().middle_rows(0, std::min(fields.rows(), kFittedCrops));
  // Not centred, so that a picture without edges lies far from the space.
  const Moments moments{.count = fitted.rows() + 1,
                        .mean = std::vector<double>(fields.cols()),
                        .matrix = product(fitted, transposed(fitted)),
                        .is_gram = true};
  if (trace(moments.matrix) < 0.5) return nullptr;
  auto space = std::make_shared<FaceSpace>(shape, fit_pca<float>(moments, fitted, {kAxes}).subspace, 0);
  const std::vector<double> own = lengths_in(space->projector_, fields, space->subspace_.components());
  const double chance = kChanceLikeness * std::sqrt(std::min(static_cast<double>(own.size()) / 16, 1.0));
  space->level_ = std::min(chance, 0.75 * quantile(own, 0.05));
  return space;
}

std::vector<double> FaceSpace::likeness(SamplesView crops) const {
  return lengths_in(projector_, edge_fields(crops, shape_), subspace_.components());
}

void FaceSpace::save(Archive& archive) const {
  put_subspace(archive, "face-space", subspace_);
  archive.put_numbers("face-space.level", std::array{level_});
}

std::shared_ptr<const FaceSpace> FaceSpace::load(const Archive& archive, Shape shape) {
  if (!archive.has("face-space.level")) return nullptr;
  const std::vector<double> level = archive.numbers("face-space.level");
  Archive::expect(level.size() == 1 && edge_field_length(shape.size) != 0, "face-space.level");
  return std::make_shared<FaceSpace>(shape, get_subspace(archive, "face-space", edge_field_length(shape.size)),
                                     level[0]);
}

}  // namespace facespace
