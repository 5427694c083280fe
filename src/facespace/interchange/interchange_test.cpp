#include "facespace/interchange/interchange.hpp"

#include "facespace/base/error.hpp"
#include "facespace/interchange/opencv_file.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;
using Texts = std::vector<std::string>;

constexpr Shape kShape{{20, 18}};

Collection pictures(std::size_t count, Shape shape, std::uint64_t seed, const Texts& labels = {}) {
  return collect(testing::random_bytes(count, shape.values(), seed), shape, labels);
}

class Interchange : public ::testing::Test {
 protected:
  static Recognizer train(TrainOptions options, const Texts& labels = {"b", "7", "a", "b", "-1", "a", "0", "007"}) {
    options.closed_set = true;
    return Recognizer::train(pictures(labels.size(), kShape, 1, labels), options);
  }
  Recognizer round_trip(const Recognizer& model, const ImportOptions& options = {}) {
    export_model(model, file_);
    return Recognizer::from_bytes(import_model(file_, options).to_bytes());
  }

  testing::ScratchFolder folder_;
  std::filesystem::path file_ = folder_ / "m.yml";
  Collection queries_ = pictures(5, kShape, 2);
};

TEST_F(Interchange, AnExportImportsWithTheSameAnswersWithOrWithoutASize) {
  for (const TrainOptions& options : {TrainOptions{.method = Method::eigenfaces},
                                      {.method = Method::eigenfaces, .components = 4, .whiten = true},
                                      {.method = Method::fisherfaces, .metric = Metric::euclidean},
                                      {.method = Method::lbph, .grid = {2, 3}},
                                      {.method = Method::lbph, .neighbors = 3, .grid = {1, 1}}}) {
    const Recognizer model = train(options);
    const std::vector<Answer> expected = model.identify(queries_.entries);
    for (const std::optional<Size> size : {std::optional<Size>(), std::optional(kShape.size)}) {
      const std::vector<Answer> found = round_trip(model, {size}).identify(queries_.entries);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const Candidate& best = expected[i].candidates[0];
        ASSERT_EQ(found[i].label(), best.label) << found[i].error.value_or("");
        EXPECT_NEAR(found[i].candidates[0].distance, best.distance, 1e-4 * best.distance);
      }
    }
  }
}

TEST_F(Interchange, WithoutASizeOnlyLbphTakesOtherSizes) {
  const Collection large = pictures(1, {{90, 70}}, 3, {"new"});
  const Recognizer eigen = round_trip(train({.method = Method::eigenfaces}));
  EXPECT_TRUE(refuses<DataError>([&] { (void)eigen.crops_of(large.entries); }, {"90x70", "360 pixels", "--size"}));
  EXPECT_TRUE(refuses<OptionError>([&] { (void)import_model(file_, {Size{9, 9}}); }, {"9x9", "360"}));
  const Recognizer lbph = round_trip(train({.method = Method::lbph, .grid = {2, 2}})).add(large, {.keep_basis = true});
  const Answer answer = lbph.identify(large.entries)[0];
  EXPECT_EQ(answer.label(), "new");
  EXPECT_EQ(answer.candidates[0].distance, 0);
  EXPECT_TRUE(lbph.identify(pictures(1, {{3, 3}}, 4).entries)[0].error);
}

TEST_F(Interchange, SamplesOfAnotherLengthThanTheHistogramsAreRefused) {
  Archive archive = archive_from_bytes(round_trip(train({.method = Method::lbph, .grid = {2, 2}})).to_bytes());
  archive.put_texts("gallery.settings", {"values=3"});
  EXPECT_TRUE(
      refuses<ModelError>([&] { return Recognizer::from_bytes(archive_to_bytes(archive)); }, {"gallery.settings"}));
  const auto whole = [](const Samples& pixels, Size /*size*/) { return pixels; };
  EXPECT_EQ(load_dataset(queries_.entries, 3, whole).failures.size(), queries_.entries.size());
}

TEST_F(Interchange, OnlyAThresholdTellsStrangers) {
  const Recognizer model = train({.method = Method::lbph});
  const Entry& query = queries_.entries[0];
  const Recognizer open = round_trip(model);
  EXPECT_TRUE(refuses<ModelError>([&] { (void)open.verify(query, query); }, {"--threshold"}));
  EXPECT_TRUE(refuses<ModelError>([&] { (void)open.verify_claim(query, "a"); }, {"--threshold"}));
  const double distance = open.identify(queries_.entries)[0].candidates[0].distance;
  for (const auto& [threshold, verdict] : {std::pair{distance, Verdict::unknown}, {1.001 * distance, Verdict::match}}) {
    EXPECT_EQ(round_trip(round_trip(model, {.threshold = threshold})).identify(queries_.entries)[0].verdict, verdict);
  }
}

TEST_F(Interchange, NumbersAndNamesSurviveEachOther) {
  export_model(train({.method = Method::lbph}, {"5", "9", "12", "30"}), file_);
  OpenCvModel original = read_opencv_model(file_);
  EXPECT_EQ(original.labels, (std::vector{5, 9, 12, 30}));
  original.names = {{5, "9"}, {9, "Ann"}, {12, "Ann"}};
  write_opencv_model(original, file_);
  const Recognizer numbered = import_model(file_);
  const Recognizer named = import_model(file_, {.names = true});
  EXPECT_TRUE(std::ranges::equal(numbered.gallery().people(), Texts{"5", "9", "12", "30"}));
  EXPECT_TRUE(std::ranges::equal(named.gallery().people(), Texts{"9", "30", "Ann (9)", "Ann (12)"}));
  for (const Recognizer& model : {named, numbered}) {
    export_model(Recognizer::from_bytes(model.to_bytes()), file_);
    EXPECT_EQ(read_opencv_model(file_).labels, original.labels);
  }
  EXPECT_EQ(read_opencv_model(file_).names, original.names);
  EXPECT_EQ(numbered.remove(Texts{"9", "12"}, {.keep_basis = true}).to_bytes().find("Ann"), std::string::npos);
}

TEST_F(Interchange, RefusesWhatAFormatCannotHold) {
  TrainOptions options{.method = Method::fisherfaces, .classifier = Classifier::class_mean};
  parse_text("log", options.preprocess);
  const Recognizer model = train(options);
  EXPECT_TRUE(
      refuses<ModelError>([&] { export_model(model, file_); }, {"log", "cosine", "class means", "--metric euclidean"}));
  EXPECT_TRUE(refuses<OptionError>([&] { export_model(model, file_, {.basis_only = true}); }, {".npz"}));
  EXPECT_TRUE(refuses<OptionError>([&] { export_model(model, folder_ / "m.npz.gz"); }, {".yml"}));
  EXPECT_TRUE(refuses<ModelError>([&] { export_model(train({.method = Method::lbph}), folder_ / "m.npz", {true}); },
                                  {"no basis"}));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

}  // namespace
}  // namespace facespace
