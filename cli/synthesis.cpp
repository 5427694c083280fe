#include "facespace/synthesis/synthesis.hpp"

#include <format>

#include "console.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/dataset/csv_writer.hpp"
#include "facespace/dataset/output_folder.hpp"
#include "facespace/image/encode.hpp"
#include "json.hpp"
#include "paths.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

using NamedFaces = std::vector<std::pair<std::string, Synthetic>>;

NamedFaces numbered_faces(std::string_view name, std::vector<Synthetic> faces) {
  NamedFaces named;
  for (Synthetic& face : faces) {
    named.emplace_back(std::format("{}-{:0{}}", name, named.size() + 1, to_text(faces.size()).size()), std::move(face));
  }
  return named;
}

/// Writes each picture with a .pts file, and with a model one table of coordinates.
class SynthesisVerb : public Verb {
 public:
  int run() final {
    makes_one() ? check_picture_name(output_) : check_folder_name(output_);
    const Synthesizer maker = model_.empty() ? Synthesizer(options_) : Synthesizer::load(model_, options_);
    write(make(maker), maker.coordinate_names());
    return 0;
  }

 protected:
  [[nodiscard]] virtual bool makes_one() const { return true; }
  [[nodiscard]] virtual NamedFaces make(const Synthesizer& maker) = 0;

  Argument model() { return {"MODEL", &model_, "An appearance model, or one of eigenfaces"}; }
  Argument optional_model() {
    return {"--model", &model_, "An appearance or eigenfaces model, for pictures without landmark files", Role::input,
            Need::optional};
  }
  Argument output(std::string help = "The picture to write") {
    return {"-o,--output", &output_, std::move(help), Role::pictures};
  }
  std::vector<Option> size_option() { return options_of(options_); }

  std::vector<Entry> read_all(const std::vector<std::string>& inputs, const InputOptions& options = {}) {
    std::vector<Entry> entries = read(inputs, options).entries;
    guard.protect_landmarks(entries);
    return entries;
  }
  Entry read_marked(const std::string& input) {
    Entry entry = read_one(input);
    guard.protect_landmarks({&entry, 1});
    return entry;
  }

 private:
  void write(const NamedFaces& faces, std::span<const std::string> headings) {
    using std::filesystem::path;
    const auto marks_of = [](path picture) { return picture.replace_extension("pts"); };
    const path table =
        makes_one() ? path(output_).replace_extension("coordinates.csv") : path(output_) / "coordinates.csv";
    if (!headings.empty()) guard.claim(table);
    std::vector<path> pictures;
    for (const auto& [name, face] : faces) {
      pictures.push_back(makes_one() ? path(output_) : guard.claim(path(output_) / (plain_file_name(name) + ".png")));
      if (!face.landmarks.empty()) guard.claim(marks_of(pictures.back()));
    }
    parallel_for(faces.size(), [&](std::size_t i) {
      const Synthetic& face = faces[i].second;
      write_image(pictures[i], face.picture);
      if (!face.landmarks.empty()) write_landmarks(marks_of(pictures[i]), face.landmarks, face.picture.shape.size);
    });
    CsvWriter csv;
    csv.text("path");
    for (const std::string& heading : headings) csv.text(heading);
    csv.end_row();
    for (std::size_t i = 0; i < faces.size(); ++i) {
      const Synthetic& face = faces[i].second;
      csv.text(pictures[i].filename().string());
      for (const double coordinate : face.coordinates) csv.number(static_cast<float>(coordinate));
      csv.end_row();
      if (json)
        print_json({{"path", pictures[i].string()},
                    {"landmarks", json_of_landmarks(face.landmarks)},
                    {"coordinates", face.coordinates}});
    }
    if (!headings.empty()) write_file(table, csv.str());
    print_message(makes_one() ? "Wrote " + output_
                              : std::format("Wrote {} to {}", counted(faces.size(), "picture"), output_));
  }

  std::string model_;
  std::string output_;
  SynthesisOptions options_;
};

class Average final : public SynthesisVerb {
  Usage usage() override {
    return {"average",
            "Make a sharp average face, of all pictures or of each label",
            "facespace average marked/ -o average.png\nfacespace average groups/ --by-label --model faces.fsa "
            "-o averages/",
            {{"IMAGES", &images_, kImagesHelp},
             optional_model(),
             output("The picture to write, or with --by-label a folder")},
            {{{"by-label", by_label_, "Make one average for each label"}}, size_option(), options_of(input_)}};
  }
  [[nodiscard]] bool makes_one() const override { return !by_label_; }
  NamedFaces make(const Synthesizer& maker) override {
    const std::vector<Entry> entries = read_all(images_, input_);
    return by_label_ ? maker.average_by_label(entries) : NamedFaces{{"", maker.average(entries)}};
  }

  std::vector<std::string> images_;
  bool by_label_ = false;
  InputOptions input_;
};

class Morph final : public SynthesisVerb {
  Usage usage() override {
    return {"morph",
            "Turn one face into another in even steps",
            "facespace morph a.jpg b.jpg --model faces.fsa -o frames/",
            {{"A", &from_, "A picture"}, {"B", &to_, "A picture"}, optional_model(), output("A folder")},
            {options_of(morph_), size_option()}};
  }
  [[nodiscard]] bool makes_one() const override { return false; }
  NamedFaces make(const Synthesizer& maker) override {
    return numbered_faces("morph", maker.morph(read_marked(from_), read_marked(to_), morph_));
  }

  std::string from_;
  std::string to_;
  MorphOptions morph_;
};

class Shift final : public SynthesisVerb {
  Usage usage() override {
    return {"shift",
            "Change a face by the difference of two groups",
            "facespace shift face.jpg --from neutral/ --to smiling/ --model faces.fsa -o smile.png",
            {{"IMAGE", &image_, "A picture"},
             {"--from", &from_, "Pictures of the group to move away from"},
             {"--to", &to_, "Pictures of the group to move toward"},
             optional_model(),
             output()},
            {options_of(shift_), size_option()}};
  }
  NamedFaces make(const Synthesizer& maker) override {
    return {{"", maker.shift(read_marked(image_), read_all(from_), read_all(to_), shift_)}};
  }

  std::string image_;
  std::vector<std::string> from_;
  std::vector<std::string> to_;
  ShiftOptions shift_;
};

class Caricature final : public SynthesisVerb {
  Usage usage() override {
    return {"caricature",
            "Move a face away from the mean, or through it to the anti-face",
            "facespace caricature faces.fsa face.jpg --amount 2 -o caricature.png",
            {model(), {"IMAGE", &image_, "A picture"}, output()},
            {options_of(caricature_), size_option()}};
  }
  NamedFaces make(const Synthesizer& maker) override {
    return {{"", maker.caricature(read_marked(image_), caricature_)}};
  }

  std::string image_;
  CaricatureOptions caricature_;
};

class Sample final : public SynthesisVerb {
  Usage usage() override {
    return {"sample",
            "Draw new faces at random from a model",
            "facespace sample faces.fsa --count 20 --seed 1 -o samples/",
            {model(), output("A folder")},
            {options_of(sample_), size_option()}};
  }
  [[nodiscard]] bool makes_one() const override { return false; }
  NamedFaces make(const Synthesizer& maker) override { return numbered_faces("sample", maker.sample(sample_)); }

  SampleOptions sample_;
};

class Fill final : public SynthesisVerb {
  Usage usage() override {
    return {"fill",
            "Fill in a hidden part of a face",
            "facespace fill faces.fsa face.jpg --mask mask.png -o filled.png",
            {model(),
             {"IMAGE", &image_, "A picture"},
             {"--mask", &mask_, "A picture that is white where to fill"},
             output()}};
  }
  NamedFaces make(const Synthesizer& maker) override {
    return {{"", maker.fill(read_marked(image_), read_one(mask_))}};
  }

  std::string image_;
  std::string mask_;
};

}  // namespace

void add_synthesis_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Average>());
  verbs.push_back(std::make_unique<Morph>());
  verbs.push_back(std::make_unique<Caricature>());
  verbs.push_back(std::make_unique<Shift>());
  verbs.push_back(std::make_unique<Sample>());
  verbs.push_back(std::make_unique<Fill>());
}

}  // namespace facespace::cli
