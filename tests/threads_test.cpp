// Queries and edits at once. scripts/test-threads runs these under ThreadSanitizer.
#include <future>

#include "facespace/channel/labelling.hpp"
#include "facespace/evaluate/evaluate.hpp"
#include "facespace/recipe/align.hpp"
#include "facespace/recognize/file_edits.hpp"
#include "facespace/render/cast.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

/// Starts each task on a thread of its own, and passes on what any throws.
void run_together(const std::vector<std::function<void()>>& tasks) {
  std::vector<std::future<void>> running;
  running.reserve(tasks.size());
  for (const auto& task : tasks) running.push_back(std::async(std::launch::async, task));
  for (std::future<void>& task : running) task.get();
}

std::vector<float> nearest_distances(const Recognizer& model, const Collection& queries) {
  std::vector<float> distances;
  for (const Answer& answer : model.identify(queries.entries)) distances.push_back(answer.candidates[0].distance);
  return distances;
}

class Threads : public ::testing::Test {
 protected:
  void SetUp() override {
    write_cast(folder_.path(), {.people = 10, .strangers = 2, .train_views = 3, .test_views = 1, .size = {20, 24}});
  }

  [[nodiscard]] Collection pictures(const std::string& name) const { return collect(std::array{folder_ / name}); }
  [[nodiscard]] Collection stranger(std::size_t number) const { return {{pictures("strangers").entries.at(number)}}; }

  testing::ScratchFolder folder_;
};

// Case 52.
TEST_F(Threads, AModelGivesItsSerialAnswersWhileOthersAreMadeFromIt) {
  const Collection queries = pictures("test");
  for (std::size_t method = 0; method < names_of(Method{}).size(); ++method) {
    const Recognizer model = Recognizer::train(pictures("train"), {.method = static_cast<Method>(method)});
    const std::vector<float> serial = nearest_distances(Recognizer::from_bytes(model.to_bytes()), queries);
    const auto ask = [&] {
      EXPECT_EQ(nearest_distances(model, queries), serial);
      EXPECT_GT(model.verify(queries.entries[0], queries.entries[1]).distance, 0);
    };
    const auto enrol = [&](std::size_t number) {
      return [&, number] {
        const Collection added = stranger(number);
        const Recognizer grown = model.add(added, {.keep_basis = true});
        EXPECT_EQ(grown.gallery().size(), 31);
        EXPECT_EQ(grown.identify(added.entries)[0].candidates[0].label, added.entries[0].label);
      };
    };
    run_together({ask, ask, enrol(0), enrol(1),
                  [&] { EXPECT_EQ(model.remove(std::array<std::string, 1>{"person-2"}).gallery().size(), 27); }});
  }
}

TEST_F(Threads, EditsOfAFileAllLandAndReadersSeeWholeModels) {
  const std::filesystem::path path = folder_ / "people.fsp";
  Recognizer::train(pictures("train")).save(path);
  const auto read = [&] {
    for (int turn = 0; turn < 10; ++turn) EXPECT_GE(Recognizer::load(path).gallery().size(), 30);
  };
  run_together({read, read, [&] { add_to_file(path, stranger(0)); },
                [&] { add_to_file(path, stranger(1), {.keep_basis = true}); },
                [&] { edit_file(path, [](const Recognizer& model) { return model.rename("person-1", "first"); }); }});
  const Recognizer model = Recognizer::load(path);
  EXPECT_EQ(model.gallery().people().size(), 12);
  EXPECT_TRUE(model.gallery().find("first"));
}

TEST_F(Threads, LongJobsRunSideBySide) {
  const Collection gallery = pictures("train");
  const auto align = [&] { EXPECT_EQ(align_faces(gallery.entries[0]).size(), 1); };
  run_together({align, align, [&] { EXPECT_EQ(label(gallery, pictures("test")).answers().size(), 10); },
                [&] { EXPECT_EQ(evaluate(gallery, {.folds = 3}).results[0].outcomes.size(), 30); }});
}

}  // namespace
}  // namespace facespace
