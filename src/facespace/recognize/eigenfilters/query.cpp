#include "facespace/recognize/eigenfilters/query.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "facespace/base/parallel.hpp"

namespace facespace {
namespace {
using Parts = Signature<const std::uint8_t>;

constexpr float kMirrorCost = 0.015F;
constexpr float kToneWeight = 0.12F;
/// Tones further apart than this mean other light, and say nothing more.
constexpr float kOtherLight = 0.4F;

/// 1 - cos, for two runs of bytes that stand for directions of this length.
float angle_between(std::span<const std::uint8_t> a, std::span<const std::uint8_t> b, float length) {
  return static_cast<float>(eigenfilter::squared_distance(a, b)) / (2 * length * length);
}

/// From 0 for equal pictures to about 1 for unrelated ones.
float texture_distance(float score, const Parts& a, const Parts& b) {
  // As if both had one more block, which matches: two flat pictures are then equal.
  constexpr double kBlock = eigenfilter::kDescriptorLength * eigenfilter::kDescriptorLength;
  const auto energy = [](const Parts& parts) {
    std::uint32_t value = 0;
    std::memcpy(&value, parts.energy.data(), sizeof value);
    return value + kBlock;
  };
  const double distance = 1 - (score + kBlock) / std::sqrt(energy(a) * energy(b));
  return distance > 1e-6 ? static_cast<float>(distance) : 0;
}

/// Asks memory early for what whole_picture_distance() reads.
void prefetch_whole_picture(const Parts& parts) {
  const std::span bytes(parts.tone.data(), parts.sketch.data());
  for (std::size_t i = 0; i < bytes.size(); i += 64) __builtin_prefetch(&bytes[i], 0, 2);
  __builtin_prefetch(&bytes.back(), 0, 2);
}

float discriminant_distance(const Parts& a, const Parts& b, float weight) {
  if (a.discriminant.empty()) return 0;
  const float likeness = 1 - angle_between(a.discriminant, b.discriminant, EigenfilterEncoder::kDiscriminantLength);
  return weight * (1 - std::max(likeness, 0.0F));
}

/// Both terms level off for unlike pictures, where they would mislead.
float whole_picture_distance(const Parts& a, const Parts& b, float discriminant_weight) {
  const float tones = std::min(angle_between(a.tone, b.tone, eigenfilter::kToneLength), kOtherLight);
  return kToneWeight * tones + discriminant_distance(a, b, discriminant_weight);
}

}  // namespace

std::vector<StoredView> all_views(std::size_t rows, bool mirror) {
  std::vector<StoredView> views;
  for (std::uint32_t row = 0; row < rows; ++row) {
    views.push_back({row, false});
    if (mirror) views.push_back({row, true});
  }
  return views;
}

EigenfilterQuery::EigenfilterQuery(const EigenfilterEncoder& encoder, const eigenfilter::Description& description)
    : encoder_(encoder),
      elastic_(description.descriptors, encoder.grid()),
      vector_(encoder.vector_size()),
      summaries_(2, eigenfilter::kSummaryBytes) {
  encoder.write_vector(description, vector_);
  std::ranges::copy(encoder.parts_of(std::span(vector_)).summary, summaries_.data());
  eigenfilter::mirror_summary(summaries_.row(0), summaries_.row(1));
}

std::vector<float> EigenfilterQuery::distances(ConstView<std::uint8_t> vectors, std::span<const StoredView> views,
                                               eigenfilter::Lines lines) const {
  constexpr std::size_t kViewsForAThread = 128;
  std::vector<float> result(views.size());
  const Parts own = encoder_.parts_of(std::span(vector_));
  // Equal shares, in whole batches of the kernel.
  const std::size_t grain = views.size() / (views.size() / kViewsForAThread + 1) / 8 * 8 + 8;
  parallel_ranges(views.size(), grain, [&](std::size_t begin, std::size_t end) {
    std::vector<eigenfilter::Stored> stored;
    for (const StoredView view : views.subspan(begin, end - begin)) {
      const Parts other = encoder_.parts_of(vectors.row(view.row));
      stored.push_back({other.blocks.data(), view.mirrored});
      prefetch_whole_picture(other);
    }
    elastic_.score(stored, std::span(result).subspan(begin, end - begin), lines);
    for (std::size_t i = begin; i < end; ++i) {
      const Parts other = encoder_.parts_of(vectors.row(views[i].row));
      result[i] = texture_distance(result[i], own, other) + (views[i].mirrored ? kMirrorCost : 0) +
                  whole_picture_distance(own, other, encoder_.choices().discriminant_weight);
    }
  });
  return result;
}

float EigenfilterQuery::by_labels(std::span<const std::uint8_t> vector) const {
  return discriminant_distance(encoder_.parts_of(std::span(vector_)), encoder_.parts_of(vector),
                               encoder_.choices().discriminant_weight);
}

Matrix<float> EigenfilterQuery::rough_distances(ConstView<std::uint8_t> vectors,
                                                std::span<const std::uint32_t> rows) const {
  const Parts own = encoder_.parts_of(std::span(vector_));
  const auto summaries = vectors.middle_cols(own.summary.data() - vector_.data(), eigenfilter::kSummaryBytes);
  const float mirror_cost = encoder_.choices().mirror ? kMirrorCost : std::numeric_limits<float>::infinity();
  // Summaries' cosines spread about twice as widely as texture distances do.
  constexpr float kScale = 0.5F / (eigenfilter::kSummaryLength * eigenfilter::kSummaryLength);
  constexpr std::size_t kRowsAtOnce = 256;  // Their other parts are then still in the cache.
  auto result = Matrix<float>::uninitialized(rows.size(), 2);
  parallel_ranges(rows.size(), kRowsAtOnce, [&](std::size_t first, std::size_t end) {
    const std::size_t count = end - first;
    for (const std::uint32_t row : rows.subspan(first, count))
      prefetch_whole_picture(encoder_.parts_of(vectors.row(row)));
    eigenfilter::multiply_directions(summaries_, summaries, rows.subspan(first, count),
                                     result.view().middle_rows(first, count));
    for (std::size_t i = first; i < end; ++i) {
      const float whole =
          whole_picture_distance(own, encoder_.parts_of(vectors.row(rows[i])), encoder_.choices().discriminant_weight);
      result(i, 0) = whole - kScale * result(i, 0);
      result(i, 1) = whole - kScale * result(i, 1) + mirror_cost;
    }
  });
  return result;
}

std::vector<float> EigenfilterQuery::sketch_distances(const eigenfilter::Sketches& sketches) const {
  const SummaryAxes& axes = encoder_.choices().sketch;
  auto own = Matrix<std::uint8_t>::uninitialized(2, axes.size());
  axes.project(summaries_.row(0), own.row(0));
  axes.project(summaries_.row(encoder_.choices().mirror ? 1 : 0), own.row(1));
  return sketches.distances(own);
}

}  // namespace facespace
