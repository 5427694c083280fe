#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/detect/face.hpp"

namespace facespace {

/// The built-in detector's false boxes rarely score more, and 19 of 20 true ones do.
inline constexpr double kSureFace = 8;

/// Which of a picture's faces get a row.
enum class Faces {
  single,   ///< Its only or its dominant one. Without such a face it is a failure.
  largest,  ///< The largest that is not doubtful. Without any, the whole picture gets the row.
  all,      ///< The same, but every face, largest first.
};

struct FaceChoice {
  FaceChoice(Faces wanted = Faces::single, std::vector<std::size_t> numbers = {},
             std::optional<std::size_t> min_size = {}, bool spares_lone_faces = false)
      : wanted(wanted), numbers(std::move(numbers)), min_size(min_size), spares_lone_faces(spares_lone_faces) {}

  Faces wanted;
  /// In place of `wanted`, the face at this place, from 1 and largest first: one number for all pictures, or
  /// one for each. A picture with fewer faces is a failure.
  std::vector<std::size_t> numbers;
  std::optional<std::size_t> min_size;  ///< As in DetectOptions.
  bool spares_lone_faces;               ///< A picture's only face is taken, whatever the number.

  /// Throws OptionError.
  void validate() const;
  /// Those that are wanted of the faces of picture `position`, which come largest first.
  [[nodiscard]] std::vector<Face> among(std::vector<Face> faces, std::size_t position) const;
  /// Why among() gave none of `count` faces; nothing if the whole picture may stand in.
  [[nodiscard]] std::optional<std::string> why_none(std::size_t count, std::size_t position) const;
};

[[nodiscard]] inline std::size_t box_area(const Face& face) { return face.box.width * face.box.height; }

/// The highest, or 0 if there is no face.
[[nodiscard]] double best_score(std::span<const Face> faces);

/// The faces less those that are doubtful beside the best.
[[nodiscard]] std::vector<Face> without_doubtful(std::vector<Face> faces);

}  // namespace facespace
