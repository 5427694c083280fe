#include <format>
#include <set>

#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/recognize/file_edits.hpp"
#include "json.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

constexpr const char* kEditedModelHelp = "The model file, which is changed in place";

std::string few_names(const std::set<std::string>& names) {
  constexpr std::size_t kMost = 8;
  return names.size() > kMost ? std::format("{} people", names.size()) : join(names, ", ");
}

/// A loose picture takes its folder's name, which the user should get to see.
std::string labels_in(const Collection& images) {
  std::set<std::string> labels;
  for (const Entry& entry : images.entries) {
    if (entry.label) labels.insert(*entry.label);
  }
  return few_names(labels);
}

std::string what_left(const Gallery& before, const Gallery& after) {
  std::set<std::string> gone(before.people().begin(), before.people().end());
  for (const std::string& person : after.people()) gone.erase(person);
  return "Removed " + counted(before.size() - after.size(), "image") +
         (gone.empty() ? "" : "; no longer enrolled: " + few_names(gone));
}

/// An option with no text counts as not given, but here that would enrol the images under their folder's name.
struct GivenLabel {
  std::optional<std::string> text;

  friend std::string to_text(const GivenLabel& label) { return label.text.value_or(""); }
  friend void parse_text(std::string_view text, GivenLabel& label) {
    if (is_blank(text)) throw OptionError("is empty; give the person a name");
    label.text = composed(std::string(text));
  }
};

class Add final : public Verb {
 public:
  Usage usage() override {
    std::vector<Option> options = options_of(options_);
    options.emplace_back("label", "LABEL", label_, "Enrol all the images as this person");
    return {"add",
            "Enrol new people, or more images of known ones",
            "facespace add people.fsp newcomers/\nfacespace add people.fsp a.jpg b.jpg --label alice",
            {{"MODEL", &model_, kEditedModelHelp}, {"IMAGES", &images_, kImagesHelp}},
            {options, options_of(input_)}};
  }

  int run() override {
    Collection images = read(images_, input_);
    if (label_.text) {
      for (Entry& entry : images.entries) entry.label = label_.text;
    }
    const Enrolment result = add_to_file(model_, images, options_);
    print_notes(result.notes);
    if (json) print_json({{"added", result.added}});
    if (!json)
      print_line(std::format("Added {} to {}, as {}", counted(result.added, "image"), model_, labels_in(images)));
    return 0;
  }

 private:
  std::string model_;
  std::vector<std::string> images_;
  GivenLabel label_;
  EditOptions options_;
  InputOptions input_;
};

class Remove final : public Verb {
 public:
  Usage usage() override {
    return {"remove",
            "Forget people or single images",
            "facespace remove people.fsp alice faces/bob/3.jpg",
            {{"MODEL", &model_, kEditedModelHelp},
             {"NAMES", &names_, "People's labels, paths of enrolled images, or copies of those pictures", Role::name}},
            {only_option("keep-basis", options_of(options_))}};
  }

  int run() override {
    std::string summary;
    const Recognizer model = edit_file(model_, [&](const Recognizer& old) {
      Recognizer fewer = old.remove(names_, options_);
      summary = what_left(old.gallery(), fewer.gallery());
      return fewer;
    });
    print_message(summary);
    report(model, model_, json);
    return 0;
  }

 private:
  std::string model_;
  std::vector<std::string> names_;
  EditOptions options_;
};

class Rename final : public Verb {
 public:
  Usage usage() override {
    return {"rename",
            "Change a person's label, or join two labels that are one person",
            "facespace rename people.fsp s07 alice",
            {{"MODEL", &model_, kEditedModelHelp},
             {"OLD", &from_, "An enrolled person's label", Role::name},
             {"NEW", &to_, "The new label; if it is enrolled too, the two become one person", Role::name}},
            {only_option("keep-basis", options_of(options_))}};
  }

  int run() override {
    report(edit_file(model_, [&](const Recognizer& old) { return old.rename(from_, to_, options_); }), model_, json);
    return 0;
  }

 private:
  std::string model_;
  std::string from_;
  std::string to_;
  EditOptions options_;
};

class Calibrate final : public Verb {
 public:
  Usage usage() override {
    return {"calibrate",
            "Set the threshold from your own test photos and strangers, or outright",
            "facespace calibrate people.fsp strangers/ new-photos/ann new-photos/bob\n"
            "facespace calibrate people.fsp --false-accept 0.001\n"
            "facespace calibrate people.fsp --threshold 0.12",
            {{"MODEL", &model_, kEditedModelHelp}, {"IMAGES", &images_, kImagesHelp, Role::input, Need::optional}},
            {options_of(options_), options_of(input_)},
            "Pictures with an enrolled person's label measure how many members are turned away. All others are taken "
            "as strangers. None is enrolled."};
  }

  int run() override {
    const Collection images = images_.empty() ? Collection() : read(images_, input_);
    report(edit_file(model_, [&](const Recognizer& old) { return old.calibrate(images, options_); }), model_, json);
    return 0;
  }

 private:
  std::string model_;
  std::vector<std::string> images_;
  CalibrateOptions options_;
  InputOptions input_;
};

class Merge final : public Verb {
 public:
  Usage usage() override {
    return {"merge",
            "Join models that were trained apart",
            "facespace merge north.fsp south.fsp -o all.fsp",
            {{"MODELS", &models_, "Models that were trained with the same options"},
             {"-o,--output", &output_, "The model file to write", Role::model, Need::required, ModelKind::recognizer}},
            {}};
  }

  int run() override {
    std::vector<Recognizer> parts;
    for (const std::string& path : models_) parts.push_back(load_for_editing(path));
    save_and_report(Recognizer::merge(parts), output_, json);
    return 0;
  }

 private:
  std::vector<std::string> models_;
  std::string output_;
};

}  // namespace

void add_edit_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Add>());
  verbs.push_back(std::make_unique<Remove>());
  verbs.push_back(std::make_unique<Rename>());
  verbs.push_back(std::make_unique<Merge>());
  verbs.push_back(std::make_unique<Calibrate>());
}

}  // namespace facespace::cli
