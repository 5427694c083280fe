#include "facespace/recognize/subspaces/point_search.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "facespace/base/parallel.hpp"

namespace facespace {
namespace {

constexpr std::size_t kGroup = PointSketch::kGroup;
/// With fewer points, or more people asked for, measuring everything is about as quick.
constexpr std::size_t kFewestSketched = 8192;
constexpr std::size_t kMostBoundedHits = 512;
constexpr float kNoBound = std::numeric_limits<float>::infinity();

/// Gives the groups by rising bound, without sorting those that are never asked for.
class GroupQueue {
 public:
  explicit GroupQueue(std::span<float> bounds) : bounds_(bounds), least_((bounds.size() + kRun - 1) / kRun) {
    refresh(0, bounds.size());
  }

  /// The next group and its bound, which is kNoBound once none is left.
  [[nodiscard]] std::pair<std::size_t, float> top() const {
    const std::size_t run = position_of_least(least_);
    return {run * kRun + position_of_least(groups_of(run)), least_[run]};
  }

  void drop(std::size_t first, std::size_t end) {
    std::ranges::fill(bounds_.subspan(first, end - first), kNoBound);
    refresh(first, end);
  }

 private:
  static constexpr std::size_t kRun = 256;

  [[nodiscard]] std::span<const float> groups_of(std::size_t run) const {
    return bounds_.subspan(run * kRun, std::min(kRun, bounds_.size() - run * kRun));
  }

  void refresh(std::size_t first, std::size_t end) {
    for (std::size_t run = first / kRun; run * kRun < end; ++run) {
      least_in_groups(groups_of(run).data(), std::array{std::size_t{0}, groups_of(run).size()}, &least_[run]);
    }
  }

  std::span<float> bounds_;
  std::vector<float> least_;  ///< Of each run of groups.
};

/// The nearest people so far, whatever the order in which their rows are offered.
class Leaders {
 public:
  explicit Leaders(std::span<Hit> hits) : hits_(hits) {}

  /// A row that is further away than this changes nothing.
  [[nodiscard]] float limit() const { return filled_ < hits_.size() ? kNoBound : hits_.back().distance; }

  [[nodiscard]] bool is_nearer_than(std::uint32_t person, float distance) const {
    const std::size_t place = place_of(person);
    return place < filled_ && hits_[place].distance < distance;
  }

  void offer(const Hit& hit) {
    std::size_t place = std::min(place_of(hit.person), hits_.size() - 1);
    if (place < filled_ && !comes_before(hit, hits_[place])) return;
    filled_ = std::max(filled_, place + 1);
    for (; place > 0 && comes_before(hit, hits_[place - 1]); --place) hits_[place] = hits_[place - 1];
    hits_[place] = hit;
  }

 private:
  static bool comes_before(const Hit& a, const Hit& b) {
    return std::tie(a.distance, a.row) < std::tie(b.distance, b.row);
  }

  [[nodiscard]] std::size_t place_of(std::uint32_t person) const {
    return std::ranges::find(hits_.first(filled_), person, &Hit::person) - hits_.begin();
  }

  std::span<Hit> hits_;
  std::size_t filled_ = 0;
};

}  // namespace

PointSearch::PointSearch(std::size_t size, std::size_t dimensions, Norm norm, PointSketch::Source source)
    : size_(size), norm_(norm), source_(std::move(source)) {
  if (size >= kFewestSketched && dimensions <= PointSketch::kMostDimensions && norm != Norm::l1) {
    sketch_.emplace(size, dimensions, source_);
  } else {
    copy_ = PointSet(*source_(0, size).as<float>());
  }
}

void PointSearch::measure(ConstView<float> queries, MatrixView<float> distances) const {
  sketch_ ? measure_some(queries, 0, distances) : copy_.measure(queries, norm_, distances);
}

void PointSearch::measure_some(ConstView<float> queries, std::size_t first, MatrixView<float> distances) const {
  parallel_ranges(distances.cols(), 16 * kGroup, [&](std::size_t begin, std::size_t end) {
    measure_rows(*source_(first + begin, end - begin).as<float>(), queries, norm_,
                 distances.middle_cols(begin, end - begin));
  });
}

void PointSearch::rank(ConstView<float> queries, std::span<const std::size_t> starts, MatrixView<Hit> hits) const {
  if (sketch_ && hits.cols() <= kMostBoundedHits) {
    Matrix<float> bounds = sketch_->lower_bounds(queries);
    for (std::size_t i = 0; i < queries.rows(); ++i) {
      rank_within_bounds(queries.middle_rows(i, 1), bounds.row(i).first(sketch_->groups()), starts, hits.row(i));
    }
  } else {
    auto distances = Matrix<float>::uninitialized(queries.rows(), size_);
    measure(queries, distances);
    for (std::size_t i = 0; i < queries.rows(); ++i) rank_people(distances.row(i), starts, hits.row(i));
  }
}

void PointSearch::find_nearest_rows(ConstView<float> queries, std::span<const std::size_t> starts,
                                    MatrixView<Hit> hits) const {
  auto distances = Matrix<float>::uninitialized(sketch_ ? 1 : queries.rows(), size_);
  if (!sketch_) measure(queries, distances);
  for (std::size_t i = 0; i < queries.rows(); ++i) {
    for (Hit& hit : hits.row(i)) {
      const std::size_t first = starts[hit.person];
      const std::span<float> own = distances.row(sketch_ ? 0 : i).subspan(first, starts[hit.person + 1] - first);
      if (sketch_) measure_some(queries.middle_rows(i, 1), first, as_row(own));
      hit.row = first + position_of_least(own);
    }
  }
}

void PointSearch::rank_within_bounds(ConstView<float> query, std::span<float> bounds,
                                     std::span<const std::size_t> starts, std::span<Hit> hits) const {
  GroupQueue queue(bounds);
  Leaders leaders(hits);
  std::array<float, kGroup> distances{};
  while (true) {
    auto [group, bound] = queue.top();
    if (norm_ == Norm::squared_l2) bound *= bound;
    if (bound == kNoBound || bound > leaders.limit()) return;
    const std::size_t first = group * kGroup;
    const std::size_t end = std::min(first + kGroup, size_);
    auto person = static_cast<std::uint32_t>(std::ranges::upper_bound(starts, first) - starts.begin() - 1);
    if (end <= starts[person + 1] && leaders.is_nearer_than(person, bound)) {
      // No group that is left can bring this person nearer, so those that are theirs alone go at once.
      queue.drop((starts[person] + kGroup - 1) / kGroup, std::max(starts[person + 1] / kGroup, group + 1));
      continue;
    }
    queue.drop(group, group + 1);
    measure_some(query, first, {distances.data(), 1, end - first});
    for (auto row = static_cast<std::uint32_t>(first); row < end; ++row) {
      if (row == starts[person + 1]) ++person;
      if (!(distances[row - first] > leaders.limit())) leaders.offer({person, row, distances[row - first]});
    }
  }
}

}  // namespace facespace
