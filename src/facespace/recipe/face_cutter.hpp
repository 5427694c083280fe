#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "facespace/dataset/dataset.hpp"
#include "facespace/recipe/aligner.hpp"
#include "facespace/recipe/face_choice.hpp"

namespace facespace {

/// One face that fills the picture or is larger still, or none.
[[nodiscard]] std::vector<Face> find_close_up(const Image& picture);

/// What the built-in detector finds, largest first, also in a picture that lies on its side or upside down;
/// failing that, a close-up. `min_size` is as in DetectOptions.
[[nodiscard]] std::vector<Face> find_faces(const Image& picture, std::optional<std::size_t> min_size = {});

/// Whether most of the entries show a face with room around it. Only as many are drawn as it takes to be sure.
[[nodiscard]] bool look_like_photos(std::span<const Entry> entries);

/// The entry's picture at its own size, with the channels of `shape`. Throws as whole_picture() does.
[[nodiscard]] Image picture_for(const Entry& entry, Shape shape);

struct FaceCrop {
  Face face;
  Image crop;
};

/// Rows for faces: an entry may have several.
struct FaceDataset {
  Dataset dataset;
  std::vector<std::optional<Face>> faces;  ///< For each row, or none. Unset if the row is a whole picture.
};

/// From a part for each entry.
[[nodiscard]] FaceDataset join_faces(std::span<const FaceDataset> parts, Shape shape);

/// From whole photos to crops of one shape.
class FaceCutter {
 public:
  FaceCutter(Shape shape, std::shared_ptr<const Aligner> aligner) : shape_(shape), aligner_(std::move(aligner)) {}

  /// Decodes and cuts in parallel. A vector of the crops' length is a crop already, and so is a picture that
  /// has their size and no small face in it: it stays as it is, and its box is all of it.
  [[nodiscard]] FaceDataset load(std::span<const Entry> entries, const FaceChoice& choice) const;

  /// The part for join_faces() of the entry at `position`, whose picture shows `faces`.
  [[nodiscard]] FaceDataset rows_of(const Entry& entry, std::size_t position, const Image& picture,
                                    const std::vector<Face>& faces, const FaceChoice& choice) const;

 private:
  [[nodiscard]] FaceDataset load_entry(const Entry& entry, std::size_t position, const FaceChoice& choice) const;

  Shape shape_;
  std::shared_ptr<const Aligner> aligner_;
};

}  // namespace facespace
