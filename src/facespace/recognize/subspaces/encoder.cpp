#include "facespace/recognize/subspaces/encoder.hpp"

#include <cmath>

#include "facespace/recognize/subspaces/index.hpp"
#include "facespace/subspace/stored.hpp"

namespace facespace {
namespace {

/// The settings as the model file holds them.
std::vector<Option> settings_of(SubspaceEncoder::Parts& parts) {
  return {{"orthonormal", parts.orthonormal, ""},
          {"for-bytes", parts.for_bytes, ""},
          {"metric", "M", parts.metric, ""},
          {"classifier", "C", parts.classifier, ""}};
}

}  // namespace

const Projector& SubspaceEncoder::projector() const {
  return projector_.get([&] { return Projector(parts_.subspace->mean(), parts_.subspace->basis(), parts_.for_bytes); });
}

Matrix<float> SubspaceEncoder::project(SamplesView samples, std::span<double> residuals) const {
  if (!parts_.orthonormal) residuals = {};
  auto coefficients = Matrix<float>::uninitialized(samples.rows(), parts_.subspace->components());
  projector().project(samples, coefficients, residuals);
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    double square = residuals[i];
    for (const double value : coefficients.row(i)) square -= value * value;
    residuals[i] = std::sqrt(std::max(square, 0.0));
  }
  return coefficients;
}

Samples SubspaceEncoder::encode(const Samples& samples) const {
  return parts_.subspace ? Samples(project(samples, {})) : samples;
}

std::unique_ptr<Index> SubspaceEncoder::index(const Samples& vectors) const {
  Archive::expect(vectors.cols() == (parts_.subspace ? parts_.subspace->components() : parts_.dimensions),
                  "gallery.vectors");
  return make_subspace_index(*this, vectors);
}

std::unique_ptr<SubspaceEncoder> SubspaceEncoder::truncated(std::size_t count, Metric metric) const {
  Parts parts = parts_;
  parts.metric = metric;
  parts.subspace = parts.subspace->axes(0, count);
  parts.scales.resize(std::min(parts.scales.size(), count));
  return std::make_unique<SubspaceEncoder>(std::move(parts));
}

void SubspaceEncoder::save(Archive& archive) const {
  Parts parts = parts_;
  archive.put_options("encoder.settings", settings_of(parts));
  if (!parts_.subspace) return;
  put_subspace(archive, "encoder", *parts_.subspace);
  archive.put_numbers("encoder.scales", parts_.scales);
}

std::unique_ptr<Encoder> load_subspace_encoder(const Archive& archive, const Layout& layout,
                                               const TrainOptions& /*options*/) {
  SubspaceEncoder::Parts parts{.dimensions = layout.values};
  archive.get_options("encoder.settings", settings_of(parts));
  if (archive.has("encoder.basis")) {
    parts.subspace = get_subspace(archive, "encoder", layout.values);
    parts.scales = archive.numbers("encoder.scales");
    Archive::expect(parts.scales.empty() || parts.scales.size() == parts.subspace->components(), "encoder.scales");
  }
  return std::make_unique<SubspaceEncoder>(std::move(parts));
}

}  // namespace facespace
