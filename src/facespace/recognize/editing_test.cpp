#include <algorithm>
#include <numeric>

#include "facespace/recognize/recognizer.hpp"
#include "facespace/recognize/storage.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

void expect_sums_of(const KeptSums& sums, SamplesView samples) {
  const Moments expected = centred_moments(samples), found = sums.moments(samples);
  EXPECT_EQ(testing::largest_difference(found.matrix, expected.matrix), 0);
  EXPECT_EQ(found.mean, expected.mean);
}

// The number comes from the file.
TEST(Storage, KeysTakeNoRoomForListsThatStayEmpty) {
  const std::vector<std::string> labels{"a", "b"};
  const Recognizer model = Recognizer::train(collect(testing::random_bytes(2, 3, 1), std::nullopt, labels));
  Archive archive;
  put_rows(archive, model.model(), std::size_t{1} << 50);
  EXPECT_EQ(
      std::ranges::count_if(archive.all_texts(), [](const auto& list) { return list.first.starts_with("keys."); }), 2);
}

TEST(KeptSums, AnUpdateEqualsSummingAfreshToTheLastBit) {
  const Samples all = testing::random_bytes(560, 4400, 1);
  const auto earlier = sums_worth_keeping(all.middle_rows(0, 520), nullptr);
  std::vector<std::size_t> rows(530);
  std::iota(rows.rbegin(), rows.rend(), std::size_t{30});
  rows.push_back(100);
  const Samples samples = select_rows(all, rows);
  testing::for_each_instruction_set([&] { expect_sums_of(*sums_worth_keeping(samples, earlier), samples); });
}

TEST(KeptSums, OfColumnsGrowPast32BitsAndCountEachRowOnce) {
  auto all = Matrix<std::uint8_t>::uninitialized(66100, 512);
  std::ranges::fill(all.values(), 255);
  std::ranges::copy(testing::random_bytes(9, 512, 1).values(), all.data());
  const auto rows = [&](std::size_t first, std::size_t count) { return all.const_view().middle_rows(first, count); };
  expect_sums_of(*sums_worth_keeping(all, sums_worth_keeping(rows(5, 66000), nullptr)), all);
  const auto part = partial_sums(rows(0, 2000), 4100);
  for (const auto& earlier : {part, added_up(*part, *part), partial_sums(rows(0, 4200), 4200)}) {
    expect_sums_of(*sums_worth_keeping(rows(0, 4100), earlier), rows(0, 4100));
  }
}

TEST(KeptSums, AreTakenFromTheEarlierOnes) {
  for (const Samples& all :
       {Samples(testing::random_bytes(530, 4400, 1)), Samples(testing::random_bytes(4400, 512, 1))}) {
    KeptSums zeros = *sums_worth_keeping(all.middle_rows(0, all.rows() - 10), nullptr);
    zeros.triangle = Matrix<std::uint8_t>(zeros.triangle.rows(), zeros.triangle.cols());
    const auto updated = sums_worth_keeping(all, std::make_shared<KeptSums>(zeros));
    EXPECT_EQ((*updated->triangle.as<std::uint8_t>())(0, 3), 0);
    EXPECT_NE((*sums_worth_keeping(all, nullptr)->triangle.as<std::uint8_t>())(0, 3), 0);
  }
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

TEST(Enrolling, OnAKeptBasisSharesTheGalleryAndAnswersAsIfItWereJoined) {
  const Samples all = testing::random_bytes(5300, 8, 3);
  const auto part = [&](std::size_t first, std::size_t count) {
    std::vector<std::string> labels;
    for (std::size_t i = first; i < first + count; ++i) labels.push_back(std::to_string(i * i % (i < 5000 ? 97 : 211)));
    return collect({all.middle_rows(first, count), nullptr}, std::nullopt, labels);
  };
  for (const Classifier classifier : {Classifier::nearest_image, Classifier::class_mean}) {
    const Recognizer old = Recognizer::train(part(0, 5000), {.classifier = classifier});
    Recognizer grown = old;
    // The parts overlap each other and the old gallery.
    for (std::size_t first = 4990; first < 5200; first += 20) grown = grown.add(part(first, 30), {.keep_basis = true});
    EXPECT_EQ(&grown.learned(), &old.model());
    EXPECT_EQ(old.gallery().size(), 5000);
    const Recognizer joined = Recognizer::from_bytes(grown.to_bytes());
    EXPECT_EQ(joined.gallery().size(), 5220);
    for (const std::size_t top : {3, 500}) {
      const auto facts = [&](const Recognizer& model) {
        std::vector<std::tuple<std::string, double, std::string, std::size_t, double>> found;
        for (const Answer& answer : model.identify(all.middle_rows(5190, 60), {.top = top})) {
          for (const auto& [label, distance, image, row] : answer.candidates) {
            found.emplace_back(label, distance, image, row, answer.strangeness);
          }
        }
        return found;
      };
      EXPECT_TRUE(facts(grown) == facts(joined));
    }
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
