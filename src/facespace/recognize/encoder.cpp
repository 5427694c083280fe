#include "facespace/recognize/encoder.hpp"

#include <algorithm>
#include <numeric>

#include "facespace/linalg/point_set.hpp"

namespace facespace {
namespace {

void rank_by_insertion(std::span<const float> least, std::span<Hit> hits) {
  std::size_t filled = 0;
  for (std::uint32_t person = 0; person < least.size(); ++person) {
    if (filled == hits.size()) person += position_of_first_below(least.subspan(person), hits.back().distance);
    if (person == least.size()) return;
    const float distance = least[person];
    std::size_t place = filled < hits.size() ? filled++ : filled - 1;
    for (; place > 0 && distance < hits[place - 1].distance; --place) hits[place] = hits[place - 1];
    hits[place] = {.person = person, .distance = distance};
  }
}

void rank_by_heap(std::span<const float> least, std::span<Hit> hits) {
  std::vector<std::uint32_t> order(least.size());
  std::ranges::iota(order, 0U);
  std::ranges::partial_sort(order, order.begin() + std::ssize(hits), {},
                            [&](std::uint32_t person) { return std::pair(least[person], person); });
  for (std::size_t i = 0; i < hits.size(); ++i) hits[i] = {.person = order[i], .distance = least[order[i]]};
}

}  // namespace

void rank_people(std::span<const float> distances, std::span<const std::size_t> starts, std::span<Hit> hits) {
  std::vector<float> least;
  if (const std::size_t people = starts.size() - 1; people != distances.size()) {
    least.resize(people);
    least_in_groups(distances.data(), starts, least.data());
  }
  (hits.size() <= 64 ? rank_by_insertion : rank_by_heap)(least.empty() ? distances : least, hits);
  for (Hit& hit : hits) {
    const auto own = distances.subspan(starts[hit.person], starts[hit.person + 1] - starts[hit.person]);
    hit.row = starts[hit.person] + (std::min_element(own.begin(), own.end()) - own.begin());
  }
}

void Index::search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
                   std::span<double> /*residuals*/) const {
  auto distances = Matrix<float>::uninitialized(queries.rows(), starts.back());
  compare(queries, distances);
  for (std::size_t i = 0; i < queries.rows(); ++i) rank_people(distances.row(i), starts, hits.row(i));
}

std::vector<std::size_t> starts_of(std::span<const std::uint32_t> people) {
  std::vector<std::size_t> starts;
  for (std::size_t row = 0; row < people.size(); ++row) {
    if (people[row] == starts.size()) starts.push_back(row);
  }
  starts.push_back(people.size());
  return starts;
}

std::vector<std::size_t> one_row_each(std::size_t people) {
  std::vector<std::size_t> starts(people + 1);
  std::ranges::iota(starts, std::size_t{0});
  return starts;
}

}  // namespace facespace
