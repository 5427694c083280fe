#include <algorithm>
#include <numeric>

#include "facespace/recognize/recognizer.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

TEST(KeptSums, AnUpdateEqualsSummingAfreshToTheLastBit) {
  const Samples all = testing::random_bytes(560, 4400, 1);
  const auto earlier = sums_worth_keeping(all.middle_rows(0, 520), nullptr);
  std::vector<std::size_t> rows(530);
  std::iota(rows.rbegin(), rows.rend(), std::size_t{30});
  rows.push_back(100);
  const Samples samples = select_rows(all, rows);
  const Moments expected = centred_moments(samples);
  testing::for_each_instruction_set([&] {
    const auto updated = sums_worth_keeping(samples, earlier.get());
    EXPECT_EQ(testing::largest_difference(updated->moments.matrix, expected.matrix), 0);
    EXPECT_EQ(updated->moments.mean, expected.mean);
  });
}

TEST(KeptSums, EditsThatReuseThemEqualTrainingAfresh) {
  const Samples all = testing::random_bytes(540, 4400, 2);
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < all.rows(); ++i) labels.push_back(std::to_string(i / 10 * 7 % 54));
  const auto part = [&](std::size_t first, std::size_t count) {
    return collect({all.middle_rows(first, count), nullptr}, std::nullopt, std::span(labels).subspan(first, count));
  };
  for (const Method method : {Method::eigenfaces, Method::fisherfaces}) {
    const TrainOptions options{.method = method, .components = 5};
    const Recognizer edited =
        Recognizer::train(part(0, 520), options).add(part(520, 20)).remove(std::span(labels).first(1));
    const Recognizer fresh = Recognizer::train(part(10, 530), options);
    EXPECT_EQ(testing::largest_difference(edited.distances(all), fresh.distances(all)), 0);
    EXPECT_EQ(edited.threshold().value, fresh.threshold().value);
  }
}

TEST(GalleryOrder, GroupsPeopleByLabelAndKeepsTheirArrival) {
  std::vector<Record> records;
  for (const char* label : {"s2", "s2", "s10", "s1", "s10", "s3", "s2"}) records.push_back({label});
  const Gallery gallery(records, LabelKind::text, {.values = 1}, {});
  EXPECT_TRUE(std::ranges::equal(gallery.people(), std::vector<std::string>{"s1", "s2", "s3", "s10"}));
  EXPECT_TRUE(std::ranges::equal(gallery.arrival(), std::vector<std::size_t>{3, 0, 1, 6, 5, 2, 4}));
  EXPECT_TRUE(std::ranges::equal(gallery.starts(), std::vector<std::size_t>{0, 1, 4, 5, 7}));
}

}  // namespace
}  // namespace facespace
