#include "facespace/recognize/inspect.hpp"

#include <format>

#include "console.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/dataset/csv_writer.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/store/npy.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class Info final : public Verb {
 public:
  Usage usage() override {
    return {
        "info", "Describe a model and list its people", "facespace info people.fsp", {{"MODEL", &model_, "A model"}}};
  }

  int run() override {
    print_model(Recognizer::load(model_), json);
    return 0;
  }

 private:
  std::string model_;
};

class Pictures final : public Verb {
 public:
  Usage usage() override {
    return {"pictures",
            "Draw the mean face and the eigenfaces, Fisherfaces or eigenfilters",
            "facespace pictures people.fsp -o eigenfaces.png",
            {{"MODEL", &model_, "A model"}, {"-o,--output", &output_, "The picture to write", Role::picture}},
            {{{"components", "K", count_, "How many axes to draw after the mean"}}}};
  }

  int run() override {
    write_image(output_, basis_sheet(Recognizer::load(model_), count_));
    report_written(output_, json);
    return 0;
  }

 private:
  std::string model_;
  std::string output_;
  std::size_t count_ = 15;
};

class Reconstruct final : public Verb {
 public:
  Usage usage() override {
    return {"reconstruct",
            "Rebuild a picture from its first eigenfaces",
            "facespace reconstruct people.fsp face.jpg --components 20 -o rebuilt.png",
            {{"MODEL", &model_, "An eigenfaces model"},
             {"IMAGE", &image_, "A picture"},
             {"-o,--output", &output_, "The picture to write", Role::picture, Need::optional}},
            {{{"components", "K", components_, "How many eigenfaces to use. By default all"}}}};
  }

  int run() override {
    const Recognizer model = Recognizer::load(model_);
    const Entry entry = read_one(image_);
    const Reconstruction result = reconstruct(model, model.crops_of({&entry, 1}), components_);
    if (!output_.empty()) write_image(output_, result.picture);
    print_reconstruction(entry.source, result, json);
    print_written({output_});
    return 0;
  }

 private:
  std::string model_;
  std::string image_;
  std::string output_;
  std::optional<std::size_t> components_;
};

class Project final : public Verb {
 public:
  Usage usage() override {
    return {"project",
            "Give each image's coefficients: so much of each eigenface",
            "facespace project people.fsp faces/ -o coefficients.csv",
            {{"MODEL", &model_, "An eigenfaces or Fisherfaces model"},
             {"IMAGES", &images_, kImagesHelp},
             {"-o,--output", &output_, "A .csv or .npy file. By default CSV on standard output", Role::file,
              Need::optional}},
            {options_of(input_)}};
  }

  int run() override {
    const Recognizer model = Recognizer::load(model_);
    const std::vector<Entry> entries = read(images_, input_).entries;
    const Matrix<float> coefficients = project(model, model.crops_of(entries));
    if (!output_.empty()) {
      const bool npy = output_.ends_with(".npy");
      write_output(output_, npy ? kArrayFile : kTableFile, npy ? to_npy(coefficients) : as_csv(entries, coefficients));
      report_written(output_, json);
    } else if (json) {
      for (std::size_t i = 0; i < entries.size(); ++i)
        print_coefficients_as_json(entries[i].source, coefficients.row(i));
    } else {
      print_verbatim(as_csv(entries, coefficients));
    }
    return 0;
  }

 private:
  static std::string as_csv(std::span<const Entry> entries, const Matrix<float>& coefficients) {
    CsvWriter csv;
    csv.text("path");
    for (std::size_t k = 1; k <= coefficients.cols(); ++k) csv.text(std::format("c{}", k));
    csv.end_row();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      csv.text(entries[i].source);
      for (const float value : coefficients.row(i)) csv.number(value);
      csv.end_row();
    }
    return csv.str();
  }

  std::string model_;
  std::vector<std::string> images_;
  std::string output_;
  InputOptions input_;
};

}  // namespace

void add_inspect_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Info>());
  verbs.push_back(std::make_unique<Pictures>());
  verbs.push_back(std::make_unique<Reconstruct>());
  verbs.push_back(std::make_unique<Project>());
}

}  // namespace facespace::cli
