// Runs one job through the C++ library, and prints its seconds: survey_in_cpp JOB [METHOD]
#include <chrono>
#include <functional>
#include <iostream>
#include <map>

#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/channel/labelling.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/detect/training.hpp"
#include "facespace/evaluate/evaluate.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/interchange/interchange.hpp"
#include "facespace/recipe/align.hpp"
#include "facespace/recognize/file_edits.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/shape/morphable.hpp"
#include "facespace/store/npy.hpp"
#include "facespace/synthesis/synthesis.hpp"

namespace facespace {
namespace {

using Jobs = std::map<std::string, std::function<void()>>;

Collection found(const std::filesystem::path& path, const InputOptions& options = {}) {
  return collect({&path, 1}, options);
}

Entry picture(const std::filesystem::path& path) { return found(path).entries.front(); }

Recognizer model(const std::string& name) { return Recognizer::load(name + ".fsp"); }

TrainOptions training(const std::string& method) {
  const auto names = names_of(Method{});
  TrainOptions options{.method = static_cast<Method>(std::ranges::find(names, method) - names.begin())};
  if (options.method == Method::eigenfaces) options.components = 100;
  return options;
}

void write_faces(const std::vector<Synthetic>& faces) {
  parallel_for(faces.size(),
               [&](std::size_t i) { write_image("out-" + std::to_string(i) + ".png", faces[i].picture); });
}

Jobs recognition(const std::string& method) {
  return {
      {"train", [=] { Recognizer::train(found("gallery"), training(method)).save(method + ".fsp"); }},
      {"train_other", [=] { Recognizer::train(found("other"), training(method)).save("other-" + method + ".fsp"); }},
      {"train_vectors",
       [] { Recognizer::train(found("gallery.npy", {.labels = "gallery-labels.npy"})).save("nearest.fsp"); }},
      {"identify", [=] { std::ignore = model(method).identify(found("queries").entries); }},
      {"identify_vectors", [] { std::ignore = model("nearest").identify(found("queries.npy").entries); }},
      {"verify", [=] { std::ignore = model(method).verify(picture("one.png"), picture("two.png")); }},
      {"info", [=] { std::ignore = describe(model(method)); }},
      {"pictures", [=] { write_image("out.png", basis_sheet(model(method), 15)); }},
      {"reconstruct",
       [=] {
         const Recognizer faces = model(method);
         write_image("out.png", reconstruct(faces, faces.crops_of(found("one.png").entries)).picture);
       }},
      {"project",
       [=] {
         const Recognizer faces = model(method);
         write_file("out.npy", to_npy(project(faces, faces.crops_of(found("gallery").entries))));
       }},
      {"export", [=] { export_model(model(method), "exported.yml"); }},
      {"import_model", [] { import_model("exported.yml").save("out.fsp"); }},
      {"evaluate",
       [=] {
         EvaluateOptions options{.training = training(method)};
         options.training.closed_set = true;
         std::ignore = evaluate(found("gallery"), options);
       }},
      {"label",
       [=] {
         const Labelling names = label(found("known"), found("gallery"), {.training = training(method)});
         to_recognizer(names).save("labelled-" + method + ".fsp");
       }},
      {"group", [=] { std::ignore = group(found("gallery"), {.training = training(method)}); }},
  };
}

Jobs edits(const std::string& method) {
  const auto edit = [](const std::function<Recognizer(const Recognizer&)>& change) {
    return [=] { edit_file("edited.fsp", change); };
  };
  return {
      {"add", [] { add_to_file("edited.fsp", found("new")); }},
      {"enrol", [] { add_to_file("edited.fsp", found("new"), {.keep_basis = true}); }},
      {"remove", edit([](const Recognizer& old) { return old.remove(std::vector<std::string>{"1"}); })},
      {"rename", edit([](const Recognizer& old) { return old.rename("1", "first"); })},
      {"withdraw", edit([](const Recognizer& old) { return withdraw(old); })},
      {"merge", [=] { Recognizer::merge(std::vector{model(method), model("other-" + method)}).save("out.fsp"); }},
  };
}

Jobs photos() {
  return {
      {"detect",
       [] {
         const Finder find = [](const Image& image) { return Detector::built_in().detect(image); };
         std::ignore = search_entries(found("gallery").entries, find, false);
       }},
      {"detect_train", [] { train_detector(detector_examples(found("known").entries), {}).save("out.fsd"); }},
      {"align", [] { std::ignore = write_aligned(found("gallery").entries, "out"); }},
      {"appearance_train", [] { AppearanceModel::train(found("gallery").entries).save("faces.fsa"); }},
      {"appearance_fit", [] { std::ignore = AppearanceModel::load("faces.fsa").fit(found("queries").entries); }},
      {"average", [] { write_faces({Synthesizer().average(found("gallery").entries)}); }},
      {"morph", [] { write_faces(Synthesizer().morph(picture("one.jpg"), picture("two.jpg"))); }},
      {"shift",
       [] {
         write_faces({Synthesizer().shift(picture("one.jpg"), found("gallery").entries, found("queries").entries)});
       }},
      {"caricature", [] { write_faces({Synthesizer::load("faces.fsa").caricature(picture("one.jpg"))}); }},
      {"sample", [] { write_faces(Synthesizer::load("faces.fsa").sample()); }},
      {"fill", [] { write_faces({Synthesizer::load("faces.fsa").fill(picture("one.jpg"), picture("mask.png"))}); }},
  };
}

Jobs shapes() {
  return {
      {"shape",
       [] {
         write_surface_files(recover_surface(found("gallery/0").entries, {.lights = "names"}).surface, "surface");
       }},
      {"shape_train",
       [] {
         std::vector<std::string> notes;
         MorphableModel::train(found("gallery").entries, {.lights = "names"}, {}, notes).save("faces.fsm");
       }},
      {"shape_fit",
       [] { write_surface_files(MorphableModel::load("faces.fsm").fit(picture("one.png")).surface, "out"); }},
      {"render",
       [] {
         const ViewOptions view{.azimuth = 40, .yaw = 20};
         write_image("out.png", render_views(load_surface("surface/surface.fss"), {&view, 1}).front());
       }},
  };
}

}  // namespace
}  // namespace facespace

int main(int count, char** words) try {
  using namespace facespace;
  const std::vector<std::string> arguments(words + 1, words + count);
  const std::string method = arguments.size() > 1 ? arguments[1] : "";
  Jobs jobs;
  for (Jobs more : {recognition(method), edits(method), photos(), shapes()}) jobs.merge(more);
  const auto start = std::chrono::steady_clock::now();
  jobs.at(arguments.at(0))();
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
