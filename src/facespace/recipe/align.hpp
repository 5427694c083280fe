#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/output_guard.hpp"
#include "facespace/recipe/face_cutter.hpp"

namespace facespace {

struct AlignOptions {
  Size size = kFaceSize;
  Warp warp = Warp::similarity;
  bool colour = false;
  bool ignore_landmarks = false;
};
[[nodiscard]] std::vector<Option> options_of(AlignOptions& options);

/// The face that landmarks mark, in one of the schemes that docs/photos.md lists. Throws DataError if there
/// is none for their number, or if they cannot be a face in this picture.
[[nodiscard]] Face face_from_landmarks(std::span<const Point> points, Size picture);

/// The face that `landmarks` mark, or else the entry's own landmarks; without any, each face that is found,
/// largest first. Throws DataError and FileError.
[[nodiscard]] std::vector<FaceCrop> align_faces(const Entry& entry, const AlignOptions& options = {},
                                                std::span<const Point> landmarks = {});

struct AlignedFile {
  std::string source;
  std::filesystem::path path;
  Face face;
};

struct AlignedFiles {
  std::vector<AlignedFile> files;
  std::vector<Failure> failures;  ///< The entries that gave no crop.
  std::vector<std::string> notes;
};

/// Writes each crop as folder/LABEL/NAME.png. The faces of a photo with several get no label, and lie in the
/// folder itself. Throws FileError rather than overwrite an entry, or anything else that `guard` protects.
[[nodiscard]] AlignedFiles write_aligned(std::span<const Entry> entries, const std::filesystem::path& folder,
                                         const AlignOptions& options = {}, OutputGuard guard = {});

}  // namespace facespace
