#pragma once

#include <filesystem>

#include "facespace/base/files.hpp"

namespace facespace {

/// An open model file. Editors take turns, also when one of them replaces the file; readers wait only while
/// the file is changed in place. The locks belong to this object, so they hold between threads too, and a
/// kill frees them. Waiting can be cancelled.
class LockedFile {
 public:
  /// Only `edit` fails where the file system has no locks: the others cannot lose anybody's change unasked.
  enum class Use { read, edit, replace };

  /// First undoes an append that a kill cut short, and deletes what a killed save left. Throws FileError.
  LockedFile(const std::filesystem::path& path, Use use);
  ~LockedFile();

  [[nodiscard]] int descriptor() const { return file_.number(); }
  /// Absolute, and without symbolic links.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// For an editor: waits for the readers to finish, SQLite's too, and keeps new ones out for as long as this object
  /// lives.
  void exclude_readers() const;
  /// Whether a journal lies beside it, as it still may for a reader who cannot write.
  [[nodiscard]] bool is_half_appended() const;

 private:
  bool try_to_read(const std::filesystem::path& path);
  bool try_to_edit(const std::filesystem::path& path, Use use);
  void open_file(const std::filesystem::path& path, int flags);
  void undo_append(const std::filesystem::path& path) const;
  /// Waits for other holders. False, with errno set, if the file system gives no lock.
  [[nodiscard]] bool try_lock(int byte, short type, int bytes = 1) const;
  void set_lock(int byte, short type, int bytes = 1) const;
  void unlock() const noexcept;

  Descriptor file_;
  std::filesystem::path path_;
};

[[nodiscard]] bool may_write(const std::filesystem::path& path);

/// Where SQLite keeps the pages that an append changes.
[[nodiscard]] std::filesystem::path journal_of(const std::filesystem::path& path);

/// Deletes the log that another program may have left beside the file. SQLite would apply it to whatever has that name.
void delete_write_ahead_log(const std::filesystem::path& path);

}  // namespace facespace
