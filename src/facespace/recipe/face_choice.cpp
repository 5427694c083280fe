#include "facespace/recipe/face_choice.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/detect/detector.hpp"

namespace facespace {
namespace {

std::size_t number_for(const FaceChoice& choice, std::size_t position) {
  return choice.numbers.at(choice.numbers.size() == 1 ? 0 : position);
}

/// Whether the first of the faces, which come largest first, is plainly the picture's subject.
bool first_dominates(std::span<const Face> faces) {
  constexpr double kSmallWidth = 0.6;
  return faces.size() < 2 ||
         static_cast<double>(box_area(faces[1])) <= kSmallWidth * kSmallWidth * static_cast<double>(box_area(faces[0]));
}

}  // namespace

double best_score(std::span<const Face> faces) {
  return faces.empty() ? 0 : std::ranges::max(faces, {}, &Face::score).score;
}

std::vector<Face> without_doubtful(std::vector<Face> faces) {
  if (faces.size() < 2) return faces;
  const double least = std::min(kSureFace, best_score(faces) / 2);
  std::erase_if(faces, [&](const Face& face) { return face.score < least; });
  return faces;
}

void FaceChoice::validate() const {
  if (std::ranges::contains(numbers, 0U)) throw OptionError("face is 0; count from 1, which is the largest face");
  DetectOptions{.min_size = min_size}.validate();
}

std::vector<Face> FaceChoice::among(std::vector<Face> faces, std::size_t position) const {
  if (faces.empty()) return {};
  if (!numbers.empty()) {
    const std::size_t number = spares_lone_faces && faces.size() == 1 ? 1 : number_for(*this, position);
    return number <= faces.size() ? std::vector{faces[number - 1]} : std::vector<Face>();
  }
  if (wanted == Faces::all) return faces;
  faces = without_doubtful(std::move(faces));
  faces.resize(wanted == Faces::largest || first_dominates(faces) ? 1 : 0);
  return faces;
}

std::optional<std::string> FaceChoice::why_none(std::size_t count, std::size_t position) const {
  if (count == 0 && wanted != Faces::single) return std::nullopt;
  if (count == 0) return "no face was found; use a picture that shows one from the front";
  if (numbers.empty()) {
    return std::format(
        "shows {} faces; cut out the one that is meant, or in add and verify pick it with --face N, where 1 is the "
        "largest",
        count);
  }
  return std::format("has no face {}, since it shows only {}; give --face a lower number", number_for(*this, position),
                     count);
}

}  // namespace facespace
