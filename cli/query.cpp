#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/recognize/photos.hpp"
#include "photos.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

void note_unsupported_rate(const Recognizer& model, const QueryOptions& options) {
  if (options.false_accept && !model.threshold(options.false_accept).calibrated) {
    print_message("Note: the gallery is too small to support this false-accept rate; a cautious threshold stands in");
  }
}

class Identify final : public Verb {
 public:
  Usage usage() override {
    return {"identify",
            "Say who is in each image: match, unknown or not a face",
            "facespace identify people.fsp visitor.jpg --top 3\n"
            "facespace identify people.fsp party.jpg --draw named.png\n"
            "ffmpeg -v error -i clip.mp4 -f yuv4mpegpipe - | facespace identify people.fsp -",
            {{"MODEL", &model_, "A model from `train`"},
             {"IMAGES", &images_, std::string(kImagesHelp) + "; or - for video on standard input"},
             {"--draw", &drawing_, "Write a copy with boxes and names: to this picture file, or into this folder",
              Role::pictures, Need::optional}},
            {options_of(options_), options_of(input_)},
            "A lower distance is more alike. Strangeness, from 0 to 1, says how little the nearest person stands out; "
            "a match needs it below the threshold that `facespace info` shows. The exit status does not depend on the "
            "verdicts."};
  }

  int run() override {
    options_.validate();
    const Recognizer model = Recognizer::load(model_);
    note_unsupported_rate(model, options_);
    if (std::ranges::count(images_, "-") != 0) {
      if (images_.size() > 1) throw OptionError("- stands for a video and takes no other images beside it");
      return identify_stream(model, options_, drawing_, guard, json) == 0 ? 0 : 1;
    }
    const std::vector<Entry> entries = read(images_, input_).entries;
    const std::vector<std::filesystem::path> drawings = drawing_paths(drawing_, entries, guard);
    const std::vector<Answer> answers = model.identify(entries, options_);
    const std::size_t failures = print_answers(answers, json);
    write_drawings(drawings, [&](std::size_t i) -> std::optional<Image> {
      const std::span<const Answer> own = std::ranges::equal_range(answers, i, {}, &Answer::entry);
      if (own.front().error) return std::nullopt;
      return annotate(whole_picture(entries[i], true), own);
    });
    return failures == 0 ? 0 : 1;
  }

 private:
  std::string model_;
  std::vector<std::string> images_;
  std::string drawing_;
  QueryOptions options_;
  InputOptions input_;
};

/// A word that could not be a picture's name is a label too, so that a mistyped one is refused as such.
bool is_label(const std::filesystem::path& word, const Recognizer& model) {
  std::error_code unreadable;
  const std::filesystem::file_status status = std::filesystem::status(word, unreadable);
  if (model.gallery().find(word.string())) return !std::filesystem::is_regular_file(status);
  return !std::filesystem::exists(status) && !word.has_extension() && !word.has_parent_path();
}

class Verify final : public Verb {
 public:
  Usage usage() override {
    std::vector<Option> options = only_option("false-accept", options_of(options_));
    options.append_range(only_option("threshold", options_of(options_)));
    options.emplace_back("face", "N", options_.face,
                         "Which face of a photo with several, where 1 is the largest; N,M gives A's and B's");
    options.append_range(only_option("min-size", options_of(options_)));
    options.emplace_back("claim", "LABEL", claim_, "Check A against this enrolled person instead of a second picture");
    return {"verify",
            "Say whether two pictures, or a picture and a name, are one person",
            "facespace verify people.fsp a.jpg b.jpg\nfacespace verify people.fsp a.jpg --claim alice",
            {{"MODEL", &model_, "A model from `train`"},
             {"A", &first_, "A picture"},
             {"B", &second_, "Another picture, or an enrolled person's label", Role::input, Need::optional}},
            {options}};
  }

  int run() override {
    if (second_.empty() == !claim_) throw OptionError("give either a second picture or --claim LABEL");
    options_.validate();
    const Recognizer model = Recognizer::load(model_);
    note_unsupported_rate(model, options_);
    if (!claim_ && is_label(second_, model)) claim_ = second_;
    const Entry first = read_one(first_);
    print_verification(
        claim_ ? model.verify_claim(first, *claim_, options_) : model.verify(first, read_one(second_), options_), json);
    return 0;
  }

 private:
  std::string model_;
  std::string first_;
  std::string second_;
  std::optional<std::string> claim_;
  QueryOptions options_;
};

}  // namespace

void add_query_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Identify>());
  verbs.push_back(std::make_unique<Verify>());
}

}  // namespace facespace::cli
