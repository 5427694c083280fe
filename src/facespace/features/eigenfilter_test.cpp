#include <cmath>
#include <numbers>

#include "facespace/features/eigenfilter_bank.hpp"
#include "facespace/features/eigenfilter_codes.hpp"
#include "facespace/features/eigenfilter_match.hpp"
#include "facespace/features/eigenfilter_sketches.hpp"
#include "facespace/features/eigenfilter_summary.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace::eigenfilter {
namespace {
using testing::for_each_instruction_set;
using testing::largest_difference;

constexpr std::array kGrids{Grid{{3, 3}}, Grid{{9, 5}}, Grid{{5, 19}}};

Matrix<std::uint8_t> random_descriptors(std::size_t rows, std::size_t cols, std::uint64_t seed) {
  Matrix<std::uint8_t> bytes = testing::random_bytes(rows, cols, seed);
  for (std::uint8_t& byte : bytes.values()) byte = kZeroByte - 48 + byte % 97;
  return bytes;
}

Bank noise_bank(Size size) { return learn_bank(testing::random_bytes(3, size.area(), 1), {size}); }

std::size_t within(std::size_t place, int step, std::size_t count) {
  return std::clamp(static_cast<int>(place) + step, 0, static_cast<int>(count) - 1);
}

Matrix<float> plain_responses(ConstView<float> picture, std::span<const float> filter) {
  Matrix<float> result(picture.rows(), picture.cols());
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (int tap = 0; tap < int{kTaps}; ++tap) {
      result.data()[i] += filter[tap] * picture(within(i / picture.cols(), tap / 5 - 2, picture.rows()),
                                                within(i % picture.cols(), tap % 5 - 2, picture.cols()));
    }
  }
  return result;
}

/// The roots of the weighted counts of the codes behind four filters: 16 x cells.
Matrix<double> plain_roots(ConstView<float> map, ConstView<float> filters, Size cells) {
  std::array<Matrix<float>, 4> responses;
  for (std::size_t f = 0; f < 4; ++f) responses[f] = plain_responses(map, filters.row(f));
  Matrix<double> counts(16, cells.area());
  for (std::size_t i = 0; i < responses[0].size(); ++i) {
    if (std::abs(responses[0].data()[i]) + std::abs(responses[3].data()[i]) < kFlatResponse) continue;
    std::size_t code = 0;
    for (std::size_t f = 0; f < 4; ++f) code |= responses[f].data()[i] < 0 ? 1U << f : 0;
    const auto weight = [](std::size_t a, std::size_t b) { return a == b ? 4 : a == b + 1 || b == a + 1 ? 1 : 0; };
    for (std::size_t cell = 0; cell < cells.area(); ++cell) {
      counts(code, cell) += weight(i % map.cols() / kCellSide, cell % cells.width) *
                            weight(i / map.cols() / kCellSide, cell / cells.width);
    }
  }
  for (double& count : counts.values()) count = std::sqrt(count);
  return counts;
}

Matrix<double> plain_histograms(ConstView<float> picture, ConstView<float> filters, Size cells) {
  Matrix<double> bins(kBins, cells.area());
  for (std::size_t f = 0; f < kFilters; ++f) {
    const Matrix<float> map = plain_responses(picture, filters.row(f));
    const Matrix<double> kept = plain_roots(map, filters.middle_rows(f < 4 ? 8 : 12, 4), cells);
    const Matrix<double> swapped = plain_roots(map, filters.middle_rows(f < 4 ? 12 : 8, 4), cells);
    std::ranges::copy(kept.values(), &bins(24 * f, 0));
    for (std::size_t code = 0; code < 8; ++code) {
      for (std::size_t cell = 0; cell < cells.area(); ++cell) {
        const double own = swapped(code, cell), other = swapped(15 - code, cell);
        bins(24 * f + 16 + code, cell) = (own + other) / std::numbers::sqrt2;
        bins(kEvenBins + 8 * f + code, cell) = (own - other) / std::numbers::sqrt2;
      }
    }
  }
  return bins;
}

Matrix<double> plain_descriptors(ConstView<double> bins, const Bank& bank) {
  Matrix<double> result(bins.cols(), kAxes);
  multiply(transposed(bins.middle_rows(0, kEvenBins)), bank.even_axes, result.view().middle_cols(0, kEvenAxes));
  multiply(transposed(bins.middle_rows(kEvenBins, kOddBins)), bank.odd_axes,
           result.view().middle_cols(kEvenAxes, kOddAxes));
  for (std::size_t cell = 0; cell < result.rows(); ++cell) {
    double energy = kWeakEnergy;
    for (const double value : result.row(cell)) energy += value * value;
    for (double& value : result.row(cell)) {
      value = std::clamp(kZeroByte + kDescriptorLength * value / std::sqrt(energy), 1.0, 255.0);
    }
  }
  return result;
}

TEST(Eigenfilters, DescriptorsEqualThePlainLoops) {
  const Bank bank = noise_bank({20, 20});
  for (const Grid grid : kGrids) {
    const Size pixels = grid.pixels();
    auto picture = Matrix<float>::copy_of(testing::gaussian_matrix(pixels.height, pixels.width, 2).view());
    std::fill_n(picture.data(), 6 * pixels.width, 0.0F);  // Some pixels are flat.
    const Matrix<double> expected = plain_descriptors(plain_histograms(picture, bank.filters, grid.cells), bank);
    for_each_instruction_set([&] {
      const CellValues histograms = code_histograms(picture, bank.filters, grid);
      EXPECT_LT(largest_difference(project_histograms(histograms, bank.even_axes, bank.odd_axes, grid), expected),
                0.51);
    });
  }
}

double plain_score(ConstView<std::uint8_t> query, Stored stored, Grid grid, Lines lines) {
  std::vector<std::size_t> used;
  for (std::size_t y = 0; y < grid.blocks().height; ++y) {
    if (lines == Lines::all || grid.blocks().height < 3 || y % 3 == 1) used.push_back(y);
  }
  const std::size_t width = grid.blocks().width, height = used.size();
  const auto block_product = [&](std::size_t x, std::size_t y, int across, int down) {
    const std::uint8_t* block =
        stored.blocks + (y * grid.blocks().width + (stored.mirrored ? grid.blocks().width - 1 - x : x)) * kAxes;
    const std::size_t cell =
        within(2 * y, down, grid.cells.height) * grid.cells.width + within(2 * x, across, grid.cells.width);
    int sum = -kMoveCost * (across * across + down * down);
    for (std::size_t a = 0; a < kAxes; ++a) {
      sum += (query(cell, a) - kZeroByte) * (block[a] - kZeroByte) * (stored.mirrored && a >= kEvenAxes ? -1 : 1);
    }
    return sum;
  };
  double total = 0;
  for (std::size_t patch = 0; patch < width * height; ++patch) {
    double best = -1e30;
    for (int down = -kReach; down <= kReach; ++down) {
      for (int across = -reach_across(down); across <= reach_across(down); ++across) {
        double sum = 0;
        for (int k = 0; k < 9; ++k) {
          sum += block_product(within(patch % width, k % 3 - 1, width), used[within(patch / width, k / 3 - 1, height)],
                               across, down);
        }
        best = std::max(best, sum / 9);
      }
    }
    total += best;
  }
  return total * static_cast<double>(grid.blocks().height) / static_cast<double>(height);
}

TEST(Eigenfilters, ElasticScoresEqualThePlainLoops) {
  for (const Grid grid : kGrids) {
    const Matrix<std::uint8_t> query = random_descriptors(grid.cells.area(), kAxes, 1);
    const Matrix<std::uint8_t> gallery = random_descriptors(11, grid.blocks().area() * kAxes, 2);
    std::vector<Stored> stored;
    for (std::size_t row = 0; row < gallery.rows(); ++row) stored.push_back({gallery.row(row).data(), row % 3 == 0});
    for (const Lines lines : {Lines::all, Lines::every_third}) {
      std::vector<double> expected(stored.size());
      std::ranges::transform(stored, expected.begin(),
                             [&](Stored one) { return plain_score(query, one, grid, lines); });
      for_each_instruction_set([&] {
        std::vector<float> scores(stored.size());
        ElasticQuery(query, grid).score(stored, scores, lines);
        EXPECT_LT(largest_difference(as_row(scores), as_row(expected)), 0.05);  // Of values near 100,000.
      });
    }
  }
}

TEST(Eigenfilters, SketchesGiveNearlyTheGreaterProductOnAnyMachine) {
  const Matrix<std::uint8_t> queries = testing::random_bytes(2, 256, 1);
  const Matrix<std::uint8_t> directions = testing::random_bytes(4200, 256, 2);
  std::vector<float> expected(directions.rows());
  for (std::size_t row = 0; row < expected.size(); ++row) {
    std::array<int, 2> sums{};
    for (std::size_t k = 0; k < queries.size(); ++k) {
      sums[k / 256] += (queries.data()[k] - kZeroByte) * (directions(row, k % 256) - kZeroByte);
    }
    expected[row] = static_cast<float>(-std::max(sums[0], sums[1]));
  }
  const Sketches sketches(directions);
  const std::vector<float> found = sketches.distances(queries);
  // The products spread by 87,000, and the rounding by 5800.
  EXPECT_LT(largest_difference(as_row(found), as_row(expected)), 5 * 5800);
  for_each_instruction_set([&] { EXPECT_EQ(sketches.distances(queries), found); });
}

TEST(Eigenfilters, ProductsAndDistancesOfBytesAreExact) {
  const Matrix<std::uint8_t> queries = testing::random_bytes(2, 192, 1), directions = testing::random_bytes(5, 192, 2);
  const std::array<std::uint32_t, 3> rows{4, 0, 3};
  Matrix<float> expected(rows.size(), 2);
  int distance = 0;
  for (std::size_t i = 0; i < queries.cols(); ++i) {
    for (std::size_t k = 0; k < expected.size(); ++k) {
      expected.data()[k] +=
          static_cast<float>((queries(k % 2, i) - kZeroByte) * (directions(rows[k / 2], i) - kZeroByte));
    }
    distance += (queries(0, i) - queries(1, i)) * (queries(0, i) - queries(1, i));
  }
  for_each_instruction_set([&] {
    Matrix<float> products(rows.size(), 2);
    multiply_directions(queries, directions, rows, products);
    EXPECT_EQ(largest_difference(products, expected), 0);
    EXPECT_EQ(squared_distance(queries.row(0), queries.row(1)), distance);
  });
}

TEST(Eigenfilters, AMirroredSummaryIsTheSummaryOfTheMirrorImage) {
  const Size size{30, 44};
  const Bank bank = noise_bank(size);
  const Grid grid = bank.grid();
  const auto summary_of = [&](const Matrix<std::uint8_t>& picture) {
    std::vector<std::uint8_t> blocks(grid.blocks().area() * kAxes), summary(kSummaryBytes);
    bank.describe(as_row(picture.values())).copy_blocks(grid, blocks);
    summarize(blocks, grid, summary);
    return summary;
  };
  Matrix<std::uint8_t> picture = testing::random_bytes(size.height, size.width, 5);
  for_each_instruction_set([&] {
    const std::vector<std::uint8_t> summary = summary_of(picture), zero(kSummaryBytes, kZeroByte);
    std::vector<std::uint8_t> mirrored(kSummaryBytes);
    mirror_summary(summary, mirrored);
    for (std::size_t y = 0; y < size.height; ++y) std::ranges::reverse(picture.row(y));
    EXPECT_NEAR(std::sqrt(squared_distance(summary, zero)), kSummaryLength, 2);
    EXPECT_LT(std::sqrt(squared_distance(mirrored, summary_of(picture))), 0.02 * kSummaryLength);
  });
}

TEST(Eigenfilters, EachStageIsOrthonormalAndIgnoresAConstantEvenIfLearnedFromBlack) {
  for (const Bank& bank : {noise_bank({16, 16}), learn_bank(Matrix<float>(1, 256), {{16, 16}})}) {
    for (const std::size_t first : {std::size_t{0}, kFilters}) {
      Matrix<float> axes(kFilters + 1, kTaps);
      std::ranges::fill(axes.values(), 0.2F);
      std::copy_n(&bank.filters(first, 0), kFilters * kTaps, axes.data());
      EXPECT_LT(largest_difference(product(axes, transposed(axes)), testing::identity_matrix(kFilters + 1)), 1e-6);
    }
  }
}

}  // namespace
}  // namespace facespace::eigenfilter
