#include "facespace/store/descriptor_vfs.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include "facespace/store/file_header.hpp"

namespace facespace::sqlite {
namespace {

struct BorrowedFile : sqlite3_file {
  int descriptor;
};

int descriptor_of(sqlite3_file* file) { return static_cast<BorrowedFile*>(file)->descriptor; }

int read_at(sqlite3_file* file, void* target, int count, sqlite3_int64 offset) {
  char* const bytes = static_cast<char*>(target);
  for (ssize_t done = 0; done < count;) {
    const ssize_t filled = TEMP_FAILURE_RETRY(pread(descriptor_of(file), bytes + done, count - done, offset + done));
    if (filled < 0) return SQLITE_IOERR_READ;
    if (filled == 0) {
      std::fill(bytes + done, bytes + count, 0);
      return SQLITE_IOERR_SHORT_READ;
    }
    done += filled;
  }
  // A file that another program left in WAL mode is read without the log, to which facespace never writes.
  if (offset == 0 && count > FileHeader::kJournalModeByte + 1 && bytes[FileHeader::kJournalModeByte] == 2) {
    std::fill_n(bytes + FileHeader::kJournalModeByte, 2, 1);
  }
  return SQLITE_OK;
}

int write_at(sqlite3_file* file, const void* source, int count, sqlite3_int64 offset) {
  for (ssize_t done = 0; done < count;) {
    const ssize_t written = TEMP_FAILURE_RETRY(
        pwrite(descriptor_of(file), static_cast<const char*>(source) + done, count - done, offset + done));
    if (written < 0) return errno == ENOSPC ? SQLITE_FULL : SQLITE_IOERR_WRITE;
    done += written;
  }
  // The disk starts on each stretch at once, so that the flush at the end has little to wait for.
  constexpr sqlite3_int64 kStretch = 1 << 19;
  if (const sqlite3_int64 end = offset + count; end % kStretch == 0) {
    sync_file_range(descriptor_of(file), end - kStretch, kStretch, SYNC_FILE_RANGE_WRITE);
  }
  return SQLITE_OK;
}

int measure_file(sqlite3_file* file, sqlite3_int64* size) {
  struct stat status{};
  if (fstat(descriptor_of(file), &status) != 0) return SQLITE_IOERR_FSTAT;
  *size = status.st_size;
  return SQLITE_OK;
}

template <int kResult, class... Arguments>
int always(Arguments... /*unused*/) {
  return kResult;
}

template <class... Arguments>
int answer_no(Arguments... /*unused*/, int* answer) {
  *answer = 0;
  return SQLITE_OK;
}

constexpr sqlite3_io_methods kMethods{.iVersion = 1,
                                      .xClose = always<SQLITE_OK>,
                                      .xRead = read_at,
                                      .xWrite = write_at,
                                      .xTruncate = always<SQLITE_IOERR_TRUNCATE>,
                                      .xSync = always<SQLITE_OK>,
                                      .xFileSize = measure_file,
                                      .xLock = always<SQLITE_OK>,
                                      .xUnlock = always<SQLITE_OK>,
                                      .xCheckReservedLock = answer_no<sqlite3_file*>,
                                      .xFileControl = always<SQLITE_NOTFOUND>,
                                      .xSectorSize = always<4096>,
                                      .xDeviceCharacteristics = always<0>};

int borrow_file(sqlite3_vfs* /*system*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  file->pMethods = nullptr;
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
  *static_cast<BorrowedFile*>(file) = {{&kMethods}, std::stoi(name)};
  if (granted != nullptr) *granted = flags;
  return SQLITE_OK;
}

int keep_name(sqlite3_vfs* /*system*/, const char* name, int room, char* full_name) {
  sqlite3_snprintf(room, full_name, "%s", name);
  return SQLITE_OK;
}

}  // namespace

const char* descriptor_file_system() {
  static sqlite3_vfs system;
  static const char* const kName = [] {
    system = *sqlite3_vfs_find(nullptr);
    system.zName = "facespace-descriptor";
    system.szOsFile = sizeof(BorrowedFile);
    system.xOpen = borrow_file;
    system.xDelete = always<SQLITE_OK>;
    system.xAccess = answer_no<sqlite3_vfs*, const char*, int>;
    system.xFullPathname = keep_name;
    sqlite3_vfs_register(&system, 0);
    return system.zName;
  }();
  return kName;
}

}  // namespace facespace::sqlite
