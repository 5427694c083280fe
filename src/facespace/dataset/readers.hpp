#pragma once

#include "facespace/dataset/collection.hpp"
#include "facespace/dataset/table.hpp"
#include "facespace/dataset/vector_columns.hpp"

// Internal: one reader for each form of input. They throw DataError and FileError.
namespace facespace::input {

enum class FileKind { picture, array, text, other };
/// A picture is one by its name or its content, so that a damaged one is reported rather than passed over.
[[nodiscard]] FileKind kind_of_file(const std::filesystem::path& path);
[[nodiscard]] bool has_picture_name(const std::filesystem::path& path);

/// Throws DataError if the file is a workbook or a table in another binary form.
void refuse_binary_table(const std::filesystem::path& path);

/// Whether a system, a file server or an archiver keeps a folder of this name for itself.
[[nodiscard]] bool is_system_folder(const std::string& name);

/// The last part of the folder's absolute path.
[[nodiscard]] std::string folder_name(const std::filesystem::path& folder);

struct Folder {
  Collection pictures;      ///< Each has the name of its subfolder as its label, or none.
  bool one_person = false;  ///< No subfolder has a picture.
};
[[nodiscard]] Folder read_folder(const std::filesystem::path& folder);

[[nodiscard]] bool names_pictures(const Table& table);
/// Nothing if the table is not about pictures.
[[nodiscard]] std::optional<Collection> read_list(const Table& table);
/// Nothing if no row is a vector.
[[nodiscard]] std::optional<Collection> read_vectors(const Table& table, const VectorColumns& form);

/// Refuses so many entries from the file `name` that memory would not hold them.
void check_room_for_entries(std::size_t count, const std::string& name);

[[nodiscard]] Collection read_array(const std::filesystem::path& path);
/// An entry for each row, called `name`[row]. `entries` may hold their labels already.
[[nodiscard]] Collection split_rows(const Samples& samples, std::optional<Shape> shape, const std::string& name,
                                    std::vector<Entry> entries = {});

/// Gives the entries the labels in a text or .npy file, in order.
void apply_label_file(const std::filesystem::path& path, const std::optional<std::string>& encoding,
                      Collection& collection);
inline constexpr const char* kBlankLabel = "has an empty label; give the person a name";
/// Composes each label (NFC), and takes a blank one for none.
void normalise_labels(Collection& collection);
/// Where one label of a table is spelled both with no-break spaces and without, takes the plain spelling.
void unify_spaces(Collection& collection);
/// Gives each file the label that `pattern` finds in its name, or none. Throws OptionError.
void apply_label_pattern(const std::string& pattern, Collection& collection);

}  // namespace facespace::input
