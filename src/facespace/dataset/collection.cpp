#include "facespace/dataset/collection.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/format.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

using namespace input;

/// What one of the inputs gave.
struct Part {
  Collection collection;
  std::optional<std::string> folder;  ///< Its name, if it is a folder.
  bool one_person = false;
};

Part read_picture(const fs::path& path) {
  Part part;
  Entry& entry = part.collection.entries.emplace_back(Entry{.source = path.string(), .content = path});
  const fs::path folder = path.parent_path().filename();
  if (is_system_folder(folder)) {
    entry.why_unlabelled =
        std::format("{}: lies in a folder that the system keeps for itself; leave it out", entry.source);
  } else if (!folder.empty() && folder != "." && folder != "..") {
    entry.label = folder;
  }
  return part;
}

Part read_people(const fs::path& path) {
  auto [pictures, one_person] = read_folder(path);
  if (pictures.entries.empty()) {
    throw DataError(path,
                    std::format("is a folder with no pictures; put {} files in it, or leave it out", kImageFormats));
  }
  return {std::move(pictures), folder_name(path), one_person};
}

/// Whether the table ends with its header.
bool lacks_rows(const Table& table) {
  const auto score = [](std::span<const Row> rows) {
    return !rows.empty() && (path_column(rows.back()) || label_column(rows.back())) ? 1.0 : 0.0;
  };
  const std::optional<char> separator = table.best_separator(score);
  const auto has_cells = [&](char other) {
    const std::vector<Row> rows = table.first_rows(other);
    return rows.size() == 1 && rows[0].cells.size() > 1;
  };
  return separator ? separator != ' ' : std::ranges::any_of(std::string_view(";,\t"), has_cells);
}

Collection read_table(const fs::path& path, FileKind kind, const InputOptions& options) {
  refuse_binary_table(path);
  if (kind == FileKind::text) {
    const Table table(path, options.encoding);
    check_room_for_entries(table.lines(), path);
    const std::optional<VectorColumns> vectors = find_vector_columns(table);
    std::optional<Collection> found = vectors && vectors->are_embeddings ? std::nullopt : read_list(table);
    if (!found && vectors) found = read_vectors(table, *vectors);
    if (found && !found->entries.empty()) {
      unify_spaces(*found);
      return std::move(*found);
    }
    if (table.first_rows(';').empty()) throw DataError(path, "is empty; fill it or leave it out");
    if (lacks_rows(table)) throw DataError(path, "has a header but no rows; add a line for each picture or vector");
  }
  throw DataError(path, std::format("is not a {} picture, a .npy array, or a CSV file of vectors or of path;label "
                                    "lines that name pictures; give one of those",
                                    kImageFormats));
}

/// A file that a wildcard may have brought along with the pictures counts only if it is a list.
Collection read_stray(const fs::path& path, FileKind kind, const InputOptions& options) {
  Collection nothing{.passed_over = 1};
  if (kind != FileKind::text) return nothing;
  std::error_code unreadable;
  if (fs::is_fifo(path, unreadable)) return read_table(path, kind, options);
  const auto is_list_in = [&](const std::optional<std::string>& encoding) {
    try {
      return names_pictures(Table(path, encoding));
    } catch (const DataError&) {
      return false;
    }
  };
  // Any bytes are text in Latin-1, so a list in the wrong encoding is refused rather than passed over.
  return is_list_in(options.encoding) || is_list_in("ISO-8859-1") ? read_table(path, kind, options) : nothing;
}

/// As `people/*` brings along, beside folders that are meant.
bool is_stray_folder(const fs::path& folder, std::span<const fs::path> inputs) {
  const auto is_of_system = [](const fs::path& path) {
    return is_system_folder(folder_name(path)) || is_system_folder(path.parent_path().filename());
  };
  return is_of_system(folder) && !std::ranges::all_of(inputs, is_of_system);
}

bool may_be_stray(const fs::path& path, std::span<const fs::path> inputs) {
  const std::string extension = lower_case(path.extension());
  return extension != ".csv" && extension != ".tsv" && std::ranges::any_of(inputs, [&](const fs::path& other) {
           return other.parent_path() == path.parent_path() &&
                  (fs::is_directory(other) || kind_of_file(other) == FileKind::picture);
         });
}

Part read_input(const fs::path& path, std::span<const fs::path> inputs, const InputOptions& options) try {
  const fs::file_status status = fs::status(path);
  if (!fs::exists(status)) throw DataError(path, "there is no such file or folder; check the path");
  if (fs::is_directory(status)) return is_stray_folder(path, inputs) ? Part{{.passed_over = 1}} : read_people(path);
  if (!fs::is_regular_file(status) && !fs::is_fifo(status)) {
    throw DataError(path, "is a device; name a file or a folder");
  }
  const FileKind kind = kind_of_file(path);
  if (kind == FileKind::picture) return read_picture(path);
  if (kind == FileKind::array) return {read_array(path)};
  return {may_be_stray(path, inputs) ? read_stray(path, kind, options) : read_table(path, kind, options)};
} catch (const fs::filesystem_error& error) {
  throw FileError(error.path1().empty() ? path : error.path1(),
                  std::format("cannot be read ({})", error.code().message()));
}

/// A folder without subfolders is one person. Where most are, as with people/*, so are the others.
void name_people(std::span<Part> parts) {
  const auto folders = std::ranges::count_if(parts, [](const Part& part) { return part.folder.has_value(); });
  const bool all = 2 * std::ranges::count_if(parts, &Part::one_person) > folders;
  for (Part& part : parts) {
    if (!part.folder || !(all || part.one_person)) continue;
    for (Entry& entry : part.collection.entries) entry.label = part.folder;
  }
}

Collection join(std::span<Part> parts) {
  Collection all = std::move(parts[0].collection);
  for (Part& part : parts.subspan(1)) {
    std::ranges::move(part.collection.entries, std::back_inserter(all.entries));
    all.passed_over += part.collection.passed_over;
  }
  return all;
}

}  // namespace

std::span<const std::string_view> names_of(LabelKind) {
  static constexpr std::array<std::string_view, 4> kNames{"text", "integer", "real", "boolean"};
  return kNames;
}

std::vector<Option> options_of(InputOptions& options) {
  return {{"label-from", "REGEX", options.label_from,
           "Take each label from the file's name: the first group of this regular expression"},
          {"labels", "FILE", options.labels, "Take the labels from this file: one a line, or a .npy array"},
          {"encoding", "NAME", options.encoding,
           "The code page of lists and labels that are not UTF-8, such as windows-1252"}};
}

const std::string& label_of(const Entry& entry) {
  if (entry.label && is_blank(*entry.label)) throw DataError(entry.source, kBlankLabel);
  if (entry.label) return *entry.label;
  if (!entry.why_unlabelled.empty()) throw DataError(entry.why_unlabelled);
  throw DataError(entry.source,
                  std::holds_alternative<fs::path>(entry.content)
                      ? "has no label; put it in a folder named for the person, or use a list or --label-from"
                      : "has no label; give one for each sample (--labels FILE)");
}

Collection collect(std::span<const fs::path> inputs, const InputOptions& options) {
  if (inputs.empty()) throw DataError("no images were given; name a folder, pictures, a list or an array");
  if (options.label_from && options.labels) {
    throw OptionError("label-from and labels both give the labels; use one of them");
  }
  std::vector<Part> parts;
  for (const fs::path& path : inputs) {
    check_cancelled();
    parts.push_back(read_input(path, inputs, options));
  }
  name_people(parts);
  Collection collection = join(parts);
  if (options.label_from) apply_label_pattern(*options.label_from, collection);
  if (options.labels) apply_label_file(*options.labels, options.encoding, collection);
  normalise_labels(collection);
  return collection;
}

Collection collect(const Samples& samples, std::optional<Shape> shape, std::span<const std::string> labels) {
  if (!labels.empty() && labels.size() != samples.rows()) {
    throw DataError(std::format("got {} for {}; give one label for each", counted(labels.size(), "label"),
                                counted(samples.rows(), "sample")));
  }
  Collection collection = split_rows(samples, shape, shape ? "images" : "vectors");
  for (std::size_t i = 0; i < labels.size(); ++i) collection.entries[i].label = labels[i];
  normalise_labels(collection);
  return collection;
}

}  // namespace facespace
