#include "facespace/recognize/eigenfilters/shortlist.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "facespace/linalg/point_set.hpp"

namespace facespace {
namespace {

constexpr float kUnwanted = std::numeric_limits<float>::infinity();

/// The value with `rank` others before it.
float value_of_rank(std::vector<float> values, std::size_t rank) {
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

Places places_below(std::span<const float> values, float bar) {
  constexpr std::size_t kRun = 256;
  Places places;
  std::array<std::uint32_t, kRun> found{};
  for (std::size_t first = 0; first < values.size(); first += kRun) {
    std::size_t count = 0;
    for (std::size_t place = first; place < std::min(first + kRun, values.size()); ++place) {
      found[count] = place;  // Without a branch, which would often be mispredicted.
      count += values[place] < bar ? 1 : 0;
    }
    places.insert(places.end(), found.begin(), found.begin() + count);
  }
  return places;
}

/// From a sample, a bar that somewhat more than `count` values are likely to be below.
float likely_bar(std::span<const float> values, std::size_t count) {
  constexpr std::size_t kStep = 17;
  std::vector<float> sample;
  for (std::size_t place = 0; place < values.size(); place += kStep) sample.push_back(values[place]);
  const std::size_t rank = count / kStep + count / kStep / 5 + 8;
  return rank < sample.size() ? value_of_rank(std::move(sample), rank) : kUnwanted;
}

/// The ascending places of the `count` lowest finite values; of equal ones, the first.
Places lowest(std::span<const float> values, std::size_t count) {
  Places places = places_below(values, likely_bar(values, count));
  if (places.size() < count) places = places_below(values, kUnwanted);
  if (places.size() <= count) return places;
  std::vector<float> kept(places.size());
  std::ranges::transform(places, kept.begin(), [&](std::uint32_t place) { return values[place]; });
  const float bar = value_of_rank(kept, count - 1);
  auto ties =
      static_cast<std::ptrdiff_t>(count) - std::ranges::count_if(kept, [&](float value) { return value < bar; });
  std::erase_if(places,
                [&](std::uint32_t place) { return values[place] > bar || (values[place] == bar && --ties < 0); });
  return places;
}

/// The place of the lowest value of each of the first `people`.
Places lowest_of_people(std::span<const float> values, std::span<const std::size_t> starts, std::size_t people) {
  std::vector<float> least(starts.size() - 1);
  least_in_groups(values.data(), starts, least.data());
  Places places = lowest(least, people);
  for (std::uint32_t& place : places) {
    place = starts[place] + position_of_least(values.first(starts[place + 1]).subspan(starts[place]));
  }
  return places;
}

}  // namespace

RowGroups::RowGroups(std::span<const std::uint32_t> rows, std::span<const std::size_t> all_starts) {
  auto end = all_starts.begin();  // Of the current person's rows.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < *end) continue;
    // Everybody has a row, which bounds how many people can lie between.
    const auto most = static_cast<std::ptrdiff_t>(rows[i] - *end + 1);
    end = std::upper_bound(end, end + std::min(most, all_starts.end() - end), rows[i]);
    people.push_back(end - all_starts.begin() - 1);
    starts.push_back(i);
  }
  starts.push_back(rows.size());
}

Places shortlist(std::span<const float> values, std::span<const std::uint32_t> rows,
                 std::span<const std::size_t> starts, std::size_t count, std::size_t people) {
  const auto row_at = [&](std::uint32_t place) { return rows[place]; };
  const auto end_of_owner = [&](std::uint32_t place) { return std::ranges::upper_bound(starts, rows[place]); };
  Places places = lowest(values, count);
  std::size_t seen = 0;
  for (auto next = places.begin(); next != places.end() && seen < people; ++seen) {
    next = std::ranges::lower_bound(next, places.end(), *end_of_owner(*next), {}, row_at);
  }
  Places more = seen < people ? lowest_of_people(values, RowGroups(rows, starts).starts, people) : Places();

  const auto leader = end_of_owner(std::ranges::min(places, {}, [&](std::uint32_t place) { return values[place]; }));
  const std::span own(std::ranges::lower_bound(rows, leader[-1]), std::ranges::lower_bound(rows, *leader));
  if (own.size() > count / 2) {
    std::vector<float> others(values.begin(), values.end());
    std::fill_n(others.begin() + (own.data() - rows.data()), own.size(), kUnwanted);
    std::ranges::copy(lowest(others, count / 2), std::back_inserter(more));
  }
  if (more.empty()) return places;
  std::ranges::copy(more, std::back_inserter(places));
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

}  // namespace facespace
