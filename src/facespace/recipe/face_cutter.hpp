#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "facespace/dataset/dataset.hpp"
#include "facespace/recipe/aligner.hpp"

namespace facespace {

/// One face that fills the picture or is larger still, or none.
[[nodiscard]] std::vector<Face> find_close_up(const Image& picture);

/// What the built-in detector finds, largest first; failing that, a close-up.
[[nodiscard]] std::vector<Face> find_faces(const Image& picture);

/// Whether most of a small draw of the entries are files that show a face with room around it. The order of
/// the entries does not matter.
[[nodiscard]] bool look_like_photos(std::span<const Entry> entries);

struct FaceCrop {
  Face face;
  Image crop;
};

/// Rows for faces: an entry may have several.
struct FaceDataset {
  Dataset dataset;
  std::vector<std::optional<Face>> faces;  ///< For each row. Unset if the row is a whole picture without a face.
};

/// Which of a picture's faces get a row.
enum class Faces {
  single,   ///< Its only one. With none or several it is a failure.
  largest,  ///< Without any, the whole picture gets the row.
  all,      ///< The same, but every face, largest first.
};

/// From whole photos to crops of one shape.
class FaceCutter {
 public:
  FaceCutter(Shape shape, std::shared_ptr<const Aligner> aligner) : shape_(shape), aligner_(std::move(aligner)) {}

  /// Each face, largest first. A picture that has the crops' size and no small face in it is a crop already:
  /// it stays as it is, and its box is all of it.
  [[nodiscard]] std::vector<FaceCrop> cut(const Image& picture) const;

  /// Decodes and cuts in parallel. A vector of the crops' length is taken as a crop.
  [[nodiscard]] FaceDataset load(std::span<const Entry> entries, Faces wanted) const;

 private:
  [[nodiscard]] FaceDataset load_entry(const Entry& entry, Faces wanted) const;

  Shape shape_;
  std::shared_ptr<const Aligner> aligner_;
};

}  // namespace facespace
