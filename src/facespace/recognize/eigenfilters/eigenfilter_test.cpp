#include <cmath>
#include <numbers>
#include <numeric>

#include "facespace/base/parallel.hpp"
#include "facespace/recognize/eigenfilters/encoder.hpp"
#include "facespace/recognize/eigenfilters/shortlist.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

const EigenfilterEncoder::Choices& choices_of(const Recognizer& model) {
  return dynamic_cast<const EigenfilterEncoder&>(*model.model().encoder).choices();
}

Recognizer train_on_noise(const Samples& pictures, Shape shape, std::size_t people) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < pictures.rows(); ++i) labels.push_back(std::to_string(i % people));
  return Recognizer::train(collect(pictures, shape, labels), {.colour = shape.channels == 3});
}

TEST(EigenfilterMethod, FindsEachPictureOfAnyShapeAtDistanceZero) {
  for (const Shape shape : {Shape{{1, 9}}, Shape{{28, 28}}, Shape{{900, 3}}, Shape{{31, 17}, 3}}) {
    const Recognizer model = train_on_noise(testing::random_bytes(4, shape.values(), 1), shape, 4);
    const Matrix<float> distances = model.distances(model.gallery().crops().to<float>());
    for (std::size_t i = 0; i < distances.size(); ++i) {
      EXPECT_EQ(distances.data()[i] == 0, i % 5 == 0) << to_text(shape.size);
    }
    EXPECT_EQ(axis_pictures(model, 99).size(), 16);
  }
}

TEST(EigenfilterMethod, TakesFlatPicturesAndLevelsOnAnyScale) {
  const Shape shape{{16, 16}};
  Matrix<float> queries(3, shape.values());
  std::ranges::fill(queries.row(1), 200);
  std::ranges::transform(testing::gaussian_matrix(1, shape.values(), 1).values(), queries.row(2).begin(),
                         [](double value) { return static_cast<float>(1e14 * value); });
  for (std::size_t row = 0; row < queries.rows(); ++row) {
    const Recognizer model = train_on_noise({queries.view().middle_rows(row, 1), nullptr}, shape, 1);
    const Matrix<float> distances = model.distances(queries);
    EXPECT_EQ(distances(row, 0), 0);
    for (const float distance : distances.values()) EXPECT_TRUE(distance >= 0 && distance < 3) << distance;
  }
}

TEST(EigenfilterMethod, DependsNeitherOnOrderNorOnThreadsNorOnSaving) {
  const Shape shape{{16, 16}};
  const Samples pictures = testing::random_bytes(40, shape.values(), 1);
  const Matrix<std::uint8_t> queries = testing::random_bytes(5, shape.values(), 2);
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < pictures.rows(); ++i) rows.push_back((i + 12) % pictures.rows());
  const Recognizer model = train_on_noise(pictures, shape, 4);
  ASSERT_NE(choices_of(model).discriminant.size(), 0);  // Noise is hard to tell apart.
  set_thread_count(1);
  const Recognizer other = Recognizer::from_bytes(train_on_noise(select_rows(pictures, rows), shape, 4).to_bytes());
  set_thread_count(0);
  const std::vector<Answer> first = model.identify(queries, {.top = 4}), second = other.identify(queries, {.top = 4});
  for (std::size_t i = 0; i < 4 * queries.rows(); ++i) {
    EXPECT_EQ(first[i / 4].candidates[i % 4].label, second[i / 4].candidates[i % 4].label);
    EXPECT_EQ(first[i / 4].candidates[i % 4].distance, second[i / 4].candidates[i % 4].distance);
  }
}

TEST(EigenfilterMethod, UsesMirrorImagesUnlessTheyBelongToAnotherClass) {
  const Shape shape{{24, 24}};
  const Matrix<std::uint8_t> pattern = testing::random_bytes(24, 24, 1), other = testing::random_bytes(24, 24, 2);
  for (const bool mirror_is_a_class : {false, true}) {
    Matrix<std::uint8_t> pictures = testing::random_bytes(12, shape.values(), 3);
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const std::size_t x = i % 24, y = i / 24 % 24;
      const int second = mirror_is_a_class ? pattern(y, 23 - x) : other(y, x);
      pictures.data()[i] = pictures.data()[i] / 4 + (i / shape.values() % 2 == 0 ? pattern(y, x) : second) / 2;
    }
    EXPECT_EQ(choices_of(train_on_noise(std::move(pictures), shape, 2)).mirror, !mirror_is_a_class);
  }
}

TEST(EigenfilterMethod, TheShortlistOfALargeGalleryKeepsTheNearestAndHasEnoughPeople) {
  const Shape shape{{12, 12}};
  const Samples pictures = testing::random_bytes(4000, shape.values(), 1);
  const Recognizer model = Recognizer::from_bytes(train_on_noise(pictures, shape, pictures.rows()).to_bytes());
  ASSERT_NE(choices_of(model).sketch.size(), 0);
  Matrix<std::uint8_t> queries = testing::random_bytes(20, shape.values(), 2);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    queries.data()[i] = queries.data()[i] / 5 + pictures.as<std::uint8_t>()->data()[i] * 4 / 5;
  }
  const Matrix<float> exact = model.distances(queries);
  const std::vector<Answer> answers = model.identify(queries, {.top = 2500});
  const std::vector<std::uint32_t> nearest = model.predict(queries);
  for (std::size_t i = 0; i < queries.rows(); ++i) {
    EXPECT_EQ(model.gallery().people()[nearest[i]], std::to_string(i));
    EXPECT_EQ(answers[i].candidates.front().distance, std::ranges::min(exact.row(i)));
    EXPECT_GE(answers[i].candidates.back().distance, exact(i, answers[i].candidates.back().row));
  }
}

TEST(EigenfilterMethod, AShortlistHasTheLowestValuesEnoughPeopleAndARival) {
  const Matrix<std::uint8_t> bytes = testing::random_bytes(1, 3000, 1);
  std::vector<float> values(bytes.values().begin(), bytes.values().end());
  Places rows(values.size());
  std::ranges::iota(rows, 0);
  std::vector<std::size_t> starts(rows.begin(), rows.end());
  starts.push_back(rows.size());
  for (const bool misleading_sample : {false, true}) {
    for (std::size_t i = 0; misleading_sample && i < values.size(); i += 17) values[i] -= 300;
    Places expected = rows;
    std::ranges::stable_sort(expected, {}, [&](std::uint32_t place) { return values[place]; });
    expected.resize(200);
    std::ranges::sort(expected);
    EXPECT_EQ(shortlist(values, rows, starts, 200, 25), expected);
  }
  const std::vector<float> led{1, 1, 1, 1, 1, 6, 5, 9, 8, 7};
  const std::vector<std::size_t> people{0, 5, 7, 8, 10};
  EXPECT_EQ(shortlist(led, std::span(rows).first(10), people, 4, 3), (Places{0, 1, 2, 3, 5, 6, 9}));
}

/// A real set, divided by a number for each picture.
struct Protocol {
  template <class Number>
  Protocol(const std::string& folder, const InputOptions& options, Number number, double last_enrolled,
           double last_unused) {
    for (Entry& entry : collect(std::array{testing::data_folder() / folder}, options).entries) {
      const double value = number(std::get<std::filesystem::path>(entry.content).stem().string());
      if (value <= last_enrolled) enrolled.entries.push_back(entry);
      if (value > last_unused) queries.push_back(entry);
    }
  }

  [[nodiscard]] std::size_t errors() const {
    const std::vector<Answer> answers = Recognizer::train(enrolled).identify(queries);
    std::size_t count = 0;
    for (std::size_t i = 0; i < answers.size(); ++i)
      count += answers[i].candidates[0].label != queries[i].label ? 1 : 0;
    return count;
  }

  /// Enrols the people with odd numbers, and checks the default verdicts.
  void expect_open_set() {
    const auto known = [](const Entry& entry) { return label_of(entry).back() % 2 == 1; };
    std::erase_if(enrolled.entries, std::not_fn(known));
    const std::vector<Answer> answers = Recognizer::train(enrolled).identify(queries);
    double named = 0, strangers_named = 0;
    for (std::size_t i = 0; i < answers.size(); ++i) {
      named += answers[i].label() == queries[i].label ? 1 : 0;
      strangers_named += answers[i].label() && !known(queries[i]) ? 1 : 0;
    }
    const auto of_known = static_cast<double>(std::ranges::count_if(queries, known));
    EXPECT_GE(named, 0.85 * of_known);
    EXPECT_LE(strangers_named, 0.03 * (static_cast<double>(queries.size()) - of_known));
  }

  Collection enrolled;
  std::vector<Entry> queries;
};

Protocol orl_protocol(double images) {
  return {"orl", {}, [](const std::string& name) { return std::stod(name); }, images, images};
}

/// By the light's angle from the camera, in degrees.
Protocol extyaleb_protocol(double last_enrolled) {
  const auto angle = [](const std::string& name) {
    constexpr double kDegree = std::numbers::pi / 180;
    return std::acos(std::cos(std::stoi(name.substr(12)) * kDegree) * std::cos(std::stoi(name.substr(17)) * kDegree)) /
           kDegree;
  };
  return {"extyaleb", {}, angle, last_enrolled, 12.5};
}

using EigenfilterAccuracy = testing::RealData;

TEST_F(EigenfilterAccuracy, Orl) {
  EXPECT_LE(orl_protocol(5).errors(), 5);
  EXPECT_LE(orl_protocol(1).errors(), 40);
  orl_protocol(5).expect_open_set();
}

TEST_F(EigenfilterAccuracy, YaleB50) {
  const Protocol protocol(
      "yaleb50", {.label_from = "person(\\d+)"}, [](const std::string& name) { return std::stod(name.substr(9)); }, 7,
      7);
  ASSERT_EQ(protocol.queries.size(), 570);
  EXPECT_LE(protocol.errors(), 10);
}

TEST_F(EigenfilterAccuracy, ExtendedYaleB) {
  const Protocol one_image = extyaleb_protocol(1);
  ASSERT_EQ(one_image.queries.size(), 2151);
  EXPECT_LE(one_image.errors(), 30);
  extyaleb_protocol(12.5).expect_open_set();
}

}  // namespace
}  // namespace facespace
