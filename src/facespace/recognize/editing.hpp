#pragma once

#include <string>
#include <vector>

#include "facespace/recognize/model.hpp"
#include "facespace/recognize/recognizer.hpp"

// The steps of enrolling, which edits in memory, appends to a file and shares have in common.
namespace facespace {

/// Some rows of a gallery, in the order in which they are to arrive in another.
struct Selection {
  Gallery gallery;
  Samples vectors;  ///< One for each row of the gallery where the basis is kept, else none.
  std::vector<std::size_t> rows;
};

[[nodiscard]] Selection all_rows(const Model& model, bool keep_basis);

/// Throws ModelError, saying in what the two `kind` differ, unless their galleries can be joined.
void require_alike(const Model& first, const Model& other, std::string_view kind, std::string_view cure);

/// The images as `model` would hold them, with no rows selected yet.
[[nodiscard]] Selection newcomers(const Model& model, const Collection& images, const EditOptions& options,
                                  std::vector<std::string>& notes);

/// Adds a note if some rows were not selected, as they are enrolled already.
void note_known_images(const Selection& selection, std::vector<std::string>& notes);

/// `model` with the selected rows for a gallery, and nothing learned anew or derived yet.
[[nodiscard]] std::shared_ptr<Model> with_rows(const Model& model, std::span<const Selection> parts);

}  // namespace facespace
