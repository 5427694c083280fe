#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "facespace/recognize/recognizer.hpp"

// Edits of a model file. Each is one transaction: a failure or a kill leaves the old model or the new one,
// other editors wait their turn, and readers see one model or the other.
namespace facespace {

/// Replaces the model in the file by what `edit` makes of it, and returns that. `edit` must not write the
/// file.
Recognizer edit_file(const std::filesystem::path& path, const std::function<Recognizer(const Recognizer&)>& edit);

/// Recognizer::load(), with the stored sums that make the first edit or merge quicker.
[[nodiscard]] Recognizer load_for_editing(const std::filesystem::path& path);

/// Reads next to nothing of the file.
[[nodiscard]] GalleryForm gallery_form_of(const std::filesystem::path& path);

struct Enrolment {
  std::size_t added = 0;  ///< Images that were not enrolled before.
  std::vector<std::string> notes;
};

/// Recognizer::add() on a file. With `keep_basis` it appends without reading the gallery.
Enrolment add_to_file(const std::filesystem::path& path, const Collection& images, const EditOptions& options = {});

}  // namespace facespace
