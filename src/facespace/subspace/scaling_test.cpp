#include <cmath>
#include <map>

#include "facespace/base/memory.hpp"
#include "facespace/base/random.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/subspace/stream_plan.hpp"
#include "facespace/subspace/streaming.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::largest_difference;
using testing::refuses;

struct Labelled {
  Samples samples;
  std::vector<std::uint32_t> classes;
};

/// Rows with a falling spectrum, in which later classes turn up late and earlier ones come back.
template <class T>
Labelled labelled_rows(std::size_t rows, std::size_t cols, std::uint32_t classes, double offset = 128) {
  Random random(rows + cols);
  Labelled data;
  const Matrix<double> centres = testing::gaussian_matrix(classes, cols, 1);
  auto values = Matrix<T>::uninitialized(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t newest = i * classes / rows;
    data.classes.push_back(i % 2 == 0 ? newest : random.below(newest + 1));
    for (std::size_t j = 0; j < cols; ++j) {
      const double noise = random.uniform(-100, 100) / std::sqrt(1.0 + static_cast<double>(j));
      values(i, j) = static_cast<T>(offset + 2 * centres(data.classes[i], j) + noise);
    }
  }
  data.samples = std::move(values);
  return data;
}

Statistics statistics_of(const Labelled& data, std::size_t begin, std::size_t end) {
  std::map<std::uint32_t, std::uint32_t> numbers;
  std::vector<std::uint32_t> of_row;
  Classes classes;
  for (std::size_t i = begin; i < end; ++i) {
    const auto [place, is_new] = numbers.try_emplace(data.classes[i], numbers.size());
    if (is_new) classes.names.push_back(std::to_string(data.classes[i]));
    of_row.push_back(place->second);
  }
  classes.of_row = of_row;
  return Statistics::of({data.samples.middle_rows(begin, end - begin), nullptr}, classes);
}

void expect_same(const Subspace<double>& a, const Subspace<double>& b, double tolerance = 1e-8) {
  EXPECT_LT(largest_difference(as_row(a.mean()), as_row(b.mean())), tolerance);
  EXPECT_LT(largest_difference(as_row(a.eigenvalues()), as_row(b.eigenvalues())), tolerance * b.eigenvalues()[0]);
  EXPECT_LT(largest_difference(a.basis(), b.basis()), tolerance);
}

void expect_joint_fit(const Statistics& merged, const Labelled& data) {
  expect_same(merged.pca<double>({10}).subspace, fit_pca<double>(data.samples, {10}).subspace);
  for (const LdaOptions& options : {LdaOptions{}, LdaOptions{.shrinkage = 0.3, .weights = ClassWeights::equal}}) {
    expect_same(merged.lda<double>(options).subspace, fit_lda<double>(data.samples, data.classes, options).subspace);
  }
}

Statistics through_bytes(const Statistics& statistics) {
  return Statistics::from_archive(archive_from_bytes(archive_to_bytes(statistics.to_archive())));
}

TEST(Statistics, MergesEqualTheJointFitInAnyGrouping) {
  // Always fewer samples than values, fewer only in the parts, always more, and more classes than values.
  for (const auto& [cols, classes] : {std::pair{200, 6}, {70, 6}, {12, 6}, {12, 20}}) {
    for (const Labelled& data :
         {labelled_rows<std::uint8_t>(108, cols, classes), labelled_rows<float>(108, cols, classes, 1e5),
          labelled_rows<double>(108, cols, classes)}) {
      const Statistics a = statistics_of(data, 0, 20), b = statistics_of(data, 20, 55),
                       c = statistics_of(data, 55, 108);
      expect_joint_fit(a.merged(b).merged(c), data);
      expect_joint_fit(through_bytes(c.merged(a)).merged(through_bytes(b)), data);
      expect_joint_fit(b.compacted(1).merged(through_bytes(c.compacted(1)).merged(a)), data);
      expect_same(b.merged(c.merged(a)).lda<double>({.textbook = true}).subspace,
                  fit_lda<double>(data.samples, data.classes, {.textbook = true}).subspace, 1e-6);
    }
  }
}

TEST(Statistics, TakesAnyBatchesAndWaitsForASecondClass) {
  const Labelled data = labelled_rows<double>(108, 30, 4);
  for (const bool compact : {false, true}) {
    Statistics all = statistics_of(data, 0, 1);
    if (compact) all = through_bytes(all.compacted(1));
    all = all.merged(statistics_of(data, 1, 8)).merged(through_bytes(statistics_of(data, 8, 8)));
    EXPECT_TRUE(refuses<DataError>([&] { (void)all.lda(); }, {"only one"}));
    expect_joint_fit(all.merged(statistics_of(data, 8, 108)), data);
  }
}

TEST(Statistics, MergesBytesWithReals) {
  const Labelled bytes = labelled_rows<std::uint8_t>(90, 12, 3);
  const Labelled reals{bytes.samples.to<double>(), bytes.classes};
  expect_joint_fit(statistics_of(bytes, 0, 40).merged(statistics_of(reals, 40, 90)), bytes);
  expect_joint_fit(statistics_of(reals, 0, 40).merged(statistics_of(bytes, 40, 90)), bytes);
}

// Case 44.
TEST(Statistics, AMillionBytesRowsGiveTheSameBitsInBatches) {
  const Matrix<std::uint8_t> rows = testing::random_bytes(1'000'000, 8, 3);
  const Pca<double> whole = fit_pca<double>(rows);
  const Pca<double> batched = Statistics::streamed(RowSource(rows).in_batches_of(77'777)).pca<double>();
  EXPECT_EQ(largest_difference(as_row(whole.subspace.eigenvalues()), as_row(batched.subspace.eigenvalues())), 0);
}

TEST(Statistics, CompactingReportsAllThatItDropped) {
  const Labelled data = labelled_rows<double>(300, 80, 90);
  Statistics all;
  for (std::size_t first = 0; first < 300; first += 30)
    all = all.merged(statistics_of(data, first, first + 30)).compacted(0.9);
  for (const double lost : {all.loss().within, all.loss().between}) EXPECT_TRUE(lost > 0.02 && lost <= 0.1) << lost;
  EXPECT_NEAR(all.pca<double>().total_variance / fit_pca<double>(data.samples).total_variance, 1, 1e-10);

  const Statistics plain = Statistics::of(data.samples).compacted(0.9);
  const Pca<double> kept = fit_pca<double>(data.samples, {.variance = 0.9});
  expect_same(plain.pca<double>().subspace, kept.subspace);
  double share = 0;
  for (const double value : kept.subspace.eigenvalues()) share += value / kept.total_variance;
  EXPECT_NEAR(plain.loss().within, 1 - share, 1e-10);
}

TEST(Statistics, RefusesWhatDoesNotBelongTogether) {
  const Labelled data = labelled_rows<double>(20, 5, 2);
  const Statistics plain = Statistics::of(data.samples);
  EXPECT_TRUE(refuses<DataError>([&] { (void)plain.merged(statistics_of(data, 0, 20)); }, {"classes"}));
  EXPECT_TRUE(refuses<DataError>([&] { (void)plain.merged(Statistics::of(Matrix<float>(3, 6))); }, {"5", "6"}));
  Matrix<double> bad = data.samples.to<double>();
  bad(17, 2) = NAN;
  EXPECT_TRUE(
      refuses<DataError>([&] { (void)Statistics::streamed(RowSource(bad).in_batches_of(200)); }, {"sample 17"}));
  Archive archive = plain.to_archive();
  archive.put("sums.triangle", Matrix<double>(3, 1));
  EXPECT_TRUE(refuses<ModelError>([&] { (void)Statistics::from_archive(archive); }, {"sums.triangle"}));
  archive = plain.compacted(0.9).to_archive();
  archive.put_numbers("factors.within-values", std::vector<double>(6, 1));
  archive.put("factors.within-axes", Matrix<double>(6, 5));  // More axes than dimensions.
  EXPECT_TRUE(refuses<ModelError>([&] { (void)Statistics::from_archive(archive); }, {"factors"}));
}

/// A budget that leaves about this many bytes.
MemoryOptions leaving(double bytes) {
  MemoryOptions options{Bytes{bytes}};
  for (int i = 0; i < 8; ++i) options.memory = Bytes{bytes + MemoryBudget(options).reserve()};
  return options;
}

struct StreamCase {
  std::size_t rows;
  std::size_t cols;
  double bytes;
  StreamPlan::Route route;
};

TEST(Streaming, EveryRouteEqualsTheFitInMemory) {
  using Route = StreamPlan::Route;
  for (const StreamCase& size : {StreamCase{3000, 100, 2e6, Route::scatter}, StreamCase{150, 6000, 6e6, Route::gram},
                                 StreamCase{800, 750, 11e6, Route::krylov}}) {
    const Labelled data = labelled_rows<double>(size.rows, size.cols, 5);
    const Pca<double> pca = fit_pca<double>(data.samples, {8});
    const Pca<double> half = fit_pca<double>(data.samples, {.variance = 0.3});
    const Lda<double> lda = fit_lda<double>(data.samples, data.classes);
    const MemoryOptions options = leaving(size.bytes);
    {
      const MemoryBudget budget(options);
      EXPECT_EQ(plan_stream({size.rows, size.cols, sizeof(double), {8}}).route, size.route);
      const auto [found, statistics] = stream_pca<double>(data.samples, {8});
      expect_same(found.subspace, pca.subspace);
      EXPECT_NEAR(found.total_variance / pca.total_variance, 1, 1e-12);
      EXPECT_EQ(statistics.has_value(), size.route == Route::scatter);
    }
    {
      const MemoryBudget budget(options);
      expect_same(stream_lda<double>(data.samples, data.classes).fit.subspace, lda.subspace);
    }
    if (size.route == Route::gram) continue;
    const MemoryBudget budget(leaving(1.8 * size.bytes));
    expect_same(stream_pca<double>(data.samples, {.variance = 0.3}).fit.subspace, half.subspace);
  }
}

TEST(Streaming, RefusesWithAnEstimateBeforeTheFirstPass) {
  std::size_t rows_read = 0;
  const RowSource huge(10'000'000, [&](std::size_t /*first*/, std::size_t count) {
    rows_read += count;
    return Samples(Matrix<std::uint8_t>(count, 1'000'000));
  });
  EXPECT_TRUE(refuses<DataError>([&] { (void)stream_pca(huge); }, {"needs about", "this machine has"}));
  const MemoryBudget budget({Bytes{64 << 20}});
  EXPECT_TRUE(refuses<DataError>([&] { (void)stream_pca(huge, {10}); }, {"needs about", "the budget is 64M"}));
  EXPECT_EQ(rows_read, 1);
}

}  // namespace
}  // namespace facespace
