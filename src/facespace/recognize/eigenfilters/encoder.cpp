#include "facespace/recognize/eigenfilters/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/recognize/eigenfilters/index.hpp"

namespace facespace {
namespace {

std::uint32_t energy_of(std::span<const std::uint8_t> bytes) {
  std::uint32_t sum = 0;
  for (const std::uint8_t byte : bytes) {
    const auto value = static_cast<std::int16_t>(byte - eigenfilter::kZeroByte);
    sum += value * value;
  }
  return sum;
}

Matrix<float> load_matrix(const Archive& archive, const std::string& name, std::size_t rows, std::size_t cols) {
  const ConstView<float> values = archive.view<float>(name, rows, cols);
  Archive::expect(first_unusable_row(values) == rows, name);
  return Matrix<float>::copy_of(values);
}

}  // namespace

SummaryAxes::SummaryAxes(Subspace<float> axes, float length)
    : axes_(std::move(axes)), projector_(axes_->mean(), axes_->basis(), true), length_(length) {}

SummaryAxes SummaryAxes::load(const Archive& archive, const std::string& name, std::size_t most, float length) {
  if (!archive.has(name + ".basis")) return {};
  std::vector<double> mean = archive.numbers(name + ".mean"), values = archive.numbers(name + ".eigenvalues");
  const bool of_bytes = std::ranges::all_of(mean, [](double value) { return value >= 0 && value <= 255; });
  Archive::expect(of_bytes && mean.size() == eigenfilter::kSummaryBytes && !values.empty() && values.size() <= most,
                  name);
  Matrix<float> basis = load_matrix(archive, name + ".basis", values.size(), mean.size());
  return {{std::move(mean), std::move(basis), std::move(values)}, length};
}

void SummaryAxes::save(Archive& archive, const std::string& name) const {
  if (!axes_) return;
  archive.put_numbers(name + ".mean", axes_->mean());
  archive.put(name + ".basis", Matrix<float>::copy_of(axes_->basis()));
  archive.put_numbers(name + ".eigenvalues", axes_->eigenvalues());
}

void SummaryAxes::project(std::span<const std::uint8_t> summary, std::span<std::uint8_t> direction) const {
  if (!axes_) return;
  std::vector<float> coefficients(size());
  projector_.project(as_row(summary), as_row(coefficients));
  eigenfilter::write_direction(coefficients, length_, direction);
}

EigenfilterEncoder::EigenfilterEncoder(std::shared_ptr<const eigenfilter::Bank> bank, Choices choices,
                                       std::weak_ptr<Descriptions> memo)
    : bank_(std::move(bank)),
      grid_(bank_->grid()),
      choices_(std::move(choices)),
      memo_(std::move(memo)),
      ends_{grid_.blocks().area() * eigenfilter::kAxes,
            eigenfilter::kSummaryBytes,
            eigenfilter::Tone().size(),
            sizeof(std::uint32_t),
            choices_.discriminant.size(),
            choices_.sketch.size()} {
  std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
}

std::shared_ptr<const eigenfilter::Description> EigenfilterEncoder::describe(SamplesView samples,
                                                                             std::size_t row) const {
  return Descriptions::get(memo_, samples, row, [&](SamplesView sample) { return bank_->describe(sample); });
}

void EigenfilterEncoder::write_vector(const eigenfilter::Description& description,
                                      std::span<std::uint8_t> vector) const {
  const Signature parts = parts_of(vector);
  description.copy_blocks(grid_, parts.blocks);
  std::ranges::copy(description.tone, parts.tone.begin());
  eigenfilter::summarize(parts.blocks, grid_, parts.summary);
  choices_.discriminant.project(parts.summary, parts.discriminant);
  choices_.sketch.project(parts.summary, parts.sketch);
  const std::uint32_t energy = energy_of(parts.blocks);
  std::memcpy(parts.energy.data(), &energy, sizeof energy);
}

Samples EigenfilterEncoder::encode(const Samples& samples) const {
  auto vectors = Matrix<std::uint8_t>::uninitialized(samples.rows(), vector_size());
  Stage stage("Describing", samples.rows());
  parallel_for(samples.rows(), [&](std::size_t i) {
    write_vector(*describe(samples, i), vectors.row(i));
    stage.advance();
  });
  return vectors;
}

std::unique_ptr<Index> EigenfilterEncoder::index(const Samples& vectors) const {
  Archive::expect(vectors.as<std::uint8_t>() != nullptr && vectors.cols() == vector_size(), "vectors");
  return make_eigenfilter_index(*this, vectors);
}

void EigenfilterEncoder::save(Archive& archive) const {
  archive.put_numbers("encoder.levels", std::array<double, 2>{bank_->black, bank_->white});
  archive.put("encoder.filters", Samples(bank_->filters, bank_));
  archive.put("encoder.even-axes", Samples(bank_->even_axes, bank_));
  archive.put("encoder.odd-axes", Samples(bank_->odd_axes, bank_));
  archive.put_numbers("encoder.choices",
                      std::array<double, 2>{choices_.mirror ? 1.0 : 0.0, choices_.discriminant_weight});
  choices_.discriminant.save(archive, "encoder.discriminant");
  choices_.sketch.save(archive, "encoder.sketch");
}

std::unique_ptr<Encoder> load_eigenfilter_encoder(const Archive& archive, const Layout& layout,
                                                  const TrainOptions& /*options*/) {
  Archive::expect(layout.shape.has_value(), "layout");
  const std::vector<double> levels = archive.numbers("encoder.levels"), choices = archive.numbers("encoder.choices");
  Archive::expect(levels.size() == 2 && std::isnormal(static_cast<float>(levels[1]) - static_cast<float>(levels[0])),
                  "encoder.levels");
  Archive::expect(choices.size() == 2 && choices[1] >= 0 && choices[1] <= 1, "encoder.choices");
  auto bank = std::make_shared<eigenfilter::Bank>(eigenfilter::Bank{
      .shape = layout.shape.value_or(Shape{}),
      .black = static_cast<float>(levels[0]),
      .white = static_cast<float>(levels[1]),
      .filters = load_matrix(archive, "encoder.filters", 2 * eigenfilter::kFilters, eigenfilter::kTaps),
      .even_axes = load_matrix(archive, "encoder.even-axes", eigenfilter::kEvenBins, eigenfilter::kEvenAxes),
      .odd_axes = load_matrix(archive, "encoder.odd-axes", eigenfilter::kOddBins, eigenfilter::kOddAxes)});
  using Self = EigenfilterEncoder;
  Self::Choices chosen{.mirror = choices[0] != 0,
                       .discriminant = SummaryAxes::load(archive, "encoder.discriminant", Self::kMostDiscriminants,
                                                         Self::kDiscriminantLength),
                       .discriminant_weight = static_cast<float>(choices[1]),
                       .sketch = SummaryAxes::load(archive, "encoder.sketch", Self::kSketchBytes, Self::kSketchLength)};
  Archive::expect(chosen.sketch.size() % Self::kSketchBytes == 0, "encoder.sketch");
  return std::make_unique<Self>(std::move(bank), std::move(chosen));
}

}  // namespace facespace
