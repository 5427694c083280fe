#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/report/report.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class Evaluate final : public Verb {
 public:
  Usage usage() override {
    return {"evaluate",
            "Measure and compare methods on images that they were not trained on",
            "facespace evaluate faces/ --method eigenfaces,fisherfaces,eigenfilters --report report.html\n"
            "facespace evaluate enrolled/ --test visitors/ --csv answers.csv",
            {{"IMAGES", &images_, kImagesHelp},
             {"--test", &test_, "Train on IMAGES and test on these; a label that is not enrolled is a stranger",
              Role::input, Need::optional},
             {"--test-labels", &test_labels_, "A file with one label a line, for the test images", Role::input,
              Need::optional},
             {"--report", &report_, "Write a page with plots, eigenfaces and the misses to this .html file",
              Role::report, Need::optional},
             {"--csv", &csv_, "Write a row for each test image to this file", Role::file, Need::optional}},
            {options_of(options_), options_of(input_)}};
  }

  int run() override {
    options_.validate(!test_.empty());
    if (test_.empty() && !test_labels_.empty())
      throw OptionError("test-labels", "labels the images of --test; give those too");
    const Collection images = read(images_, input_);
    const Collection test = test_.empty() ? Collection() : read(test_, test_input());
    if (input_.labels && !test_.empty() && test_labels_.empty() && !test.entries.front().label) {
      throw DataError(test.entries.front().source, "has no label; give the test labels with --test-labels FILE");
    }
    const Evaluation evaluation = test_.empty() ? evaluate(images, options_) : evaluate(images, test, options_);
    print_text(json ? evaluation_json(evaluation) : evaluation_table(evaluation));
    print_notes(evaluation.notes);
    if (!csv_.empty()) write_output(csv_, kTableFile, evaluation_csv(evaluation));
    if (!report_.empty()) write_report(evaluation, report_);
    print_written({csv_, report_});
    return 0;
  }

 private:
  [[nodiscard]] InputOptions test_input() const {
    InputOptions input = input_;
    parse_text(test_labels_, input.labels);
    return input;
  }

  std::vector<std::string> images_;
  std::vector<std::string> test_;
  std::string test_labels_;
  std::string report_;
  std::string csv_;
  EvaluateOptions options_;
  InputOptions input_;
};

}  // namespace

void add_evaluate_verb(Verbs& verbs) { verbs.push_back(std::make_unique<Evaluate>()); }

}  // namespace facespace::cli
