#include "facespace/recognize/subspaces/kept_sums.hpp"

#include <cstring>
#include <limits>
#include <unordered_map>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/decomposition.hpp"

namespace facespace {
namespace {

using SharedSums = std::shared_ptr<const KeptSums>;

constexpr std::size_t kNarrowSum = 4;
constexpr std::size_t kWideSum = 6;

constexpr std::size_t place_in_triangle(std::size_t row, std::size_t col) { return row * (row + 1) / 2 + col; }
constexpr std::size_t triangle_cols(std::size_t side, std::size_t sum_bytes) { return (side + 1) * sum_bytes / 2; }

/// Gives the entry (row, col) of a triangle, for col ≤ row.
auto entries_of(SamplesView triangle) {
  const bool narrow = triangle.cols() == triangle_cols(triangle.rows(), kNarrowSum);
  return [narrow, bytes = triangle.as<std::uint8_t>()->data()](std::size_t row, std::size_t col) {
    const std::uint8_t* start = bytes + place_in_triangle(row, col) * (narrow ? kNarrowSum : kWideSum);
    std::uint32_t low = 0;
    std::uint16_t high = 0;
    std::memcpy(&low, start, sizeof low);
    if (!narrow) std::memcpy(&high, start + sizeof low, sizeof high);
    return std::int64_t{high} << 32 | low;
  };
}

/// Each `entry(row, col)` is a sum of `terms` products of bytes.
template <class Entry>
Samples make_triangle(std::size_t side, std::size_t terms, Entry entry) {
  const bool narrow = terms * 255 * 255 <= std::numeric_limits<std::uint32_t>::max();
  auto triangle = Matrix<std::uint8_t>::uninitialized(side, triangle_cols(side, narrow ? kNarrowSum : kWideSum));
  const auto fill = [&]<std::size_t kBytes>(std::size_t row) {
    std::uint8_t* sums = triangle.data() + place_in_triangle(row, 0) * kBytes;
    for (std::size_t col = 0; col <= row; ++col) {
      const auto sum = static_cast<std::int64_t>(entry(row, col));
      std::memcpy(sums + col * kBytes, &sum, kBytes);
    }
  };
  parallel_ranges(side, grain_for(side), [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      narrow ? fill.template operator()<kNarrowSum>(row) : fill.template operator()<kWideSum>(row);
    }
  });
  return triangle;
}

SharedSums sum_afresh(ConstView<std::uint8_t> samples, std::vector<std::uint64_t> prints, bool of_columns) {
  const std::size_t side = of_columns ? samples.cols() : samples.rows();
  auto lower = Matrix<double>::uninitialized(side, side);
  exact_gram(samples, of_columns, lower);
  if (of_columns) std::ranges::sort(prints);
  return std::make_shared<KeptSums>(
      std::move(prints), make_triangle(side, of_columns ? samples.rows() : samples.cols(), lower.const_view()));
}

/// Which rows were summed before. An earlier row stands for one row only.
struct RowHistory {
  static constexpr std::size_t kNew = std::numeric_limits<std::size_t>::max();

  RowHistory(std::span<const std::uint64_t> prints, std::span<const std::uint64_t> earlier) {
    std::unordered_multimap<std::uint64_t, std::size_t> place_of(earlier.size());
    for (std::size_t place = 0; place < earlier.size(); ++place) place_of.emplace(earlier[place], place);
    for (const std::uint64_t print : prints) {
      const auto found = place_of.find(print);
      if (found == place_of.end()) new_rows.push_back(places.size());
      places.push_back(found == place_of.end() ? kNew : found->second);
      if (found != place_of.end()) place_of.erase(found);
    }
  }

  std::vector<std::size_t> places;  ///< Of each row among the earlier ones, or kNew.
  std::vector<std::size_t> new_rows;
};

SharedSums updated_gram(ConstView<std::uint8_t> samples, std::vector<std::uint64_t> prints, const KeptSums& earlier) {
  const RowHistory history(prints, earlier.prints);
  // A new row costs twice its share of a triangle.
  if (3 * history.new_rows.size() > samples.rows()) return sum_afresh(samples, std::move(prints), false);
  const Matrix<double> fresh = exact_products(samples, *select_rows(samples, history.new_rows).as<std::uint8_t>());
  std::vector<std::size_t> column(samples.rows());
  for (std::size_t k = 0; k < history.new_rows.size(); ++k) column[history.new_rows[k]] = k;
  const auto entry = [&, old = entries_of(earlier.triangle)](std::size_t row, std::size_t col) {
    const std::size_t a = history.places[row];
    const std::size_t b = history.places[col];
    if (a == RowHistory::kNew) return static_cast<std::int64_t>(fresh(col, column[row]));
    if (b == RowHistory::kNew) return static_cast<std::int64_t>(fresh(row, column[col]));
    return old(std::max(a, b), std::min(a, b));
  };
  return std::make_shared<KeptSums>(std::move(prints), make_triangle(samples.rows(), samples.cols(), entry));
}

SharedSums updated_scatter(ConstView<std::uint8_t> samples, std::vector<std::uint64_t> prints,
                           const SharedSums& earlier) {
  const std::vector<std::size_t> new_rows = RowHistory(prints, earlier->prints).new_rows;
  // A row that is gone cannot be taken out.
  if (samples.rows() - new_rows.size() < earlier->prints.size()) return sum_afresh(samples, std::move(prints), true);
  if (new_rows.empty()) return earlier;
  const Samples added = select_rows(samples, new_rows);
  return added_up(*earlier, *sum_afresh(*added.as<std::uint8_t>(), fingerprints(added), true));
}

bool worth_keeping(std::size_t side, std::size_t terms) { return side >= 512 && 8 * side <= terms; }

}  // namespace

Moments KeptSums::moments(SamplesView samples) const {
  const std::size_t side = triangle.rows();
  const auto count = static_cast<double>(samples.rows());
  const std::vector<double> totals = column_sums(samples);
  Moments result{samples.rows(), totals, Matrix<double>::uninitialized(side, side), side < samples.cols()};
  for (double& value : result.mean) value /= count;
  parallel_ranges(side, grain_for(side), [&, entry = entries_of(triangle)](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t col = 0; col <= row; ++col) result.matrix(row, col) = static_cast<double>(entry(row, col));
    }
  });
  centre_exact_sums(result, totals);
  require_variance(totals_of(result, samples));
  return result;
}

bool KeptSums::worth_storing(std::size_t dimensions) const {
  constexpr double kQuickSumming = 0x1p33;  // Products of bytes.
  const auto values = static_cast<double>(prints.size() * dimensions);
  const auto side = static_cast<double>(triangle.rows());
  return values * side > kQuickSumming && 6 * side * static_cast<double>(triangle.cols()) <= values;
}

void KeptSums::save(Archive& archive) const {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(prints.data());
  archive.put("sums.prints", Matrix<std::uint8_t>::copy_of(MatrixView(bytes, prints.size(), sizeof prints[0])));
  archive.put("sums.triangle", triangle);
}

SharedSums KeptSums::load(const Archive& archive) {
  if (!archive.has("sums.triangle")) return nullptr;
  const Samples& triangle = archive.array("sums.triangle");
  const auto holds = [&](std::size_t bytes) { return triangle.cols() == triangle_cols(triangle.rows(), bytes); };
  Archive::expect(triangle.as<std::uint8_t>() != nullptr && (holds(kNarrowSum) || holds(kWideSum)), "sums.triangle");
  std::vector<std::uint64_t> prints(archive.array("sums.prints").rows());
  const auto stored = archive.view<std::uint8_t>("sums.prints", prints.size(), sizeof prints[0]);
  std::copy_n(stored.data(), stored.rows() * stored.cols(), reinterpret_cast<std::uint8_t*>(prints.data()));
  return std::make_shared<KeptSums>(std::move(prints), triangle);
}

SharedSums sums_worth_keeping(SamplesView samples, const SharedSums& earlier) {
  const auto* bytes = samples.as<std::uint8_t>();
  const bool of_columns = worth_keeping(samples.cols(), samples.rows());
  if (bytes == nullptr || !(of_columns || worth_keeping(samples.rows(), samples.cols()))) return nullptr;
  const Stage stage("Summing");
  if (earlier) {
    const std::size_t side = earlier->triangle.rows();
    if (of_columns && side == samples.cols()) return updated_scatter(*bytes, fingerprints(samples), earlier);
    if (!of_columns && side < samples.cols() && side == earlier->prints.size()) {
      return updated_gram(*bytes, fingerprints(samples), *earlier);
    }
  }
  return sum_afresh(*bytes, fingerprints(samples), of_columns);
}

SharedSums partial_sums(SamplesView samples, std::size_t total) {
  const auto* bytes = samples.as<std::uint8_t>();
  if (bytes == nullptr || !worth_keeping(samples.cols(), total)) return nullptr;
  return sum_afresh(*bytes, fingerprints(samples), true);
}

SharedSums added_up(const KeptSums& a, const KeptSums& b) {
  std::vector<std::uint64_t> prints(a.prints.size() + b.prints.size());
  std::ranges::merge(a.prints, b.prints, prints.begin());
  const auto entry = [first = entries_of(a.triangle), second = entries_of(b.triangle)](
                         std::size_t row, std::size_t col) { return first(row, col) + second(row, col); };
  Samples triangle = make_triangle(a.triangle.rows(), prints.size(), entry);
  return std::make_shared<KeptSums>(std::move(prints), std::move(triangle));
}

}  // namespace facespace
