#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/recognize/eigenfilters/query.hpp"
#include "facespace/subspace/lda.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace {
namespace {

constexpr std::size_t kBankPictures = 32;
constexpr std::size_t kFewestTrialRows = 80;
constexpr std::size_t kMostTrialRows = 160;
constexpr double kTolerableErrors = 0.02;  // Above this share, a discriminant is worth its cost.
/// Beyond this a mirror image is often another class, as with gestures or turned objects.
constexpr double kTolerableMirrorLoss = 0.002;
constexpr std::size_t kDiscriminantRows = 1000;
constexpr double kShrinkage = 0.25;
constexpr float kMostWeight = 0.3F;
constexpr float kImagesForMostWeight = 10;
constexpr std::size_t kFewestRowsForSketch = 4000;  // Below this, a pass over the summaries is quick enough.
constexpr std::size_t kSketchRows = 1500;

/// Drawn rows, with their people numbered from 0 in the order of the draw.
struct Draw {
  std::vector<std::size_t> rows;
  std::vector<std::uint32_t> people;
  std::size_t person_count = 0;
};

/// About `most` rows of people who have two or more, with at least `usual` of each if they have as many.
Draw draw_people(const TrainingSet& gallery, std::span<const std::size_t> order, std::size_t most, std::size_t usual) {
  const std::vector<std::size_t> starts = starts_of(gallery.people);
  std::vector<std::vector<std::size_t>> rows(gallery.person_count());
  std::vector<std::uint32_t> chosen;
  std::size_t promised = 0;
  for (const std::size_t row : order) {
    const std::uint32_t person = gallery.people[row];
    const std::size_t images = starts[person + 1] - starts[person];
    if (rows[person].empty()) {
      if (images < 2 || promised >= most) continue;
      chosen.push_back(person);
      promised += std::min(images, usual);
    }
    rows[person].push_back(row);
  }
  Draw draw{.person_count = chosen.size()};
  for (std::size_t rank = 0; rank < usual || (rank < most && draw.rows.size() < most); ++rank) {
    for (std::uint32_t i = 0; i < chosen.size(); ++i) {
      if (rank >= rows[chosen[i]].size()) continue;
      draw.rows.push_back(rows[chosen[i]][rank]);
      draw.people.push_back(i);
    }
  }
  return draw;
}

/// How each drawn row fares against the others.
struct Validation {
  double errors = 0;       ///< The share of rows that are nearest to someone else, without mirror images.
  double mirror_gain = 0;  ///< How much mirror images add to the lead of a row's own person, on average.
};

/// A row's distances to the nearest other row of its own person and to the nearest of anyone else, without
/// mirror images and then with them.
using Nearest = std::array<std::array<float, 2>, 2>;

Nearest nearest_views(const EigenfilterQuery& query, ConstView<std::uint8_t> vectors, std::size_t own_row,
                      std::span<const std::uint32_t> people) {
  constexpr std::size_t kTried = 4;  // Of each of the four kinds of view.
  const auto kind = [&](StoredView view) { return people[view.row] == people[own_row] ? 0 : 1; };
  std::vector<std::uint32_t> rows(vectors.rows());
  std::ranges::iota(rows, 0);
  const Matrix<float> rough = query.rough_distances(vectors, rows);
  std::vector<StoredView> views = all_views(rows.size(), true), tried;
  std::ranges::stable_sort(views, {}, [&](StoredView view) { return rough(view.row, view.mirrored ? 1 : 0); });
  Matrix<std::size_t> counts(2, 2);
  for (const StoredView view : views) {
    if (view.row != own_row && counts(view.mirrored ? 1 : 0, kind(view))++ < kTried) tried.push_back(view);
  }
  const std::vector<float> distances = query.distances(vectors, tried);
  constexpr float kFar = std::numeric_limits<float>::max();
  Nearest nearest{{{kFar, kFar}, {kFar, kFar}}};
  for (std::size_t i = 0; i < tried.size(); ++i) {
    for (std::size_t with = tried[i].mirrored ? 1 : 0; with < 2; ++with) {
      nearest[with][kind(tried[i])] = std::min(nearest[with][kind(tried[i])], distances[i]);
    }
  }
  return nearest;
}

Validation leave_one_out(const EigenfilterEncoder& encoder, SamplesView samples, const Draw& draw) {
  const std::size_t count = draw.rows.size();
  std::vector<std::shared_ptr<const eigenfilter::Description>> descriptions(count);
  auto vectors = Matrix<std::uint8_t>::uninitialized(count, encoder.vector_size());
  parallel_for(count, [&](std::size_t i) {
    descriptions[i] = encoder.describe(samples.middle_rows(draw.rows[i], 1), 0);
    encoder.write_vector(*descriptions[i], vectors.row(i));
  });
  std::vector<Nearest> nearest(count);
  parallel_for(
      count, [&](std::size_t i) { nearest[i] = nearest_views({encoder, *descriptions[i]}, vectors, i, draw.people); });
  Validation result;
  for (const auto& [plain, mirrored] : nearest) {
    result.errors += (plain[1] < plain[0] ? 1 : 0) / static_cast<double>(count);
    result.mirror_gain += (mirrored[1] - mirrored[0] - (plain[1] - plain[0])) / static_cast<double>(count);
  }
  return result;
}

Matrix<std::uint8_t> summaries_of(const EigenfilterEncoder& plain, SamplesView samples,
                                  std::span<const std::size_t> rows) {
  auto summaries = Matrix<std::uint8_t>::uninitialized(rows.size(), eigenfilter::kSummaryBytes);
  parallel_for(rows.size(), [&](std::size_t i) {
    std::vector<std::uint8_t> vector(plain.vector_size());
    plain.write_vector(*plain.describe(samples, rows[i]), vector);
    std::ranges::copy(plain.parts_of(std::span(vector)).summary, summaries.row(i).begin());
  });
  return summaries;
}

/// Principal axes, partly whitened. They are not centred, because neither are the summaries' products.
SummaryAxes learn_sketch(ConstView<std::uint8_t> summaries) {
  constexpr std::size_t kCount = EigenfilterEncoder::kSketchBytes;
  Matrix<float> basis(kCount, eigenfilter::kSummaryBytes);
  std::vector<double> variances(kCount);
  try {
    const Subspace<float> axes = fit_pca(summaries, {.components = kCount}).subspace;
    for (std::size_t a = 0; a < axes.components(); ++a) {
      variances[a] = axes.eigenvalues()[a];
      const auto factor = static_cast<float>(std::pow(variances[a] + 1, -0.25));
      std::ranges::transform(axes.basis().row(a), basis.row(a).begin(), [&](float value) { return factor * value; });
    }
  } catch (const DataError&) {  // The pictures are all alike.
    return {};
  }
  return {
      {std::vector<double>(eigenfilter::kSummaryBytes, eigenfilter::kZeroByte), std::move(basis), std::move(variances)},
      EigenfilterEncoder::kSketchLength};
}

void add_discriminant(const EigenfilterEncoder& plain, SamplesView samples, const Draw& draw,
                      EigenfilterEncoder::Choices& choices) {
  const LdaOptions options{.components = std::min(draw.person_count - 1, EigenfilterEncoder::kMostDiscriminants),
                           .shrinkage = kShrinkage};
  try {
    choices.discriminant = {fit_lda(summaries_of(plain, samples, draw.rows), draw.people, options).subspace,
                            EigenfilterEncoder::kDiscriminantLength};
  } catch (const DataError&) {  // Everybody looks the same, as flat pictures do.
    return;
  }
  // The more images of each person the axes have seen, the more they are trusted.
  const auto images = static_cast<float>(draw.rows.size()) / static_cast<float>(draw.person_count);
  choices.discriminant_weight = kMostWeight * std::min(std::pow(images / kImagesForMostWeight, 2.0F), 1.0F);
}

}  // namespace

std::unique_ptr<Encoder> train_eigenfilter_encoder(const TrainingSet& gallery, const TrainOptions& /*options*/,
                                                   std::vector<std::string>& /*notes*/) {
  const Stage stage("Learning filters");
  const std::vector<std::size_t> order = draw_rows(fingerprints(gallery.samples), gallery.samples.rows());
  const Samples pictures = select_rows(gallery.samples, std::span(order).first(std::min(order.size(), kBankPictures)));
  const auto bank =
      std::make_shared<const eigenfilter::Bank>(eigenfilter::learn_bank(pictures, gallery.layout.shape.value()));

  EigenfilterEncoder::Choices choices;
  const auto memo = std::make_shared<EigenfilterEncoder::Descriptions>();
  gallery.memo = memo;
  const EigenfilterEncoder plain(bank, {}, memo);
  // With many images of each person, more depends on the trial.
  const std::size_t trial_rows =
      std::clamp(16 * order.size() / gallery.person_count(), kFewestTrialRows, kMostTrialRows);
  const Draw trial = draw_people(gallery, order, trial_rows, 5);
  if (trial.person_count > 1) {
    const Validation validation = leave_one_out(plain, gallery.samples, trial);
    choices.mirror = validation.mirror_gain > -kTolerableMirrorLoss;
    if (validation.errors > kTolerableErrors)
      add_discriminant(plain, gallery.samples, draw_people(gallery, order, kDiscriminantRows, 8), choices);
  }
  if (order.size() >= kFewestRowsForSketch) {
    choices.sketch = learn_sketch(summaries_of(plain, gallery.samples, std::span(order).first(kSketchRows)));
  }
  return std::make_unique<EigenfilterEncoder>(bank, std::move(choices), memo);
}

}  // namespace facespace
