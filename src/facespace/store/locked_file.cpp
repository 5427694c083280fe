#include "facespace/store/locked_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <thread>
#include <tuple>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/temporary_names.hpp"
#include "facespace/store/part_reader.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

// The bytes that are locked. Readers pass through the gate, so that a stream of them cannot starve an append.
constexpr int kEditorByte = 0;
constexpr int kGateByte = 1;
constexpr int kContentByte = 2;
// Those that SQLite locks, for other programs that have the file open with it.
constexpr int kFirstSqliteByte = 0x40000000;
constexpr int kSqliteBytes = 512;

/// The start of a SQLite file, with zeros for what cannot be read.
class Header {
 public:
  explicit Header(int descriptor) { std::ignore = pread(descriptor, bytes_.data(), bytes_.size(), 0); }

  [[nodiscard]] bool is_of_model() const {
    const std::string_view start(bytes_.data(), bytes_.size());
    return start.starts_with("SQLite format 3") && start.ends_with("FSPC");
  }
  [[nodiscard]] bool has_write_ahead_log() const { return bytes_[18] == 2; }
  [[nodiscard]] bool is_too_new() const { return static_cast<unsigned char>(bytes_[63]) > kModelFormatVersion; }

 private:
  std::array<char, 72> bytes_{};
};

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
  while (!(use == Use::read ? try_to_read(path) : try_to_edit(path))) check_cancelled();
  delete_abandoned_files(path_);
}

LockedFile::~LockedFile() { unlock(); }

bool LockedFile::try_to_read(const fs::path& path) {
  open_file(path, O_RDONLY);
  set_lock(kGateByte, F_RDLCK);
  set_lock(kContentByte, F_RDLCK);
  set_lock(kGateByte, F_UNLCK);
  // A reader who may not repair the file relies on its checksum.
  if (!is_half_appended() || !may_write(path_) || !may_write(path_.parent_path())) return true;
  try_to_edit(path);
  return false;
}

bool LockedFile::try_to_edit(const fs::path& path) {
  open_file(path, O_RDWR);
  set_lock(kEditorByte, F_WRLCK);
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

bool LockedFile::is_in_wal_mode() const {
  const Header header(descriptor());
  return header.is_of_model() && header.has_write_ahead_log();
}

bool LockedFile::is_half_appended() const {
  if (access(journal_of(path_).c_str(), F_OK) != 0) return false;
  const Header header(descriptor());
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
  const Stage stage("Waiting for another user of the model");
  const struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = bytes};
  while (fcntl(descriptor(), F_OFD_SETLK, &range) != 0) {
    if (errno != EAGAIN && errno != EACCES) throw_file_error(path_, "locked");
    check_cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

bool may_write(const fs::path& path) { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

fs::path journal_of(const fs::path& path) { return path.string() + "-journal"; }

}  // namespace facespace
