#include "facespace/recognize/file_edits.hpp"

#include <set>

#include "facespace/recognize/decider.hpp"
#include "facespace/recognize/editing.hpp"
#include "facespace/recognize/image_keys.hpp"
#include "facespace/recognize/storage.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/store/model_file.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostReadWhole = 500;

Extent extent_without_keys(std::string_view name) {
  return name.starts_with("keys.") || KeptSums::stored_as(name) ? Extent::nothing : Extent::all;
}

/// The model with only its first image, which shows how the others are stored.
Extent extent_for_enrolling(std::string_view name) {
  return name.starts_with("gallery.") && name != "gallery.settings" ? Extent::first_item : extent_without_keys(name);
}

std::size_t images_in(const ModelFileEditor& file) {
  constexpr const char* kByteForEach = "gallery.by-channel";
  const auto extent = [](std::string_view name) { return name == kByteForEach ? Extent::all : Extent::nothing; };
  return file.read(extent).array(kByteForEach).rows();
}

std::vector<std::size_t> rows_not_in_file(const ModelFileEditor& file, const Selection& added, std::size_t key_lists) {
  const std::vector<std::uint64_t> keys = image_keys(added.gallery, added.vectors);
  std::set<std::string, std::less<>> lists;
  for (const std::uint64_t key : keys) lists.insert(key_list_of(key, key_lists));
  const Archive known =
      file.read([&](std::string_view name) { return lists.contains(name) ? Extent::all : Extent::nothing; });
  return unknown_rows(added.gallery, keys, get_keys(known));
}

/// Gives the arrays of `more` the types of the stored ones. False if that would lose digits.
bool take_stored_types(Archive& more, const Archive& stored) {
  for (const auto& [name, array] : more.all_arrays()) {
    const SamplesView sample = stored.array(name);
    const auto value_size = []<class T>(ConstView<T>) { return sizeof(T); };
    if (array.visit(value_size) > sample.visit(value_size)) return false;
    if (array.visit(value_size) == sample.visit(value_size)) continue;
    more.put(name, sample.visit([&rows = array]<class T>(ConstView<T>) { return Samples(rows.to<T>()); }));
  }
  return true;
}

/// Gives nothing, and leaves the file alone, if it cannot be changed in place, its arrays would have to be widened, or
/// it must be calibrated again.
std::optional<Enrolment> append_to_file(const std::filesystem::path& path, const Collection& images,
                                        const EditOptions& options) {
  ModelFileEditor file(path);
  if (!file.can_append()) return std::nullopt;
  const Archive stored = file.read(extent_for_enrolling);
  const std::size_t enrolled = naming_source(path, [&] { return images_in(file); });
  if (stored.has("gallery.crops") &&
      naming_source(path, [&] { return Calibration::load(stored); }).is_outgrown_by(enrolled + images.entries.size()))
    return std::nullopt;
  // The whole of a small gallery is soon read, and shows blanks and twins.
  const Recognizer sample = from_archive(enrolled <= kMostReadWhole ? file.read(extent_without_keys) : stored, path);
  const std::size_t key_lists = key_list_count(stored);
  Enrolment result;
  Selection added = newcomers(sample.model(), images, options, result.notes);
  if (enrolled <= kMostReadWhole) note_twins(sample.instalments(), added.gallery, result.notes);
  added.rows = rows_not_in_file(file, added, key_lists);
  note_known_images(added, result.notes);
  result.added = added.rows.size();
  if (result.added == 0) return result;

  Archive more;
  put_rows(more, *with_rows(sample.model(), std::span(&added, 1)), key_lists);
  if (stored.has("gallery.aliases")) more.put_texts("gallery.aliases", std::vector<std::string>(result.added));
  if (!take_stored_types(more, stored)) return std::nullopt;
  std::move(file).append(more);
  return result;
}

}  // namespace

Recognizer edit_file(const std::filesystem::path& path, const std::function<Recognizer(const Recognizer&)>& edit) {
  ModelFileEditor file(path);
  const Recognizer old = from_archive(file.read(), path);
  Recognizer result = edit(old);
  std::move(file).replace(to_archive(result.model()));
  return result;
}

Recognizer load_for_editing(const std::filesystem::path& path) { return from_archive(load_archive(path), path); }

GalleryForm gallery_form_of(const std::filesystem::path& path) {
  bool has_crops = false;
  const Archive settings = load_archive(path, [&](std::string_view name) {
    has_crops |= name == "gallery.crops";
    return name == "gallery.settings" ? Extent::all : Extent::nothing;
  });
  GalleryForm form = naming_source(path, [&] { return get_empty_gallery(settings).form(); });
  form.lacks_size &= !has_crops;
  return form;
}

Enrolment add_to_file(const std::filesystem::path& path, const Collection& images, const EditOptions& options) {
  if (options.keep_basis) {
    if (std::optional<Enrolment> appended = append_to_file(path, images, options)) return std::move(*appended);
  }
  std::size_t before = 0;
  const Recognizer result = edit_file(path, [&](const Recognizer& old) {
    before = old.gallery().size();
    return old.add(images, options);
  });
  return {result.gallery().size() - before, {result.notes().begin(), result.notes().end()}};
}

}  // namespace facespace
