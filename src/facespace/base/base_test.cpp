#include <atomic>
#include <cmath>
#include <thread>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/options.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/random.hpp"
#include "facespace/base/shape.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;

TEST(Parallel, NestedLoopsVisitEachItemOnce) {
  std::vector<std::atomic<int>> visits(1000);
  parallel_for(10, [&](std::size_t outer) {
    parallel_ranges(100, 7, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ++visits[100 * outer + i];
    });
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
}

TEST(Parallel, PassesOnAnError) {
  const auto fail_once = [](std::size_t i) {
    if (i == 37) throw DataError("item 37");
  };
  EXPECT_TRUE(refuses<DataError>([&] { parallel_for(100, fail_once); }, {"item 37"}));
}

TEST(Samples, TheFirstUnusableRowIsFoundAmongMany) {
  Matrix<float> rows(6000, 1000);
  std::ranges::fill(rows.row(1), static_cast<float>(-limits::kMagnitude));
  EXPECT_EQ(first_unusable_row(rows), rows.rows());
  std::size_t row = rows.rows() - 1;
  for (const float bad : {NAN, -INFINITY, static_cast<float>(2 * limits::kMagnitude)}) {
    rows(row, row % rows.cols()) = bad;
    EXPECT_EQ(first_unusable_row(rows), row);
    EXPECT_EQ(first_unusable_row(Matrix<double>::copy_of(rows.view().middle_rows(row - 2, 3))), 2);
    row /= 2;
  }
}

TEST(Progress, AnObserverSeesTheStageAndCanCancelIt) {
  std::string seen;
  const Observer observer([&](const Progress& progress) {
    seen = progress.stage;
    return false;
  });
  const Stage stage("Waiting");
  EXPECT_THROW(parallel_for(100000, [](std::size_t) { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }),
               Cancelled);
  EXPECT_EQ(seen, "Waiting");
}

TEST(Options, ReadBackWhatTheyPrintAndNameABadValue) {
  std::optional<Size> size;
  double share = 0;
  const std::vector<Option> options{{"picture-size", "WxH", size, ""}, {"share", "S", share, ""}};
  set_option(options, "picture_size", "92x112");
  set_option(options, "share", "0.1");
  EXPECT_EQ(size, (Size{92, 112}));
  EXPECT_EQ(options[0].get() + " " + options[1].get(), "92x112 0.1");
  EXPECT_TRUE(refuses<OptionError>([&] { set_option(options, "share", "nan"); }, {"share", "nan"}));
  EXPECT_TRUE(refuses<OptionError>([&] { set_option(options, "picture-size", "0x5"); }, {"picture-size"}));
  EXPECT_TRUE(refuses<OptionError>([&] { set_option(options, "shore", "1"); }, {"shore", "share"}));
}

TEST(Options, NumbersHaveAnExponentOnlyWhenVeryLargeOrSmall) {
  EXPECT_EQ(to_text(0.0001), "0.0001");
  EXPECT_EQ(to_text(0.0001F), "0.0001");
  EXPECT_EQ(to_text(100000.0), "100000");
  EXPECT_EQ(to_text(0.0), "0");
  EXPECT_EQ(to_text(-0.00001), "-1e-05");
  EXPECT_EQ(to_text(1e16), "1e+16");
}

TEST(Samples, ADrawDoesNotDependOnTheOrderOfTheRows) {
  const Matrix<std::uint8_t> rows = testing::random_bytes(50, 9, 1);
  const Samples shuffled = select_rows(rows, Random(2).choose(50, 50));
  EXPECT_EQ(testing::largest_difference(select_rows(rows, draw_rows(fingerprints(rows), 8)),
                                        select_rows(shuffled, draw_rows(fingerprints(shuffled), 8))),
            0);
}

TEST(Samples, StackingWidensSoThatNothingIsLost) {
  const Matrix<std::uint8_t> bytes = testing::random_bytes(2, 3, 1);
  const Matrix<double> reals = testing::gaussian_matrix(4, 3, 1);
  const Samples both = stack_rows(std::vector<SamplesView>{bytes, {}, reals});
  EXPECT_EQ(testing::largest_difference(both.middle_rows(0, 2), bytes), 0);
  EXPECT_EQ(testing::largest_difference(both.middle_rows(2, 4), reals), 0);
}

}  // namespace
}  // namespace facespace
