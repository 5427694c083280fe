#include <cmath>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/random.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/lda.hpp"
#include "facespace/subspace/pca.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::gaussian_matrix;
using testing::identity_matrix;
using testing::largest_difference;
using testing::refuses;

struct Dimensions {
  std::size_t samples;
  std::size_t values;
};
/// One for the Gram route and one for the scatter route.
constexpr std::array<Dimensions, 2> kRoutes{{{30, 200}, {120, 17}}};

/// Samples whose covariance has exactly these eigenvalues.
Matrix<double> with_spectrum(const std::vector<double>& variances, std::size_t values) {
  Matrix<double> coordinates(2 * variances.size(), variances.size());
  for (std::size_t i = 0; i < variances.size(); ++i) {
    coordinates(2 * i, i) = std::sqrt(variances[i] * static_cast<double>(coordinates.rows() - 1) / 2);
    coordinates(2 * i + 1, i) = -coordinates(2 * i, i);
  }
  return product(coordinates, testing::orthonormal_rows(variances.size(), values, 3));
}

TEST(Pca, ReconstructionErrorEqualsDiscardedVariance) {  // Case 39.
  for (const auto [n, d] : kRoutes) {
    const Matrix<std::uint8_t> x = testing::random_bytes(n, d, 7);
    for (const std::size_t k : {1, 10, 256}) {
      const auto [subspace, total] = fit_pca<double>(x, {.components = k});
      EXPECT_EQ(subspace.components(), std::min({k, n - 1, d}));
      const std::vector<double> distances = subspace.distances_from(x);
      const double kept = std::accumulate(subspace.eigenvalues().begin(), subspace.eigenvalues().end(), 0.0);
      EXPECT_NEAR(dot(distances, distances) / static_cast<double>(n - 1), total - kept, 1e-10 * total);
      EXPECT_LT(largest_difference(product(subspace.basis(), transposed(subspace.basis())),
                                   identity_matrix(subspace.components())),
                1e-10);
    }
  }
}

TEST(Pca, KeepsTheFewestAxesThatHoldTheShare) {  // Case 43.
  const Matrix<double> x = with_spectrum({0.6, 0.2, 0.16, 0.04}, 20);
  EXPECT_EQ(fit_pca(x, {.variance = 0.5}).subspace.components(), 1);
  EXPECT_EQ(fit_pca(x, {.variance = 0.8}).subspace.components(), 2);
  EXPECT_EQ(fit_pca(x, {.variance = 0.95}).subspace.components(), 3);
  EXPECT_EQ(fit_pca(x, {.variance = 1}).subspace.components(), 4);
}

TEST(Pca, MakesNoAxisOfRoundingNoise) {  // Case 39.
  for (const auto [n, d] : kRoutes) {
    const Matrix<double> x = product(gaussian_matrix(n, 3, 1), gaussian_matrix(3, d, 2));
    EXPECT_EQ(fit_pca(x, {.components = 10}).subspace.components(), 3);
    EXPECT_EQ(fit_pca(Matrix<float>::copy_of(x.view()), {.components = 10}).subspace.components(), 3);
  }
}

TEST(Pca, AxesDoNotDependOnRowOrderThreadsOrShift) {  // Cases 41 and 42.
  for (const auto [n, d] : kRoutes) {
    const Matrix<std::uint8_t> x = testing::random_bytes(n, d, 5);
    const Subspace<float> expected = fit_pca(x, {.components = 8}).subspace;
    Matrix<float> moved = select_rows(x, Random(1).choose(n, n)).to<float>();
    for (float& value : moved.values()) value += 100000;
    set_thread_count(1);
    const Subspace<float> found = fit_pca(moved, {.components = 8}).subspace;
    set_thread_count(0);
    EXPECT_LT(largest_difference(found.basis(), expected.basis()), 1e-6);
  }
}

TEST(Pca, RefusesWhatHasNoAxes) {
  Matrix<double> x(4, 6);
  std::ranges::fill(x.values(), 0.1);
  EXPECT_TRUE(refuses<DataError>([&] { return fit_pca(x); }, {"identical"}));
  EXPECT_TRUE(refuses<DataError>([&] { return fit_pca(x.view().middle_rows(0, 1)); }, {"at least 2"}));
  EXPECT_TRUE(refuses<OptionError>([&] { return fit_pca(x, {.variance = 95}); }, {"95", "0.95"}));
  x(2, 1) = NAN;
  EXPECT_TRUE(refuses<DataError>([&] { return fit_pca(x); }, {"sample 2", "NaN"}));
}

/// The within-class and between-class scatter by their definitions.
struct Scatters {
  Matrix<double> within;
  Matrix<double> between;
};
Scatters direct_scatters(const Matrix<double>& x, std::span<const std::uint32_t> classes, ClassWeights weights) {
  const std::size_t class_count = std::ranges::max(classes) + 1;
  const auto n = static_cast<double>(x.rows());
  Matrix<double> means(class_count, x.cols());
  std::vector<double> mean(x.cols());
  for (std::size_t i = 0; i < x.rows(); ++i) {
    add_scaled(x.row(i), 1.0 / std::ranges::count(classes, classes[i]), means.row(classes[i]));
    add_scaled(x.row(i), 1 / n, mean);
  }
  auto deviations = Matrix<double>::copy_of(x.view());
  for (std::size_t i = 0; i < x.rows(); ++i) add_scaled(means.row(classes[i]), -1, deviations.row(i));
  for (std::size_t c = 0; c < class_count; ++c) {
    add_scaled(mean, -1, means.row(c));
    scale(means.row(c), std::sqrt(weights == ClassWeights::size ? std::ranges::count(classes, c) : n / class_count));
  }
  return {product(transposed(deviations), deviations), product(transposed(means), means)};
}

/// Class 0 has most of the samples.
std::vector<std::uint32_t> uneven_classes(std::size_t samples, std::uint32_t count) {
  std::vector<std::uint32_t> classes(samples);
  for (std::size_t i = 0; i < 2 * count; ++i) classes[i] = i % count;
  return classes;
}

TEST(Lda, SolvesTheShrunkEigenproblemUnderEitherWeighting) {  // Case 38.
  for (const auto [n, d] : {kRoutes[0], kRoutes[1], Dimensions{60, 3}}) {
    for (const ClassWeights weights : {ClassWeights::size, ClassWeights::equal}) {
      const Matrix<double> x = gaussian_matrix(n, d, 11);
      const std::vector<std::uint32_t> classes = uneven_classes(n, 6);
      const Subspace<double> lda = fit_lda<double>(x, classes, {.shrinkage = 0.2, .weights = weights}).subspace;
      ASSERT_EQ(lda.components(), std::min<std::size_t>(5, d));
      auto [within, between] = direct_scatters(x, classes, weights);
      double ridge = 0;
      for (std::size_t i = 0; i < d; ++i) ridge += 0.25 * within(i, i) / std::min(n - 1, d);
      for (std::size_t i = 0; i < d; ++i) within(i, i) += ridge;

      Matrix<double> pulled = product(lda.basis(), within);
      Matrix<double> covariance = product(pulled, transposed(lda.basis()));
      scale(covariance.values(), 1.0 / n);
      EXPECT_LT(largest_difference(covariance, identity_matrix(lda.components())), 1e-9);
      for (std::size_t i = 0; i < pulled.rows(); ++i) scale(pulled.row(i), lda.eigenvalues()[i]);
      EXPECT_LT(largest_difference(product(lda.basis(), between), pulled), 1e-7);
    }
  }
}

TEST(Lda, TextbookFormEqualsPcaThenUnshrunkLda) {
  for (const auto [n, d] : kRoutes) {
    const Matrix<double> x = gaussian_matrix(n, d, 13);
    const std::vector<std::uint32_t> classes = uneven_classes(n, 4);
    const Subspace<double> pca = fit_pca<double>(x, {.components = n - 4}).subspace;
    Matrix<double> expected =
        product(fit_lda<double>(pca.project(x), classes, {.shrinkage = 0}).subspace.basis(), pca.basis());
    const Subspace<double> found = fit_lda<double>(x, classes, {.textbook = true}).subspace;
    ASSERT_EQ(found.components(), 3);
    for (std::size_t i = 0; i < 3; ++i) {
      normalize(expected.row(i));
      EXPECT_NEAR(std::abs(dot(expected.row(i), found.basis().row(i))), 1, 1e-8);
    }
  }
}

TEST(Lda, WithoutVariationInAClassFallsBackOnTheMeans) {
  for (const auto [n, d] : kRoutes) {
    std::vector<std::uint32_t> classes(n);
    for (std::size_t i = 0; i < n; ++i) classes[i] = i % 5;
    const Samples x =
        select_rows(testing::random_bytes(5, d, 2), std::vector<std::size_t>(classes.begin(), classes.end()));
    const Subspace<double> pca = fit_pca<double>(x).subspace;
    for (const bool textbook : {false, true}) {
      const Lda<double> lda = fit_lda<double>(x, classes, {.textbook = textbook});
      EXPECT_FALSE(lda.within_class_variation);
      auto axes = Matrix<double>::copy_of(lda.subspace.basis());
      for (std::size_t i = 0; i < axes.rows(); ++i) normalize(axes.row(i));
      EXPECT_LT(largest_difference(axes, pca.basis()), 1e-8);
    }
  }
}

TEST(Lda, RefusesBadLabels) {
  const Matrix<double> x = gaussian_matrix(3, 5, 1);
  const auto fit = [&](const std::vector<std::uint32_t>& classes) { return [=, &x] { return fit_lda(x, classes); }; };
  EXPECT_TRUE(refuses<DataError>(fit({0, 0, 0}), {"only one", "eigenfaces"}));
  EXPECT_TRUE(refuses<DataError>(fit({0, 1}), {"3 samples", "2 labels"}));
  EXPECT_TRUE(refuses<DataError>(fit({0, 2, 4000000000}), {"without gaps"}));
}

}  // namespace
}  // namespace facespace
