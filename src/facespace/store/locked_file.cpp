#include "facespace/store/locked_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <thread>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/temporary_names.hpp"
#include "facespace/store/file_header.hpp"
#include "facespace/store/part_reader.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

// Over SMB a lock also bars reading, so all lie in the page that SQLite keeps empty for its own.
constexpr int kFirstSqliteByte = 0x40000000;
constexpr int kSqliteBytes = 512;
constexpr int kEditorByte = kFirstSqliteByte + kSqliteBytes;
constexpr int kGateByte = kEditorByte + 1;  ///< Readers pass it, so that a stream of them cannot starve an append.
constexpr int kContentByte = kEditorByte + 2;

/// A journal may end with the name of a "super-journal", and SQLite would delete whatever file has that name.
void refuse_foreign_journal(const fs::path& journal) {
  constexpr std::string_view kNameFollowedBy = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
  const Descriptor file(open(journal.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  if (file.number() < 0 && errno == ENOENT) return;
  std::string end(kNameFollowedBy.size(), '\0');
  const off_t size = lseek(file.number(), 0, SEEK_END);
  if (size < 0 || pread(file.number(), end.data(), end.size(), std::max<off_t>(size - std::ssize(end), 0)) < 0 ||
      end == kNameFollowedBy) {
    throw FileError(journal.string(), "is not a journal that facespace can use; delete it, and restore the model");
  }
}

/// Whether every page and every part is sound, with nothing after them.
bool is_whole_model(int descriptor) try {
  const auto connect = [&] { return sqlite::Database(descriptor, ""); };
  const std::int64_t size = lseek(descriptor, 0, SEEK_END);
  static_cast<void>(read_parts(connect, size));
  const sqlite::Database database = connect();
  return database.number("PRAGMA page_count") * database.number("PRAGMA page_size") == size &&
         database.number("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'") == 0;
} catch (const ModelError&) {
  return false;
}

}  // namespace

LockedFile::LockedFile(const fs::path& path, Use use) {
  while (!(use == Use::read ? try_to_read(path) : try_to_edit(path, use))) check_cancelled();
  delete_abandoned_files(path_);
}

LockedFile::~LockedFile() { unlock(); }

bool LockedFile::try_to_read(const fs::path& path) {
  open_file(path, O_RDONLY);
  // A reader who cannot lock the file, or may not repair it, relies on its checksum.
  if (!try_lock(kGateByte, F_RDLCK)) return true;
  set_lock(kContentByte, F_RDLCK);
  set_lock(kGateByte, F_UNLCK);
  if (!is_half_appended() || !may_write(path_) || !may_write(path_.parent_path())) return true;
  try_to_edit(path, Use::edit);
  return false;
}

bool LockedFile::try_to_edit(const fs::path& path, Use use) {
  open_file(path, O_RDWR);
  if (use == Use::edit) {
    set_lock(kEditorByte, F_WRLCK);
  } else if (!try_lock(kEditorByte, F_WRLCK)) {
    return true;
  }
  if (!is_still_at(descriptor(), path_)) return false;
  if (!is_half_appended()) return true;
  undo_append(path);
  return false;
}

void LockedFile::undo_append(const fs::path& path) const {
  exclude_readers();
  // SQLite cannot tell whose journal it is, and would ruin a model that was copied or moved here since.
  if (is_whole_model(descriptor())) {
    if (fsync(descriptor()) != 0) throw_file_error(path, "written");
  } else {
    refuse_foreign_journal(journal_of(path_));
    delete_write_ahead_log(path_);
    // It rolls back at the first read, but leaves a journal that it had not yet acted on.
    sqlite::Database(path_, path).run("BEGIN EXCLUSIVE; COMMIT");
  }
  if (unlink(journal_of(path_).c_str()) != 0 && errno != ENOENT) throw_file_error(journal_of(path_), "deleted");
}

void LockedFile::open_file(const fs::path& path, int flags) {
  std::error_code error;
  path_ = fs::canonical(path, error);
  if (!fs::is_regular_file(path_, error)) {
    throw FileError(path.string(), fs::is_directory(path_, error)
                                       ? "is a folder; give the model file that 'facespace train' wrote"
                                       : "no such model file; check the path, or make one with 'facespace train'");
  }
  unlock();
  file_ = Descriptor(open(path_.c_str(), flags | O_CLOEXEC));
  if (descriptor() < 0) throw_file_error(path, flags == O_RDONLY ? "read" : "written");
}

bool LockedFile::is_half_appended() const {
  if (access(journal_of(path_).c_str(), F_OK) != 0) return false;
  const FileHeader header(descriptor());
  return header.is_of_model() && !header.is_too_new();
}

void LockedFile::exclude_readers() const {
  set_lock(kGateByte, F_WRLCK);
  set_lock(kContentByte, F_WRLCK);
  set_lock(kFirstSqliteByte, F_WRLCK, kSqliteBytes);
}

// Closing is not enough, since a child that was forked meanwhile shares the locks.
void LockedFile::unlock() const noexcept {
  const struct flock everything = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
  if (descriptor() >= 0) fcntl(descriptor(), F_OFD_SETLK, &everything);
}

void LockedFile::set_lock(int byte, short type, int bytes) const {
  if (try_lock(byte, type, bytes)) return;
  throw FileError(
      path_, std::format("cannot be locked ({}), so an edit could undo another's; edit a copy on a disk that has locks",
                         std::generic_category().message(errno)));
}

bool LockedFile::try_lock(int byte, short type, int bytes) const {
  const Stage stage("Waiting for another user of the model");
  const struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = bytes};
  while (fcntl(descriptor(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) return false;
    check_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

bool may_write(const fs::path& path) { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

fs::path journal_of(const fs::path& path) { return path.string() + "-journal"; }

void delete_write_ahead_log(const fs::path& path) {
  for (const char* ending : {"-wal", "-shm"}) {
    const fs::path file = path.string() + ending;
    if (access(file.c_str(), F_OK) == 0 && unlink(file.c_str()) != 0 && errno != ENOENT)
      throw_file_error(file, "deleted");
  }
}

}  // namespace facespace
