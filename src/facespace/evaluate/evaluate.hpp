#pragma once

#include <optional>
#include <string>
#include <vector>

#include "facespace/dataset/dataset.hpp"
#include "facespace/evaluate/evaluate_options.hpp"
#include "facespace/evaluate/metrics.hpp"

// Measures methods on images that they were not trained on. docs/evaluation.md defines each figure.
// Below, an `image` is a position in Evaluation::images.
namespace facespace {

struct LabelledImage {
  std::string source;
  std::string label;
  std::optional<std::size_t> group;  ///< A position in Evaluation::groups.
};

/// What one model made of one test image.
struct Outcome {
  std::size_t image = 0;
  std::size_t split = 0;
  std::size_t nearest = 0;  ///< The training image that it was taken for.
  double distance = 0;
  /// The place of its own person, from 1; far down in a large gallery, an estimate. Unset for a stranger.
  std::optional<std::size_t> rank;
  std::size_t own_nearest = 0;  ///< With `rank`: the nearest training image of its own person.
  double own_distance = 0;

  [[nodiscard]] bool is_miss() const { return rank > 1U; }
};

struct Confusion {
  std::string label;
  std::string taken_for;
  std::size_t count = 0;
};

/// How a model does when strangers come too.
struct OpenSet {
  Rate named;             ///< Enrolled people's images that match under the right name, at the model's threshold.
  Rate strangers_passed;  ///< Strangers' images that match somebody, at the same threshold.
  Roc curve;              ///< The same two shares at every threshold on the strangeness.
};

/// The figures of one method, at one number of components and of images per person.
struct Result {
  std::string name;  ///< Such as "eigenfaces, 30 components".
  Method method{};
  std::optional<std::size_t> components;  ///< The most that any split used.
  std::optional<std::size_t> per_person;

  Rate rank1;  ///< Of the test images whose people are enrolled, over all splits.
  Interval interval;
  std::vector<double> cmc;
  Roc verification;  ///< By raw distance, each test image against each enrolled person.
  std::optional<OpenSet> open_set;
  std::vector<Rate> group_errors;           ///< One for each of Evaluation::groups.
  Rate training_errors;                     ///< With test_training.
  std::vector<Rate> group_training_errors;  ///< The same by group.
  std::vector<Confusion> confusions;        ///< Commonest first.
  std::vector<Outcome> outcomes;

  /// `name`, and the images per person if they were drawn.
  [[nodiscard]] std::string title() const;
  /// The same without the components.
  [[nodiscard]] std::string method_title() const {
    return Result{.name = to_text(method), .per_person = per_person}.title();
  }
  [[nodiscard]] double within_rank(std::size_t rank) const { return rank <= cmc.size() ? cmc[rank - 1] : 1; }
};

/// A test image that equals a training image of the same split.
struct Duplicate {
  std::size_t test = 0;
  std::size_t training = 0;
};

struct Evaluation {
  EvaluateOptions options;
  std::string protocol;           ///< How the images were split, as a sentence.
  std::string open_set_protocol;  ///< Where the strangers came from; empty if there are no open-set figures.
  std::size_t splits = 0;         ///< For each result.
  std::vector<Result> results;
  std::vector<Duplicate> duplicates;
  std::vector<std::string> notes;

  std::vector<LabelledImage> images;
  std::vector<std::string> groups;
  Layout layout;
  Samples crops;                            ///< A row for each image.
  std::vector<std::size_t> first_training;  ///< The training images of the first split; of the largest draw.
};

/// Splits `images` as the options say. Throws OptionError, DataError and Cancelled.
[[nodiscard]] Evaluation evaluate(const Collection& images, const EvaluateOptions& options = {});
/// Trains on `images` and tests on `test`, in which a label that is not enrolled is a stranger.
[[nodiscard]] Evaluation evaluate(const Collection& images, const Collection& test,
                                  const EvaluateOptions& options = {});

/// The protocol, the results side by side and the commonest confusions, for a terminal. It leaves out the
/// notes.
[[nodiscard]] std::string evaluation_table(const Evaluation& evaluation);
/// One JSON object a line, for each result.
[[nodiscard]] std::string evaluation_json(const Evaluation& evaluation);
/// A row for each outcome of each result.
[[nodiscard]] std::string evaluation_csv(const Evaluation& evaluation);

}  // namespace facespace
