#include "facespace/base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <format>
#include <memory>
#include <system_error>

#include "facespace/base/error.hpp"
#include "facespace/base/huge_pages.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/temporary_names.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

bool give_name(const fs::path& unnamed, const fs::path& name) {
  return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void check_file_bytes(const fs::path& path, std::size_t bytes) {
  if (bytes <= limits::kFileBytes) return;
  throw DataError(path.string(), std::format("is past the limit of {} GiB for a picture or a text; split it, or save "
                                             "its values as a .npy array",
                                             limits::kFileBytes >> 30));
}

}  // namespace

void throw_file_error(const fs::path& path, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw FileError(path.string(), std::format("cannot be {} ({})", action, reason));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), &std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw_file_error(path, "read");
  check_file_bytes(path, status.st_size);
  // One byte more than the size finds the end in a single read; pipes, which have no size, grow the buffer.
  const std::size_t room = static_cast<std::size_t>(status.st_size) + 1;
  std::string bytes;
  bytes.reserve(room);
  prefer_huge_pages({bytes.data(), room});
  bytes.resize(room);
  std::size_t filled = 0;
  while ((filled += std::fread(&bytes[filled], 1, bytes.size() - filled, file.get())) == bytes.size()) {
    check_file_bytes(path, filled);
    bytes.resize(std::min(2 * filled, limits::kFileBytes + 1));
  }
  if (std::ferror(file.get()) != 0) throw_file_error(path, "read");
  bytes.resize(filled);
  return bytes;
}

std::string read_start(const fs::path& path, std::size_t count) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string start(count, '\0');
  start.resize(std::max<ssize_t>(pread(file.number(), start.data(), count, 0), 0));
  return start;
}

void write_file(const fs::path& path, std::string_view bytes) {
  PendingFile file(path);
  file.append(bytes);
  file.commit();
}

PendingFile::PendingFile(const fs::path& target, Access access) : target_(target) {
  std::error_code absent;
  if (fs::exists(target, absent)) {
    if (!fs::is_regular_file(target)) throw FileError(target.string(), "is a folder or a device; name a file to write");
    if (fs::is_symlink(target)) target_ = fs::canonical(target);
  }
  const mode_t mode = access == Access::owner_only ? 0600 : 0666;
  file_ = Descriptor(open(folder_of(target_).c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode));
  if (descriptor() >= 0 && fs::exists(path(), absent)) return;
  // NFS and FAT have no files without a name, and in a root without /proc one could never be given a name.
  const auto create = [&](const fs::path& name) {
    file_ = Descriptor(open(name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    return descriptor() >= 0;
  };
  do {  // Until it is locked, another writer may take it for abandoned.
    name_ = claim_temporary_name(target_, create);
    flock(descriptor(), LOCK_EX);
  } while (!is_still_at(descriptor(), name_));
}

PendingFile::~PendingFile() {
  if (!name_.empty()) unlink(name_.c_str());
  flock(descriptor(), LOCK_UN);  // Closing is not enough, since a child that was forked meanwhile shares the lock.
}

void PendingFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_file_error(target_, "written");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void PendingFile::flush() {
  if (fsync(descriptor()) != 0) throw_file_error(target_, "written");
  flushed_ = true;
}

void PendingFile::commit() {
  // A link cannot replace a file, so an existing target takes a second step.
  if (name_.empty() && !give_name(path(), target_)) {
    flock(descriptor(), LOCK_EX);
    name_ = claim_temporary_name(target_, [&](const fs::path& name) { return give_name(path(), name); });
  }
  if (!name_.empty() && rename(name_.c_str(), target_.c_str()) != 0) throw_file_error(target_, "written");
  name_.clear();
  if (flushed_) fsync(Descriptor(open(folder_of(target_).c_str(), O_RDONLY | O_CLOEXEC)).number());
}

}  // namespace facespace
