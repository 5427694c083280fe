#include "facespace/demo/demo.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/folders.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/render/cast.hpp"
#include "facespace/report/channel_report.hpp"
#include "facespace/report/report.hpp"

namespace facespace {
namespace {

namespace fs = std::filesystem;

constexpr CastOptions kCast{.people = 12, .strangers = 3, .train_views = 9, .test_views = 4};
/// Its presence marks a folder as the demo's.
constexpr std::string_view kNoticeName = "SYNTHETIC.txt";

void claim_folder(const fs::path& folder, std::span<const DemoFile> files) {
  for (const DemoFile& file : files) {
    std::error_code unreadable;
    if (fs::exists(file.path, unreadable) && !fs::exists(folder / kNoticeName)) {
      throw FileError(file.path, "exists and is not from a demo; choose another folder with -o");
    }
  }
  make_folder(folder);
  write_file(folder / kNoticeName,
             "`facespace demo` rendered these faces. They are synthetic and show no real person.\n");
}

Labelling name_from_one_each(const Collection& enrolled, Collection others) {
  Collection firsts;
  for (std::size_t i = 0; i < enrolled.entries.size(); ++i) {
    (i % kCast.train_views == 0 ? firsts : others).entries.push_back(enrolled.entries[i]);
  }
  return label(firsts, others, {.truth = true});
}

std::string summarize(std::span<const Entry> entries, std::span<const Answer> answers) {
  constexpr std::size_t kEnrolledViews = kCast.people * kCast.test_views;
  std::size_t named = 0;
  std::size_t turned_away = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    named += answers[i].label() == entries[i].label ? 1 : 0;
    turned_away += i >= kEnrolledViews && !answers[i].label() ? 1 : 0;
  }
  return std::format(
      "These faces are synthetic: they were rendered just now and show no real person.\n"
      "Trained on {} views of each of {} people, and asked about views in new light and pose:\n"
      "{} of {} views of those people were named rightly, and {} of {} views of strangers were turned away.",
      kCast.train_views, kCast.people, named, kEnrolledViews, turned_away, answers.size() - kEnrolledViews);
}

}  // namespace

Demo run_demo(const fs::path& folder) {
  const fs::path train = folder / "train";
  const fs::path test = folder / "test";
  const fs::path strangers = folder / "strangers";
  const fs::path model_file = folder / "people.fsp";
  const fs::path picture = folder / "eigenfaces.png";
  const fs::path report = folder / "report.html";
  const fs::path channels = folder / "channels.html";
  Demo demo{.files = {{train, "the training pictures, a folder for each person"},
                      {test, "unseen views of the same people"},
                      {strangers, "people who are not enrolled"},
                      {model_file, "the model"},
                      {picture, "the mean face and the first eigenfaces"},
                      {channels, "all the pictures, named from one of each person"},
                      {report, "three methods side by side; open it in a browser"}}};
  claim_folder(folder, demo.files);
  write_cast(folder, kCast);

  const Collection enrolled = collect(std::array{train});
  const Collection unseen = collect(std::array{test, strangers});
  const Recognizer model = Recognizer::train(enrolled);
  model.save(model_file);
  const std::vector<Answer> answers = model.identify(unseen.entries);
  for (std::size_t i = 0; i < answers.size(); i += kCast.test_views) demo.answers.push_back(answers[i]);
  demo.summary = summarize(unseen.entries, answers);

  write_report(name_from_one_each(enrolled, unseen), channels);
  write_image(picture, basis_sheet(Recognizer::train(enrolled, {.method = Method::eigenfaces}), 15));
  write_report(evaluate(enrolled, unseen, {.methods = {Method::eigenfaces, Method::fisherfaces, Method::eigenfilters}}),
               report);
  return demo;
}

}  // namespace facespace
