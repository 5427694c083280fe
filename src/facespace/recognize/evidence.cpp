#include "facespace/recognize/evidence.hpp"

#include <cmath>
#include <numeric>

#include "facespace/base/quantile.hpp"
#include "facespace/features/eigenfilter_summary.hpp"
#include "facespace/recognize/pair_distances.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

/// Where fitted axes cannot be trusted to find a person's nearest crop, up to this many others are tried.
constexpr std::size_t kMostCropsTried = 16;

float crop_distance(SamplesView a, SamplesView b) {
  constexpr std::size_t kRun = 1U << 15;  // Its sum of squares fits in 31 bits.
  double sum = 0;
  if (a.as<std::uint8_t>() != nullptr && b.as<std::uint8_t>() != nullptr) {
    for (std::size_t first = 0; first < a.cols(); first += kRun) {
      const auto run = [&](SamplesView row) {
        return row.as<std::uint8_t>()->row(0).subspan(first, std::min(kRun, a.cols() - first));
      };
      sum += eigenfilter::squared_distance(run(a), run(b));
    }
  } else {
    a.visit([&](auto left) {
      b.visit([&](auto right) {
        sum = std::transform_reduce(left.data(), left.data() + left.cols(), right.data(), 0.0, std::plus(),
                                    [](double x, double y) { return (x - y) * (x - y); });
      });
    });
  }
  return static_cast<float>(std::sqrt(sum));
}

float distance_to_crops(const Model& model, SamplesView crop, Hit hit, std::optional<std::size_t> own_row) {
  const Gallery& gallery = model.gallery;
  float least = crop_distance(crop, gallery.crops().middle_rows(hit.row, 1));
  if (model.calibration.fitted_spread) return least;
  const std::size_t first = gallery.starts()[hit.person], end = gallery.starts()[hit.person + 1];
  for (std::size_t row = first; row < end; row += (end - first - 1) / kMostCropsTried + 1) {
    if (row != own_row) least = std::min(least, crop_distance(crop, gallery.crops().middle_rows(row, 1)));
  }
  return least;
}

/// The hits at their plain distances; those from `sorted_from` on in rising order.
std::vector<Hit> plain_hits(const Model& model, SamplesView crop, std::span<const Hit> hits, double residual,
                            std::size_t sorted_from, std::optional<std::size_t> own_row) {
  const bool by_crops = has_fitted_axes(model), adds_residual = model.adds_residual();
  const std::size_t count = std::min(hits.size(), sorted_from + (by_crops ? kNearCohort : kCohort));
  std::vector<Hit> plain(hits.begin(), hits.begin() + static_cast<std::ptrdiff_t>(count));
  for (Hit& hit : plain) {
    hit.distance =
        by_crops ? distance_to_crops(model, crop, hit, own_row) : std::max(hit.distance - hit.by_labels, 0.0F);
    if (adds_residual) {
      hit.distance = static_cast<float>(std::sqrt(hit.distance * hit.distance + residual * residual));
    }
  }
  std::ranges::sort(std::span(plain).subspan(sorted_from), {}, &Hit::distance);
  return plain;
}

}  // namespace

bool has_fitted_axes(const Model& model) {
  return model.gallery.has_crops() && (fits_gallery_closely(model.options) || model.encoder->fits_closely());
}

Evidence evidence_of(const Model& model, SamplesView crop, std::span<const Hit> hits, double residual,
                     std::optional<std::size_t> own_row) {
  const std::vector<Hit> plain = plain_hits(model, crop, hits, residual, 1, own_row);
  Evidence evidence{{plain[0].distance, Cohort::after_first(plain)}};
  if (has_fitted_axes(model)) evidence.fitted = {hits[0].distance, Cohort::after_first(hits)};
  return evidence;
}

Cohort plain_cohort(const Model& model, SamplesView crop, std::span<const Hit> hits, double residual) {
  return Cohort(plain_hits(model, crop, hits, residual, 0, {}));
}

Matrix<float> plain_distances_among(const Model& model, const Samples& crops) {
  if (has_fitted_axes(model)) return euclidean_distances_among(crops);
  const Samples features = model.features(crops);
  if (model.adds_residual()) return euclidean_distances_among(features);
  return distances_among(*model.encoder, features, &Index::compare_without_labels);
}

PictureLevel picture_level(const Gallery& measured, const Calibration& calibration, std::string_view label,
                           double own) {
  std::vector<double> levels;
  if (const std::optional<std::size_t> person = measured.find(label); person && !calibration.levels.empty()) {
    for (std::size_t row = measured.starts()[*person]; row < measured.starts()[*person + 1]; ++row) {
      if (const std::optional<double> level = calibration.level_of(measured.arrival()[row])) levels.push_back(*level);
    }
  }
  return {own, levels.empty() ? own : quantile(std::move(levels), 0.4)};
}

}  // namespace facespace
