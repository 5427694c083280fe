#pragma once

#include <string>
#include <vector>

#include "facespace/recognize/model.hpp"
#include "facespace/recognize/recognizer.hpp"

// A model's parts as named arrays and texts; docs/model-file.md lists them.
namespace facespace {

/// The archive borrows from the model.
[[nodiscard]] Archive to_archive(const Model& model);
/// Throws ModelError, naming `source`.
[[nodiscard]] Recognizer from_archive(const Archive& archive, const std::string& source);

/// What `read` gives, with any error as a ModelError about `source`.
template <class Read>
auto naming_source(const std::string& source, const Read& read) try {
  return read();
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  throw ModelError(source, error.what());
}

/// The gallery's layout and kind of label, with no images. Throws Error, naming no source.
[[nodiscard]] Gallery get_empty_gallery(const Archive& archive);

/// The options and the gallery alone. Reading throws Error, naming no source.
void put_untrained(Archive& archive, const Model& model);
[[nodiscard]] std::shared_ptr<Model> get_untrained(const Archive& archive);

/// Adds what grows with the gallery, in order of arrival: the names "gallery.*", but for "gallery.settings",
/// and the images' keys, spread over `key_lists` lists.
void put_rows(Archive& archive, const Model& model, std::size_t key_lists);

[[nodiscard]] std::size_t key_list_count(const Archive& archive);
/// The name of the list that would hold `key`.
[[nodiscard]] std::string key_list_of(std::uint64_t key, std::size_t lists);
/// The keys in an archive that holds lists of them alone.
[[nodiscard]] std::vector<std::uint64_t> get_keys(const Archive& archive);

}  // namespace facespace
