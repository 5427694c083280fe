#include "facespace/recognize/eigenfilters/index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "facespace/base/parallel.hpp"
#include "facespace/linalg/point_set.hpp"
#include "facespace/recognize/calibration.hpp"
#include "facespace/recognize/eigenfilters/query.hpp"

namespace facespace {
namespace {

using Places = std::vector<std::uint32_t>;

constexpr float kNever = std::numeric_limits<float>::infinity();
constexpr std::size_t kRowsAfterSketches = 1500;
constexpr std::size_t kFewestFullMatches = 28;
constexpr std::size_t kSparePeople = 4;

/// The places of the `count` lowest finite values, in no order.
Places lowest(std::span<const float> values, std::size_t count) {
  std::vector<std::pair<float, std::uint32_t>> kept;
  float bar = kNever;
  const auto prune = [&] {
    std::ranges::nth_element(kept, kept.begin() + static_cast<std::ptrdiff_t>(count - 1));
    kept.resize(count);
    bar = kept.back().first;
  };
  for (std::uint32_t place = 0; place < values.size(); ++place) {
    if (values[place] >= bar) continue;
    kept.emplace_back(values[place], place);
    if (kept.size() == 3 * count) prune();
  }
  if (kept.size() > count) prune();
  Places places(kept.size());
  std::ranges::transform(kept, places.begin(), [](const auto& entry) { return entry.second; });
  return places;
}

/// Ascending places of low `values`, which `starts` divides among people: the `count` lowest, the lowest of
/// each of the first `people`, and some that are not the leader's, so that a rival is measured as carefully.
Places shortlist(std::span<float> values, std::span<const std::size_t> starts, std::size_t count, std::size_t people) {
  const auto own = [&](std::size_t person) { return values.first(starts[person + 1]).subspan(starts[person]); };
  std::vector<float> least(starts.size() - 1);
  least_in_groups(values.data(), starts, least.data());
  Places places = lowest(values, count);
  for (const std::uint32_t person : lowest(least, people)) {
    places.push_back(starts[person] + position_of_least(own(person)));
  }
  if (const std::span<float> leader = own(position_of_least(least)); leader.size() > count / 2) {
    std::ranges::fill(leader, kNever);
    std::ranges::copy(lowest(values, count / 2), std::back_inserter(places));
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

/// The people that ascending rows belong to.
struct Groups {
  Groups(std::span<const std::uint32_t> rows, std::span<const std::size_t> all_starts) {
    auto end = all_starts.begin();  // Of the current person's rows.
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] < *end) continue;
      end = rows[i] < end[1] ? end + 1 : std::upper_bound(end, all_starts.end(), rows[i]);
      people.push_back(end - all_starts.begin() - 1);
      starts.push_back(i);
    }
    starts.push_back(rows.size());
  }

  Places people;
  std::vector<std::size_t> starts;  ///< Among `rows`.
};

class EigenfilterIndex final : public Index {
 public:
  EigenfilterIndex(const EigenfilterEncoder& encoder, const Samples& vectors)
      : encoder_(encoder),
        owned_(vectors.owner() ? vectors : Samples(vectors.to<std::uint8_t>())),
        vectors_(*owned_.as<std::uint8_t>()),
        all_rows_(vectors.rows()) {
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
    const std::size_t bytes = encoder.choices().sketch.size();
    if (bytes != 0 && vectors.rows() > 2 * kRowsAfterSketches) {
      sketches_ = Matrix<std::uint8_t>::copy_of(vectors_.middle_cols(vectors_.cols() - bytes, bytes));
    }
  }

  void compare(SamplesView queries, MatrixView<float> distances) const override {
    const std::vector<StoredView> views = all_views(vectors_.rows(), encoder_.choices().mirror);
    parallel_for(queries.rows(), [&](std::size_t q) {
      const std::vector<float> found = prepare(queries, q).distances(vectors_, views);
      const std::span<float> least = distances.row(q);
      std::ranges::fill(least, kNever);
      for (std::size_t i = 0; i < views.size(); ++i) least[views[i].row] = std::min(least[views[i].row], found[i]);
    });
  }

  void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
              std::span<double> /*residuals*/) const override {
    parallel_for(queries.rows(), [&](std::size_t q) {
      const EigenfilterQuery query = prepare(queries, q);
      const std::vector<StoredView> views =
          likely_views(query, starts, std::max(hits.cols(), kCohort + 1) + kSparePeople);
      Places rows(views.size());
      std::ranges::transform(views, rows.begin(), &StoredView::row);
      const Groups groups(rows, starts);
      rank_people(query.distances(vectors_, views), groups.starts, hits.row(q));
      for (Hit& hit : hits.row(q)) hit = {groups.people[hit.person], rows[hit.row], hit.distance};
    });
  }

 private:
  [[nodiscard]] EigenfilterQuery prepare(SamplesView queries, std::size_t row) const {
    return {encoder_, encoder_.bank().describe(queries.middle_rows(row, 1))};
  }

  /// In the order of the rows, and of at least `people` people if there are as many.
  [[nodiscard]] std::vector<StoredView> likely_views(const EigenfilterQuery& query, std::span<const std::size_t> starts,
                                                     std::size_t people) const {
    Places sifted;
    if (sketches_.rows() != 0) {
      std::vector<float> values = query.sketch_distances(sketches_, all_rows_);
      sifted = shortlist(values, starts, kRowsAfterSketches + values.size() / 64, 2 * people);
    }
    const Places& rows = sifted.empty() ? all_rows_ : sifted;
    Matrix<float> values = query.rough_distances(vectors_, rows);
    Groups groups(rows, starts);
    for (std::size_t& start : groups.starts) start *= values.cols();
    const std::size_t count =
        std::max(kFewestFullMatches + static_cast<std::size_t>(std::sqrt(values.size())), 2 * people) +
        sketches_.rows() / 160;
    std::vector<StoredView> views;
    for (const std::uint32_t place : shortlist(values.values(), groups.starts, count, people)) {
      views.push_back({rows[place / 2], place % 2 == 1});
    }
    return views;
  }

  const EigenfilterEncoder& encoder_;
  Samples owned_;
  ConstView<std::uint8_t> vectors_;
  Places all_rows_;
  Matrix<std::uint8_t> sketches_;  ///< Side by side, for a quick pass; none unless the gallery is large.
};

}  // namespace

std::unique_ptr<Index> make_eigenfilter_index(const EigenfilterEncoder& encoder, const Samples& vectors) {
  return std::make_unique<EigenfilterIndex>(encoder, vectors);
}

}  // namespace facespace
