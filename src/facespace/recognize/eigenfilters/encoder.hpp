#pragma once

#include <optional>

#include "facespace/features/eigenfilter_bank.hpp"
#include "facespace/features/eigenfilter_summary.hpp"
#include "facespace/linalg/projector.hpp"
#include "facespace/recognize/encoder.hpp"
#include "facespace/recognize/memo.hpp"
#include "facespace/subspace/subspace.hpp"

namespace facespace {

/// The parts of a stored vector of the eigenfilter method.
template <class Byte>
struct Signature {
  std::span<Byte> blocks;   ///< A descriptor for each block.
  std::span<Byte> summary;  ///< See eigenfilter::summarize().
  std::span<Byte> tone;     ///< See eigenfilter::Tone.
  std::span<Byte> energy;   ///< The blocks' sum of squares, as a std::uint32_t.
  /// The summary's direction on each set of axes that the encoder has; else empty.
  std::span<Byte> discriminant;
  std::span<Byte> sketch;
};

/// Axes that summaries are projected on, or none.
class SummaryAxes {
 public:
  SummaryAxes() = default;
  /// Directions on them get this `length`.
  SummaryAxes(Subspace<float> axes, float length);
  /// Reads what save() wrote, and refuses more than `most` axes.
  static SummaryAxes load(const Archive& archive, const std::string& name, std::size_t most, float length);
  void save(Archive& archive, const std::string& name) const;

  [[nodiscard]] std::size_t size() const { return axes_ ? axes_->components() : 0; }
  void project(std::span<const std::uint8_t> summary, std::span<std::uint8_t> direction) const;

 private:
  std::optional<Subspace<float>> axes_;
  Projector projector_;
  float length_ = 0;
};

/// The eigenfilter method, which docs/eigenfilters.md describes.
class EigenfilterEncoder final : public Encoder {
 public:
  /// What the gallery's labels and size decide.
  struct Choices {
    bool mirror = true;  ///< Whether stored pictures are also matched as their mirror images.
    SummaryAxes discriminant;
    float discriminant_weight = 0;
    SummaryAxes sketch;  ///< kSketchBytes principal axes, for the first pass over a large gallery.
  };
  static constexpr std::size_t kMostDiscriminants = 64;
  static constexpr float kDiscriminantLength = 127;
  static constexpr std::size_t kSketchBytes = 256;
  static constexpr float kSketchLength = 400;

  using Descriptions = Memo<eigenfilter::Description>;

  EigenfilterEncoder(std::shared_ptr<const eigenfilter::Bank> bank, Choices choices,
                     std::weak_ptr<Descriptions> memo = {});

  [[nodiscard]] Samples encode(const Samples& samples) const override;
  [[nodiscard]] std::unique_ptr<Index> index(const Samples& vectors) const override;
  void save(Archive& archive) const override;
  [[nodiscard]] bool uses_labels() const override { return choices_.discriminant.size() != 0; }

  [[nodiscard]] const eigenfilter::Bank& bank() const { return *bank_; }
  [[nodiscard]] eigenfilter::Grid grid() const { return grid_; }
  [[nodiscard]] const Choices& choices() const { return choices_; }

  [[nodiscard]] std::size_t vector_size() const { return ends_.back(); }
  template <class Byte>
  [[nodiscard]] Signature<Byte> parts_of(std::span<Byte> vector) const {
    const auto part = [&](std::size_t i) { return vector.first(ends_[i]).subspan(ends_[i - 1]); };
    return {vector.first(ends_[0]), part(1), part(2), part(3), part(4), part(5)};
  }
  [[nodiscard]] std::shared_ptr<const eigenfilter::Description> describe(SamplesView samples, std::size_t row) const;
  /// Fills a vector of vector_size().
  void write_vector(const eigenfilter::Description& description, std::span<std::uint8_t> vector) const;

 private:
  std::shared_ptr<const eigenfilter::Bank> bank_;
  eigenfilter::Grid grid_;
  Choices choices_;
  std::weak_ptr<Descriptions> memo_;
  std::array<std::size_t, 6> ends_;  ///< Of the parts of a Signature.
};

TrainEncoder train_eigenfilter_encoder;
LoadEncoder load_eigenfilter_encoder;

}  // namespace facespace
