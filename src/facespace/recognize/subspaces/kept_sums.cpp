#include "facespace/recognize/subspaces/kept_sums.hpp"

#include <unordered_map>

#include "facespace/base/parallel.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/decomposition.hpp"

namespace facespace {
namespace {

constexpr std::size_t kFewestKeptRows = 512;

/// Which rows were summed before.
struct RowHistory {
  std::vector<std::size_t> old_rows;
  std::vector<std::size_t> places;  ///< Of the old rows, among the earlier samples.
  std::vector<std::size_t> new_rows;
};

RowHistory history_of(std::span<const std::uint64_t> prints, std::span<const std::uint64_t> earlier) {
  std::unordered_map<std::uint64_t, std::size_t> place_of;
  for (std::size_t place = 0; place < earlier.size(); ++place) place_of[earlier[place]] = place;
  RowHistory history;
  for (std::size_t row = 0; row < prints.size(); ++row) {
    const auto found = place_of.find(prints[row]);
    (found != place_of.end() ? history.old_rows : history.new_rows).push_back(row);
    if (found != place_of.end()) history.places.push_back(found->second);
  }
  return history;
}

/// Centring took t[i] + t[j] from each product, for some t. One old row is summed again to find t, and
/// rounding then restores the integers.
Matrix<double> updated_products(ConstView<std::uint8_t> samples, ConstView<double> centred, const RowHistory& history) {
  const std::vector<std::size_t>& old_rows = history.old_rows;
  const std::vector<std::size_t>& places = history.places;
  std::vector<std::size_t> summed = history.new_rows;
  summed.push_back(old_rows[0]);
  const Matrix<double> fresh = exact_products(samples, *select_rows(samples, summed).as<std::uint8_t>());
  const auto taken_with_first = [&](std::size_t i) {
    return fresh(old_rows[i], summed.size() - 1) - centred(places[0], places[i]);
  };
  std::vector<double> taken(old_rows.size());
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = taken_with_first(i) - taken_with_first(0) / 2;

  auto products = Matrix<double>::uninitialized(samples.rows(), samples.rows());
  parallel_ranges(taken.size(), grain_for(taken.size()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t j = 0; j < taken.size(); ++j) {
        const double and_a_half = centred(places[i], places[j]) + taken[i] + taken[j] + 0.5;
        products(old_rows[i], old_rows[j]) = static_cast<double>(static_cast<std::int64_t>(and_a_half));
      }
    }
  });
  for (std::size_t row = 0; row < samples.rows(); ++row) {
    for (std::size_t k = 0; k < summed.size(); ++k) products(row, summed[k]) = products(summed[k], row) = fresh(row, k);
  }
  return products;
}

}  // namespace

std::shared_ptr<const KeptSums> sums_worth_keeping(SamplesView samples, const KeptSums* earlier) {
  const auto* bytes = samples.as<std::uint8_t>();
  const std::size_t count = samples.rows();
  if (bytes == nullptr || count < kFewestKeptRows || count * sizeof(double) > samples.cols()) return nullptr;
  auto sums = std::make_shared<KeptSums>(KeptSums{fingerprints(samples)});
  const RowHistory history = earlier != nullptr ? history_of(sums->prints, earlier->prints) : RowHistory();
  // A new row costs twice its share of a triangle.
  if (history.old_rows.size() <= 2 * history.new_rows.size()) {
    sums->moments = checked_moments(samples);
    return sums;
  }
  sums->moments = {count, column_sums(samples), updated_products(*bytes, earlier->moments.matrix, history), true};
  for (double& value : sums->moments.mean) value /= static_cast<double>(count);
  centre_exact_gram(sums->moments.matrix);
  require_variance(totals_of(sums->moments, samples));
  return sums;
}

}  // namespace facespace
