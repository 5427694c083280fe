#include <format>

#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/channel/follower.hpp"
#include "facespace/recognize/file_edits.hpp"
#include "facespace/report/channel_report.hpp"
#include "photos.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

/// What `label` and `group` share.
class ChannelVerb : public Verb {
 protected:
  [[nodiscard]] std::vector<Argument> with_outputs(std::vector<Argument> arguments) {
    arguments.push_back(
        {"-o,--output", &list_, "Write a list to correct and give to `label` again", Role::file, Need::optional});
    arguments.push_back({"--report", &report_, "Write a page with filmstrips and the weakest links to this .html file",
                         Role::report, Need::optional});
    return arguments;
  }

  void check_list_name() const {
    if (!list_.empty() && !list_.ends_with(".csv") && !list_.ends_with(".txt")) {
      throw OptionError(list_, "is not a list's name; call it NAME.csv");
    }
  }

  void show(const Labelling& labelling) const {
    if (json) {
      print_text(labelling_json(labelling));
    } else if (list_.empty()) {
      std::vector<TableRow> rows{{"Image", "Label", "Confidence", "Reached through"}};
      for (const ChannelImage& image : labelling.answers()) {
        rows.push_back({image.entry.source,
                        image.label.value_or(image.group ? std::format("(group {})", *image.group) : "(deferred)"),
                        std::format("{:.2f}", image.confidence),
                        image.via ? labelling.images[*image.via].entry.source : ""});
      }
      print_table(rows);
    }
    print_notes(labelling.notes);
    print_message(labelling_summary(labelling));
    if (!list_.empty()) write_file(list_, labelling_csv(labelling));
    if (!report_.empty()) write_report(labelling, report_);
    print_written({list_, report_});
  }

  [[nodiscard]] bool writes_files() const { return !list_.empty() || !report_.empty(); }

  LabelOptions options_;

 private:
  std::string list_;
  std::string report_;
};

class Label final : public ChannelVerb {
 public:
  Usage usage() override {
    return {"label",
            "Name a collection from one or a few labelled pictures of each person",
            "facespace label known/ unsorted/ -o names.csv --report channels.html\n"
            "facespace label names.csv -o better.csv --model people.fsp    # after correcting names.csv",
            with_outputs(
                {{"LABELLED", &labelled_,
                  "A folder for each person, a list of path;label lines, or an array with --labels"},
                 {"UNLABELLED", &unlabelled_, std::string(kImagesHelp) + "; or - for video on standard input",
                  Role::input, Need::optional},
                 {"--true-labels", &true_labels_, "A file with the unlabelled images' true labels, to score the result",
                  Role::input, Need::optional},
                 {"--model", &model_, "Write a recogniser of the named images, or extend this one", Role::model,
                  Need::optional}}),
            {options_of(options_), options_of(input_)}};
  }

  int run() override {
    options_.truth = options_.truth || !true_labels_.empty();
    options_.validate();
    check_list_name();
    const Collection labelled = read({labelled_}, input_);
    if (unlabelled_ == std::vector<std::string>{"-"}) return follow_video(labelled);
    InputOptions others{.label_from = options_.truth ? input_.label_from : std::nullopt, .encoding = input_.encoding};
    parse_text(true_labels_, others.labels);
    const Collection unlabelled = unlabelled_.empty() ? Collection() : read(unlabelled_, others);
    const Labelling labelling = label(labelled, unlabelled, options_);
    show(labelling);
    if (!model_.empty()) enrol(labelling);
    return 0;
  }

 private:
  [[nodiscard]] int follow_video(const Collection& labelled) const {
    if (writes_files() || !model_.empty() || options_.strategy != Strategy::graph) {
      throw OptionError(
          "a video is answered frame by frame; for a list, a report, a model or a strategy, save its frames "
          "as files");
    }
    Follower follower(Recognizer::train(labelled, options_.training));
    const std::size_t failures = for_each_frame(options_.training.colour, [&](const VideoFrame& frame) {
      const std::vector<FollowedFace> faces = follower.next({.source = frame.source, .content = frame.image});
      if (json) return print_text(followed_json(faces));
      for (const FollowedFace& face : faces)
        print_line(std::format("{}  {}", face.source, face.label.value_or("(deferred)")));
    });
    return failures == 0 ? 0 : 1;
  }

  void enrol(const Labelling& labelling) const {
    const bool exists = std::filesystem::exists(model_);
    const Recognizer model = exists ? edit_file(model_, [&](const Recognizer& old) { return extend(old, labelling); })
                                    : to_recognizer(labelling);
    if (!exists) model.save(model_);
    print_notes(model.notes());
    print_message(std::format("{} now has {} of {}", model_, counted(model.gallery().size(), "image"),
                              counted_people(model.gallery().people().size())));
  }

  std::string labelled_;
  std::vector<std::string> unlabelled_;
  std::string true_labels_;
  std::string model_;
  InputOptions input_;
};

class Group final : public ChannelVerb {
 public:
  Usage usage() override {
    return {"group",
            "Sort images into people without any label",
            "facespace group unsorted/ -o groups.csv --report groups.html",
            with_outputs({{"IMAGES", &images_, kImagesHelp}}),
            {options_of(options_.training)}};
  }

  int run() override {
    check_list_name();
    show(group(read(images_), options_));
    return 0;
  }

 private:
  std::vector<std::string> images_;
};

class Withdraw final : public Verb {
 public:
  Usage usage() override {
    return {"withdraw",
            "Remove from a model every image that a channel labelled",
            "facespace withdraw people.fsp",
            {{"MODEL", &model_, "The model file, which is changed in place"}}};
  }

  int run() override {
    report(edit_file(model_, [](const Recognizer& old) { return withdraw(old); }), model_, json);
    return 0;
  }

 private:
  std::string model_;
};

}  // namespace

void add_label_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Label>());
  verbs.push_back(std::make_unique<Group>());
  verbs.push_back(std::make_unique<Withdraw>());
}

}  // namespace facespace::cli
