#include "facespace/recognize/answer.hpp"

#include <array>
#include <format>

#include "facespace/base/error.hpp"

namespace facespace {

std::span<const std::string_view> names_of(Verdict /*unused*/) {
  static constexpr std::array<std::string_view, 3> kNames{"match", "unknown", "not_a_face"};
  return kNames;
}

std::vector<Option> options_of(QueryOptions& options) {
  return {
      {"top", "K", options.top, "How many people to list"},
      {"false-accept", "RATE", options.false_accept, "The share of strangers that may pass. By default the model's"},
      {"threshold", "T", options.threshold, "A match needs a strangeness below this, in place of a false-accept rate"},
      {"closed-set", options.closed_set, "Always name the nearest person"},
      {"face", "N", options.face, "Take only this face of a photo, where 1 is the largest"},
      {"min-size", "PIXELS", options.min_size, "The narrowest face to look for. By default as in `detect`"},
  };
}

FaceChoice QueryOptions::face_choice(Faces wanted) const {
  if (face.size() > 1) throw OptionError(std::format("face is {}; give one number", to_text(face)));
  return {wanted, face, min_size};
}

FaceChoice QueryOptions::face_choice_for_pair() const {
  if (face.size() > 2)
    throw OptionError(std::format("face is {}; give at most a number for each picture", to_text(face)));
  return {Faces::single, face, min_size, face.size() == 1};
}

void QueryOptions::validate() const {
  face_choice_for_pair().validate();
  if (top == 0) throw OptionError("top is 0; use 1 or more");
  if (threshold && !(*threshold > 0)) {
    throw OptionError(std::format("threshold is {}; give a strangeness above 0, such as 0.15", to_text(*threshold)));
  }
  if (false_accept && !(*false_accept > 0 && *false_accept < 1)) {
    throw OptionError(
        std::format("false-accept is {}; give a share between 0 and 1, such as 0.01 for 1%", *false_accept));
  }
}

}  // namespace facespace
