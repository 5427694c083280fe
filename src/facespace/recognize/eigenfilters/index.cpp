#include "facespace/recognize/eigenfilters/index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "facespace/base/parallel.hpp"
#include "facespace/recognize/cohort.hpp"
#include "facespace/recognize/eigenfilters/query.hpp"
#include "facespace/recognize/eigenfilters/shortlist.hpp"

namespace facespace {
namespace {

constexpr float kNever = std::numeric_limits<float>::infinity();
constexpr std::size_t kRowsAfterSketches = 1500;
constexpr std::size_t kFewestFullMatches = 28;
constexpr std::size_t kSparePeople = 4;
// In a large gallery, the first three passes each hand on one more for so many rows. Chosen to keep over 99% of top
// answers, on the half of the people that benchmarks/eigenfilters.py does not enrol.
constexpr std::size_t kRowsPerSummary = 24;
constexpr std::size_t kRowsPerPartialMatch = 80;
constexpr std::size_t kRowsPerFullMatch = 1500;

Places rows_of(std::span<const StoredView> views) {
  Places rows(views.size());
  std::ranges::transform(views, rows.begin(), &StoredView::row);
  return rows;
}

class EigenfilterIndex final : public Index {
 public:
  EigenfilterIndex(const EigenfilterEncoder& encoder, const Samples& vectors)
      : encoder_(encoder),
        owned_(vectors.owner() ? vectors : Samples(vectors.to<std::uint8_t>())),
        vectors_(*owned_.as<std::uint8_t>()),
        all_rows_(vectors.rows()) {
    std::ranges::iota(all_rows_, 0);
    const std::size_t bytes = encoder.choices().sketch.size();
    if (bytes != 0 && vectors.rows() > 2 * kRowsAfterSketches) {
      sketches_ = eigenfilter::Sketches(vectors_.middle_cols(vectors_.cols() - bytes, bytes));
    }
  }

  void compare(SamplesView queries, MatrixView<float> distances) const override { measure(queries, distances, true); }
  void compare_without_labels(SamplesView queries, MatrixView<float> distances) const override {
    measure(queries, distances, false);
  }

  void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
              std::span<double> /*residuals*/) const override {
    parallel_for(queries.rows(), [&](std::size_t q) {
      const EigenfilterQuery query = query_for(queries, q);
      const std::vector<StoredView> views =
          likely_views(query, starts, std::max(hits.cols(), kCohort + 1) + kSparePeople);
      const Places rows = rows_of(views);
      const RowGroups groups(rows, starts);
      rank_people(query.distances(vectors_, views), groups.starts, hits.row(q));
      for (Hit& hit : hits.row(q)) {
        hit = {groups.people[hit.person], rows[hit.row], hit.distance, query.by_labels(vectors_.row(rows[hit.row]))};
      }
    });
  }

 private:
  void measure(SamplesView queries, MatrixView<float> distances, bool with_labels) const {
    const std::vector<StoredView> views = all_views(vectors_.rows(), encoder_.choices().mirror);
    parallel_for(queries.rows(), [&](std::size_t q) {
      const EigenfilterQuery query = query_for(queries, q);
      const std::vector<float> found = query.distances(vectors_, views);
      const std::span<float> least = distances.row(q);
      std::ranges::fill(least, kNever);
      for (std::size_t i = 0; i < views.size(); ++i) least[views[i].row] = std::min(least[views[i].row], found[i]);
      for (std::size_t row = 0; !with_labels && row < least.size(); ++row) {
        least[row] = std::max(least[row] - query.by_labels(vectors_.row(row)), 0.0F);
      }
    });
  }

  [[nodiscard]] EigenfilterQuery query_for(SamplesView queries, std::size_t row) const {
    return {encoder_, *encoder_.describe(queries, row)};
  }

  /// In the order of the rows, and of at least `people` people if there are as many. In a large gallery each of
  /// three passes is dearer than the one before, and hands fewer on.
  [[nodiscard]] std::vector<StoredView> likely_views(const EigenfilterQuery& query, std::span<const std::size_t> starts,
                                                     std::size_t people) const {
    const auto full_matches = [&](std::size_t rows) {
      return std::max(kFewestFullMatches + static_cast<std::size_t>(std::sqrt(2 * rows)), 2 * people);
    };
    const std::size_t size = vectors_.rows();
    if (sketches_.size() == 0) return by_summaries(query, all_rows_, starts, full_matches(size), people).views;
    const std::vector<float> values = query.sketch_distances(sketches_);
    const Places rows = shortlist(values, all_rows_, starts, kRowsAfterSketches + size / kRowsPerSummary, 2 * people);
    const std::size_t count = full_matches(rows.size()) + size / kRowsPerFullMatch;
    return by_some_lines(query, by_summaries(query, rows, starts, count + size / kRowsPerPartialMatch, people), starts,
                         count, people);
  }

  struct RoughViews {
    std::vector<StoredView> views;
    std::vector<float> distances;
  };

  [[nodiscard]] RoughViews by_summaries(const EigenfilterQuery& query, const Places& rows,
                                        std::span<const std::size_t> starts, std::size_t count,
                                        std::size_t people) const {
    const Matrix<float> values = query.rough_distances(vectors_, rows);
    Places twice(values.size());
    for (std::size_t place = 0; place < twice.size(); ++place) twice[place] = rows[place / 2];
    RoughViews kept;
    for (const std::uint32_t place : shortlist(values.values(), twice, starts, count, people)) {
      kept.views.push_back({rows[place / 2], place % 2 == 1});
      kept.distances.push_back(values.data()[place]);
    }
    return kept;
  }

  /// The two estimates err in different ways, so their sum is better than either.
  [[nodiscard]] std::vector<StoredView> by_some_lines(const EigenfilterQuery& query, const RoughViews& rough,
                                                      std::span<const std::size_t> starts, std::size_t count,
                                                      std::size_t people) const {
    std::vector<float> values = query.distances(vectors_, rough.views, eigenfilter::Lines::every_third);
    std::ranges::transform(values, rough.distances, values.begin(), std::plus());
    std::vector<StoredView> kept;
    for (const std::uint32_t place : shortlist(values, rows_of(rough.views), starts, count, people)) {
      kept.push_back(rough.views[place]);
    }
    return kept;
  }

  const EigenfilterEncoder& encoder_;
  Samples owned_;
  ConstView<std::uint8_t> vectors_;
  Places all_rows_;
  eigenfilter::Sketches sketches_;  ///< None unless the gallery is large.
};

}  // namespace

std::unique_ptr<Index> make_eigenfilter_index(const EigenfilterEncoder& encoder, const Samples& vectors) {
  return std::make_unique<EigenfilterIndex>(encoder, vectors);
}

}  // namespace facespace
