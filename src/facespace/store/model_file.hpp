#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "facespace/store/archive.hpp"

/// An archive as one SQLite file; docs/model-file.md gives the format.
namespace facespace {

inline constexpr int kModelFormatVersion = 1;

/// Replaces `path` in one step with a file that only its owner can read. Throws FileError, also if `path` holds
/// anything but a model of the same kind.
void save_archive(const Archive& archive, const std::filesystem::path& path);

/// How much of an array or a list to read. `hashes` gives nothing of it, but unlike the first two still lets a
/// missing part of any name be noticed.
enum class Extent { nothing, first_item, hashes, all };
using ExtentOfName = std::function<Extent(std::string_view)>;

/// Reads and checks as much of each name as `wanted` says, or else everything. Throws FileError, or
/// ModelError saying whether the file is of another kind, too new, or damaged.
[[nodiscard]] Archive load_archive(const std::filesystem::path& path, const ExtentOfName& wanted = {});

/// The same file in memory.
[[nodiscard]] std::string archive_to_bytes(const Archive& archive);
[[nodiscard]] Archive archive_from_bytes(std::string_view bytes);

/// Writes a model file piece by piece, for content that does not fit in memory. `path` stays as it is until
/// commit(), which does what save_archive() does. Throws FileError.
class ModelFileWriter {
 public:
  explicit ModelFileWriter(const std::filesystem::path& path,
                           std::size_t expected_bytes = std::numeric_limits<std::size_t>::max());
  ~ModelFileWriter();

  /// Puts `rows` after those that `name` has, whose type and length they must have.
  void append(const std::string& name, SamplesView rows);
  /// The same for each array and list.
  void append(const Archive& archive);
  void commit();

 private:
  friend class ModelFileEditor;
  struct State;
  std::unique_ptr<State> state_;
};

class LockedFile;

/// The sole right to change a model file, for one change: other editors and saves wait until it is destroyed.
/// A failure or a kill leaves the old content or the new. Throws FileError and ModelError.
class ModelFileEditor {
 public:
  explicit ModelFileEditor(const std::filesystem::path& path);
  ~ModelFileEditor();

  /// As load_archive().
  [[nodiscard]] Archive read(const ExtentOfName& wanted = {}) const;
  /// Puts a new file with the same permissions in the old one's place.
  void replace(const Archive& archive) &&;
  /// False if a journal would not be safe or possible: the file has other hard links, its path is too long for
  /// SQLite, its folder cannot be written, or another program has put it in WAL mode.
  [[nodiscard]] bool can_append() const;
  /// As ModelFileWriter::append(), but in place, at a cost that depends on `more` alone.
  void append(const Archive& more) &&;

 private:
  std::string source_;
  std::unique_ptr<LockedFile> file_;
  std::array<std::int64_t, 3> stamp_;  ///< The size and time of the file when it was locked.
};

}  // namespace facespace
