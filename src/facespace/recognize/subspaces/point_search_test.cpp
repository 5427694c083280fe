#include "facespace/recognize/subspaces/point_search.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "facespace/recognize/recognizer.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

constexpr std::size_t kManyPoints = 16411;

/// Gaussian points, each value of which is then changed by `shape(value, row)`.
template <class Shape>
Samples shaped_points(std::size_t rows, std::size_t dimensions, Shape shape) {
  const Matrix<double> values = testing::gaussian_matrix(rows, dimensions, rows);
  Matrix<float> points(rows, dimensions);
  for (std::size_t i = 0; i < points.size(); ++i) {
    points.data()[i] = static_cast<float>(shape(values.data()[i], i / dimensions));
  }
  return points;
}

PointSketch::Source source_of(const Samples& points) {
  return [points](std::size_t first, std::size_t count) { return Samples(points.middle_rows(first, count), nullptr); };
}

std::vector<std::size_t> starts_every(std::size_t step, std::size_t size) {
  std::vector<std::size_t> starts;
  for (std::size_t row = 0; row < size; row += step) starts.push_back(row);
  starts.push_back(size);
  return starts;
}

Matrix<float> all_distances(const Samples& points, ConstView<float> queries, Norm norm) {
  Matrix<float> distances(queries.rows(), points.rows());
  measure_rows(*points.as<float>(), queries, norm, distances);
  return distances;
}

/// Each person's nearest row, sorted.
std::vector<std::tuple<float, std::size_t, std::size_t>> plain_ranking(std::span<const float> distances,
                                                                       std::span<const std::size_t> starts) {
  std::vector<std::tuple<float, std::size_t, std::size_t>> ranking;
  for (std::size_t person = 0; person + 1 < starts.size(); ++person) {
    const float* least = std::min_element(distances.data() + starts[person], distances.data() + starts[person + 1]);
    ranking.emplace_back(*least, person, least - distances.data());
  }
  std::ranges::sort(ranking);
  return ranking;
}

using ValueShape = double (*)(double, std::size_t);
const std::vector<ValueShape> kAwkwardShapes{
    [](double value, std::size_t /*row*/) { return value; },
    [](double value, std::size_t /*row*/) { return std::round(value / 2); },  // Ties.
    [](double value, std::size_t /*row*/) { return value + 1e5; },
    [](double value, std::size_t /*row*/) { return value * 1e-21; },
    [](double value, std::size_t row) { return row % 97 == 0 ? value * 1e14 : value; },
    [](double value, std::size_t row) { return value * 1e-3 + static_cast<double>(row % 3); },
    [](double value, std::size_t /*row*/) { return value > 0 ? 127.0 : -127.0; },  // Rounding loses nothing.
    [](double /*value*/, std::size_t /*row*/) { return 7.0; }};

TEST(PointSketch, NoPointIsNearerThanItsBound) {
  for (const std::size_t dimensions : {1, 7, 130}) {
    for (const ValueShape shape : kAwkwardShapes) {
      const Samples points = shaped_points(531, dimensions, shape);
      testing::for_each_instruction_set([&] {
        const PointSketch sketch(points.rows(), dimensions, source_of(points));
        for (const std::size_t count : {1, 7}) {
          const ConstView<float> queries = points.as<float>()->middle_rows(95, count);
          const Matrix<float> bounds = sketch.lower_bounds(queries);
          const Matrix<float> distances = all_distances(points, queries, Norm::l2);
          for (std::size_t q = 0; q < count; ++q) {
            for (std::size_t i = 0; i < points.rows(); ++i)
              ASSERT_LE(bounds(q, i / PointSketch::kGroup), distances(q, i));
          }
        }
      });
    }
  }
}

TEST(PointSearch, GivesWhatMeasuringEverythingGives) {
  for (std::size_t kind = 0; kind < kAwkwardShapes.size(); ++kind) {
    const Norm norm = kind % 2 == 0 ? Norm::l2 : Norm::squared_l2;
    const Samples points = shaped_points(kManyPoints, 5, kAwkwardShapes[kind]);
    const Samples queries = shaped_points(2, 5, kAwkwardShapes[kind]);
    const Matrix<float> distances = all_distances(points, *queries.as<float>(), norm);
    const PointSearch search(points.rows(), points.cols(), norm, source_of(points));
    for (const auto& [images, top] : {std::pair(1, 21), {7, 600}, {100, 21}, {5000, 4}, {5000, 1}}) {
      const std::vector<std::size_t> starts = starts_every(images, points.rows());
      Matrix<Hit> hits(queries.rows(), top);
      search.rank(*queries.as<float>(), starts, hits);
      for (std::size_t q = 0; q < queries.rows(); ++q) {
        const auto expected = plain_ranking(distances.row(q), starts);
        for (std::size_t i = 0; i < hits.cols(); ++i) {
          ASSERT_EQ(std::tuple(hits(q, i).distance, hits(q, i).person, hits(q, i).row), expected[i]) << kind;
        }
      }
    }
  }
}

TEST(PointSearch, MeasuresFewOfManyPoints) {
  const Samples points = shaped_points(kManyPoints, 32, kAwkwardShapes[0]);
  const Samples query = shaped_points(1, 32, kAwkwardShapes[0]);
  testing::for_each_instruction_set([&] {
    std::atomic<std::size_t> measured = 0;
    const PointSearch search(points.rows(), points.cols(), Norm::l2, [&](std::size_t first, std::size_t count) {
      measured += count;
      return source_of(points)(first, count);
    });
    for (const std::size_t images : {1, 4000}) {
      measured = 0;
      Matrix<Hit> hits(1, 5);
      search.rank(*query.as<float>(), starts_every(images, points.rows()), hits);
      EXPECT_LT(measured, kManyPoints / 20);
    }
  });
}

TEST(PointSearch, ALargeModelNamesTheNearestImageByEachMetricAndClassifier) {
  const Samples points = testing::gaussian_matrix(kManyPoints, 6, 1);
  const Samples queries = testing::gaussian_matrix(3, 6, 2);
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < points.rows(); ++i) labels.push_back(std::to_string(i % 300));
  for (const Metric metric : {Metric::euclidean, Metric::cosine, Metric::mahalanobis, Metric::l1}) {
    for (const Classifier classifier : {Classifier::nearest_image, Classifier::class_mean}) {
      const Recognizer model =
          Recognizer::train(collect(points, std::nullopt, labels), {.metric = metric, .classifier = classifier});
      const Matrix<float> distances = model.distances(queries);
      const std::vector<Answer> answers = model.identify(queries);
      for (std::size_t q = 0; q < queries.rows(); ++q) {
        const Candidate& best = answers[q].candidates.front();
        const auto ranking = plain_ranking(distances.row(q), model.gallery().starts());
        const auto own =
            std::ranges::find_if(ranking, [&](const auto& entry) { return std::get<2>(entry) == best.row; });
        EXPECT_TRUE(classifier == Classifier::class_mean ? own != ranking.end() : own == ranking.begin());
      }
    }
  }
}

}  // namespace
}  // namespace facespace
