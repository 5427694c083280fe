#include <cmath>

#include "facespace/base/error.hpp"
#include "facespace/base/random.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/recognizer.hpp"
#include "facespace/subspace/pca.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::gaussian_matrix;
using testing::largest_difference;
using testing::refuses;

/// Vectors scattered about a centre for each person. A person's centre depends on their number alone.
struct Crowd {
  Crowd(std::size_t first_person, std::size_t people, std::size_t images, std::uint64_t seed = 1, double noise = 0.4) {
    Matrix<double> rows = gaussian_matrix(images, kValues, seed + 1000000);
    scale(rows.values(), noise);
    for (std::size_t i = 0; i < images; ++i) {
      const std::size_t person = first_person + i % people;
      add_scaled(gaussian_matrix(1, kValues, person).row(0), 1, rows.row(i));
      labels.push_back("p" + std::to_string(person));
    }
    samples = std::move(rows);
  }
  [[nodiscard]] Recognizer train(const TrainOptions& options) const {
    return Recognizer::train(collect(samples, std::nullopt, labels), options);
  }
  [[nodiscard]] double share_named(const Recognizer& model, const QueryOptions& options = {}) const {
    const std::vector<Answer> answers = model.identify(samples, options);
    return static_cast<double>(std::ranges::count(answers, Verdict::match, &Answer::verdict)) / answers.size();
  }

  static constexpr std::size_t kValues = 120;
  Samples samples;
  std::vector<std::string> labels;
};

bool mentions(const Recognizer& model, std::string_view words) {
  return std::ranges::any_of(model.notes(), [&](const std::string& note) { return note.find(words) != note.npos; });
}

double by_definition(Metric metric, std::span<const double> a, std::span<const double> b,
                     std::span<const double> variances) {
  if (metric == Metric::cosine) return 1 - dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double step = std::abs(a[k] - b[k]);
    sum += metric == Metric::l1 ? step : step * step / (metric == Metric::mahalanobis ? variances[k] : 1);
  }
  return metric == Metric::l1 ? sum : std::sqrt(sum);
}

TEST(Recognizer, MetricsFollowTheirDefinitionsAfterDroppingAxes) {
  const Crowd crowd(0, 6, 30);
  const Crowd queries(3, 6, 6, 2);
  const Subspace<double> pca = fit_pca<double>(crowd.samples, {.components = 12}).subspace.axes(2, 10);
  for (const Metric metric : {Metric::euclidean, Metric::cosine, Metric::mahalanobis, Metric::l1}) {
    const Recognizer model = crowd.train({.method = Method::eigenfaces, .components = 10, .drop = 2, .metric = metric});
    const Matrix<double> enrolled = pca.project(model.gallery().crops());
    const Matrix<double> asked = pca.project(queries.samples);
    Matrix<double> expected(6, 30);
    for (std::size_t i = 0; i < 6; ++i) {
      for (std::size_t j = 0; j < 30; ++j) {
        expected(i, j) = by_definition(metric, asked.row(i), enrolled.row(j), pca.eigenvalues());
      }
    }
    EXPECT_LT(largest_difference(model.distances(queries.samples), expected), 1e-4) << to_text(metric);
    EXPECT_NEAR(*model.identify(queries.samples)[0].face_space_distance, pca.distances_from(queries.samples)[0], 1e-4);
  }
}

TEST(Recognizer, ListsDifferentPeopleBestFirstAndBreaksTiesByLabel) {  // Case 18.
  const std::vector<double> places{1, 1.5, 2, -4, 4, 9};
  const std::vector<std::string> labels{"near", "near", "near", "tie 10", "tie 9", "far"};
  const Collection line = collect({MatrixView(places.data(), 6, 1), nullptr}, std::nullopt, labels);
  const Matrix<double> origin(1, 1);
  const Answer answer = Recognizer::train(line).identify(origin, {.top = 99}).front();
  std::vector<std::pair<std::string, double>> found;
  for (const Candidate& candidate : answer.candidates) found.emplace_back(candidate.label, candidate.distance);
  EXPECT_EQ(found, (decltype(found){{"near", 1}, {"tie 9", 4}, {"tie 10", 4}, {"far", 9}}));

  const Candidate by_mean =
      Recognizer::train(line, {.classifier = Classifier::class_mean}).identify(origin).front().candidates.front();
  EXPECT_EQ(by_mean.distance, 1.5);
  EXPECT_EQ(by_mean.image, line.entries[0].source);
}

TEST(Recognizer, LearnedStepsEqualProjectingByHand) {
  const Crowd crowd(0, 8, 48);
  Crowd reduced = crowd;
  reduced.samples = fit_pca<double>(crowd.samples, {.components = 20}).subspace.project(crowd.samples);
  TrainOptions options{.method = Method::fisherfaces};
  const Matrix<float> expected = reduced.train(options).distances(reduced.samples);
  parse_text("pca:20", options.preprocess);
  EXPECT_LT(largest_difference(crowd.train(options).distances(crowd.samples), expected), 1e-4);
}

TEST(Recognizer, FewerComponentsEqualTrainingWithThatMany) {
  const Crowd crowd(0, 12, 48);
  const Recognizer cut = crowd.train({.method = Method::eigenfaces, .whiten = true}).with_components(5);
  const Recognizer direct = crowd.train({.method = Method::eigenfaces, .components = 5, .whiten = true});
  EXPECT_LT(largest_difference(cut.distances(crowd.samples), direct.distances(crowd.samples)), 1e-4);
  EXPECT_NEAR(cut.threshold().value, direct.threshold().value, 1e-4);
}

TEST(Recognizer, FisherfacesTrainOnAnySetOfTwoOrMorePeople) {  // Cases 33, 34 and 35.
  for (const bool textbook : {false, true}) {
    for (std::size_t images = 10; images <= 20; ++images) {
      const Crowd crowd(0, 10, images);
      const Recognizer model = crowd.train({.method = Method::fisherfaces, .textbook = textbook});
      EXPECT_EQ(mentions(model, "principal axes"), images == 10);
      const std::vector<Answer> answers = model.identify(crowd.samples);
      for (std::size_t i = 0; i < images; ++i) EXPECT_EQ(answers[i].label(), crowd.labels[i]) << images;
    }
  }
  const Crowd alone(0, 1, 4);
  EXPECT_TRUE(refuses<DataError>([&] { return alone.train({.method = Method::fisherfaces}); }, {"eigenfaces"}));
  EXPECT_EQ(alone.share_named(alone.train({.method = Method::eigenfaces})), 1);
  EXPECT_EQ(Crowd(1, 20, 20).share_named(alone.train({.method = Method::eigenfaces})), 0);
}

TEST(Recognizer, NotesWhatTheUserShouldKnow) {  // Cases 36 and 39.
  Crowd crowd(0, 5, 20);
  EXPECT_TRUE(mentions(crowd.train({.method = Method::eigenfaces, .components = 256}), "only 19"));
  const Recognizer strict = crowd.train({.false_accept = 0.001});
  EXPECT_TRUE(mentions(strict, "cannot support"));
  EXPECT_FALSE(strict.threshold().calibrated);

  crowd.samples = select_rows(crowd.samples, std::vector<std::size_t>{0, 1, 2, 0});
  crowd.labels = {"ann", "bo", "cy", "di"};
  EXPECT_TRUE(mentions(crowd.train({}), "(ann) and"));
  EXPECT_TRUE(mentions(crowd.train({}), "(di) are the same"));
  crowd.samples = select_rows(crowd.samples, std::vector<std::size_t>(4));
  EXPECT_TRUE(refuses<DataError>([&] { return crowd.train({}); }, {"identical"}));
}

TEST(Recognizer, RefusesOptionsThatTheMethodWouldIgnore) {
  const Crowd crowd(0, 3, 6);
  EXPECT_TRUE(refuses<OptionError>([&] { return crowd.train({.method = Method::fisherfaces, .drop = 3}); },
                                   {"drop", "eigenfaces"}));
  EXPECT_TRUE(refuses<OptionError>([&] { return crowd.train({.method = Method::lbph}); }, {"plain vectors"}));
}

TEST(Decisions, FreshStrangersPassAtAboutTheRateAskedFor) {  // Case 20.
  const Crowd crowd(0, 60, 240);
  const Crowd strangers(100, 2000, 2000, 2);
  const Crowd again(0, 60, 240, 3);
  for (const Method method : {Method::nearest, Method::eigenfaces, Method::fisherfaces}) {
    const Recognizer model = crowd.train({.method = method});
    SCOPED_TRACE(to_text(method));
    EXPECT_TRUE(model.threshold().calibrated);
    EXPECT_LT(strangers.share_named(model), 0.025);
    EXPECT_NEAR(strangers.share_named(model, {.false_accept = 0.2}), 0.2, 0.12);
    EXPECT_EQ(strangers.share_named(model, {.closed_set = true}), 1);
    EXPECT_NEAR(again.share_named(model), 1 - *model.threshold().false_reject, 0.1);
  }
}

TEST(Decisions, VerifyingIsSymmetricAndNeedsNobodyEnrolled) {  // Case 23.
  const Crowd crowd(0, 30, 120);
  const Crowd visitors(100, 40, 80, 2);
  const std::vector<Entry> entries = collect(visitors.samples, std::nullopt).entries;
  for (const Method method : {Method::nearest, Method::eigenfaces, Method::fisherfaces}) {
    const Recognizer model = crowd.train({.method = method});
    int same = 0;
    int confused = 0;
    for (std::size_t i = 0; i < 40; ++i) {
      const Verification result = model.verify(entries[i], entries[i + 40]);
      EXPECT_EQ(result.strangeness, model.verify(entries[i + 40], entries[i]).strangeness);
      same += result.same ? 1 : 0;
      confused += model.verify(entries[i], entries[i + 1]).same ? 1 : 0;
    }
    EXPECT_GE(same, 36) << to_text(method);
    EXPECT_LE(confused, 2) << to_text(method);
    const double threshold = Recognizer::from_bytes(model.to_bytes()).verify(entries[0], entries[1]).threshold;
    EXPECT_EQ(threshold, model.verify(entries[0], entries[1]).threshold);
    EXPECT_GT(threshold, model.threshold().value) << "one pair has fewer chances to stand out than a search";
  }
}

TEST(Decisions, AClaimHoldsOnlyForThePersonNamed) {
  const Recognizer model = Crowd(0, 30, 120).train({.closed_set = true});
  const Crowd visitors(29, 2, 2, 2);
  const std::vector<Entry> entries = collect(visitors.samples, std::nullopt).entries;
  EXPECT_TRUE(model.verify_claim(entries[0], "p29").same);
  EXPECT_FALSE(model.verify_claim(entries[0], "p28").same);
  EXPECT_FALSE(model.verify_claim(entries[1], *model.identify(entries)[1].label()).same);
  EXPECT_TRUE(refuses<DataError>([&] { return model.verify_claim(entries[0], "zed"); }, {"zed"}));
}

TEST(Recognizer, ReconstructionImprovesUntilATrainingSampleIsExact) {
  const Crowd crowd(0, 5, 20);
  const Recognizer model = crowd.train({.method = Method::eigenfaces});
  const SamplesView first = crowd.samples.middle_rows(0, 1);
  EXPECT_GT(reconstruct(model, first, 2).error, reconstruct(model, first, 6).error);
  EXPECT_EQ(reconstruct(model, first, 6).compression, 20);
  EXPECT_LT(largest_difference(reconstruct(model, first).picture.pixels, first), 1e-4);
}

}  // namespace
}  // namespace facespace
