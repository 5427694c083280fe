#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/recipe/face_choice.hpp"

namespace facespace {

enum class Verdict { match, unknown, not_a_face };
[[nodiscard]] std::span<const std::string_view> names_of(Verdict);

struct Candidate {
  std::string label;
  double distance = 0;  ///< Lower is more alike.
  std::string image;    ///< The source of this person's nearest image.
  std::size_t row = 0;  ///< That image's row in the gallery.
};

struct Answer {
  std::string source;
  /// Why the entry could not be read. If it is set, the fields below mean nothing.
  std::optional<std::string> error;
  Verdict verdict = Verdict::unknown;
  std::vector<Candidate> candidates;  ///< Different people, best first; never empty, whatever the verdict.
  /// How little the nearest person stands out; lower is surer. A match needs it below the model's threshold.
  double strangeness = 0;
  /// The Euclidean distance from the model's face space. Unset if the model has none.
  std::optional<double> face_space_distance;
  /// Where in the picture it is, if it is a photo in which a face was found.
  std::optional<Face> face;
  std::size_t entry = 0;  ///< The picture's position among the entries that were asked about.
  /// What would help, if the verdict is unknown for lack of evidence.
  std::optional<std::string> advice;

  /// The nearest person's label if the verdict is a match.
  [[nodiscard]] std::optional<std::string> label() const {
    return verdict == Verdict::match && !error ? std::optional(candidates.front().label) : std::nullopt;
  }
};

struct QueryOptions {
  std::size_t top = 1;
  std::optional<double> false_accept;  ///< Unset uses the model's.
  bool closed_set = false;
  /// Which face of a photo is meant, from 1 and largest first. Recognizer::verify() takes a number for each
  /// picture, or one for whichever shows several faces.
  std::vector<std::size_t> face;
  std::optional<std::size_t> min_size;  ///< As in DetectOptions.
  std::optional<double> threshold;      ///< On the strangeness, in place of any false-accept rate.

  void validate() const;
  /// These throw OptionError for too many numbers in `face`.
  [[nodiscard]] FaceChoice face_choice(Faces wanted) const;
  [[nodiscard]] FaceChoice face_choice_for_pair() const;
};
[[nodiscard]] std::vector<Option> options_of(QueryOptions& options);

/// Whether two pictures, or a picture and a name, are one person.
struct Verification {
  bool same = false;
  double distance = 0;
  double strangeness = 0;  ///< `same` needs it below `threshold`.
  double threshold = 0;
  std::optional<std::string> advice;  ///< As in Answer.
};

}  // namespace facespace
