#include "facespace/interchange/interchange.hpp"

#include "console.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class Import final : public Verb {
 public:
  Usage usage() override {
    return {"import",
            "Make a model from an OpenCV Eigen, Fisher or LBPH file",
            "facespace import trainer.yml -o people.fsp --size 92x112",
            {{"FILE", &input_, "OpenCV's YAML or XML, gzipped or not"},
             {"-o,--output", &output_, "The model file to write", Role::model}},
            {options_of(options_)}};
  }

  int run() override {
    save_and_report(import_model(input_, options_), output_, json);
    return 0;
  }

 private:
  std::string input_;
  std::string output_;
  ImportOptions options_;
};

class Export final : public Verb {
 public:
  Usage usage() override {
    return {
        "export",
        "Write a model for OpenCV or NumPy",
        "facespace export people.fsp -o trainer.yml\nfacespace export people.fsp -o basis.npz --basis-only",
        {{"MODEL", &model_, "A model file"},
         {"-o,--output", &output_, "For OpenCV .yml, .xml or .json, also with .gz; for NumPy .npz", Role::exported}},
        {options_of(options_)}};
  }

  int run() override {
    print_notes(export_model(Recognizer::load(model_), output_, options_));
    report_written(output_, json);
    return 0;
  }

 private:
  std::string model_;
  std::string output_;
  ExportOptions options_;
};

}  // namespace

void add_interchange_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Import>());
  verbs.push_back(std::make_unique<Export>());
}

}  // namespace facespace::cli
