#include "facespace/store/model_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <optional>

#include "facespace/base/temporary_names.hpp"
#include "facespace/store/file_header.hpp"
#include "facespace/store/locked_file.hpp"
#include "facespace/store/model_target.hpp"
#include "facespace/store/part_reader.hpp"
#include "facespace/store/part_writer.hpp"

namespace facespace {
namespace fs = std::filesystem;
using sqlite::Database;
namespace {

struct stat status_of(const LockedFile& file) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) throw_file_error(file.path(), "read");
  return status;
}

/// Changes when the file is written.
std::array<std::int64_t, 3> stamp_of(const LockedFile& file) {
  const struct stat status = status_of(file);
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

Archive read_locked(const LockedFile& file, const std::string& source, const ExtentOfName& wanted) {
  return read_parts([&] { return Database(file.descriptor(), source); }, status_of(file).st_size, wanted);
}

}  // namespace

/// The file is new and takes the model's place only when whole, so it needs no journal.
struct ModelFileWriter::State {
  State(const fs::path& path, std::size_t expected_bytes)
      : path(path),
        file(path, PendingFile::Access::owner_only),
        database(file.descriptor(), path),
        parts(database, expected_bytes) {
    check_model_target(path);
  }

  void finish() {
    parts.commit();
    file.flush();
  }

  fs::path path;
  PendingFile file;
  Database database;
  PartWriter parts;
};

ModelFileWriter::ModelFileWriter(const fs::path& path, std::size_t expected_bytes)
    : state_(std::make_unique<State>(path, expected_bytes)) {}
ModelFileWriter::~ModelFileWriter() = default;

void ModelFileWriter::append(const std::string& name, SamplesView rows) { state_->parts.append(name, rows); }
void ModelFileWriter::append(const Archive& archive) { state_->parts.append(archive); }

void ModelFileWriter::commit() {
  state_->finish();
  std::optional<LockedFile> old;
  if (fs::exists(state_->path)) {
    old.emplace(state_->path, LockedFile::Use::replace);
    check_model_target(state_->path, model_kind_of(state_->database));
  }
  const fs::path& target = old ? old->path() : state_->path;
  // SQLite would apply the journal of a deleted file to the new one.
  unlink(journal_of(target).c_str());
  delete_write_ahead_log(target);
  state_->file.commit();
}

ModelFileEditor::ModelFileEditor(const fs::path& path)
    : source_(path), file_(std::make_unique<LockedFile>(path, LockedFile::Use::edit)), stamp_(stamp_of(*file_)) {}
ModelFileEditor::~ModelFileEditor() = default;

Archive ModelFileEditor::read(const ExtentOfName& wanted) const { return read_locked(*file_, source_, wanted); }

void ModelFileEditor::replace(const Archive& archive) && {
  ModelFileWriter writer(file_->path(), array_bytes(archive));
  writer.append(archive);
  // Only root can keep another's ownership, and a group that cannot be kept must not pass on its rights.
  const struct stat old = status_of(*file_);
  const int descriptor = writer.state_->file.descriptor();
  if (fchown(descriptor, old.st_uid, old.st_gid) == 0 || fchown(descriptor, geteuid(), old.st_gid) == 0) {
    fchmod(descriptor, old.st_mode & ACCESSPERMS);
  }
  writer.state_->finish();
  delete_write_ahead_log(file_->path());
  writer.state_->file.commit();
}

bool ModelFileEditor::can_append() const {
  constexpr std::size_t kLongestSqlitePath = 512;
  const fs::path journal = journal_of(file_->path());
  return status_of(*file_).st_nlink == 1 && journal.native().size() <= kLongestSqlitePath &&
         journal.filename().native().size() <= NAME_MAX && may_write(journal.parent_path()) &&
         !FileHeader(file_->descriptor()).is_in_wal_mode();
}

void ModelFileEditor::append(const Archive& more) && {
  file_->exclude_readers();
  const Database database(file_->path(), source_);
  // `mv` and `cp` take no lock, and rows for one model would ruin another.
  if (!is_still_at(file_->descriptor(), file_->path()) || stamp_of(*file_) != stamp_) {
    throw FileError(source_, "was replaced during the edit, so nothing was added; run the command again");
  }
  delete_write_ahead_log(file_->path());
  PartWriter parts(database);
  parts.append(more);
  parts.commit();
}

void save_archive(const Archive& archive, const fs::path& path) {
  ModelFileWriter writer(path, array_bytes(archive));
  writer.append(archive);
  writer.commit();
}

Archive load_archive(const fs::path& path, const ExtentOfName& wanted) {
  const LockedFile file(path, LockedFile::Use::read);
  try {
    return read_locked(file, path, wanted);
  } catch (const ModelError&) {
    if (!file.is_half_appended()) throw;
    throw ModelError(path.string(),
                     "was left in the middle of an edit; to undo that, run 'facespace info' on it as a user who may "
                     "write to it and its folder");
  }
}

std::string archive_to_bytes(const Archive& archive) {
  // sqlite3_serialize() cannot give 2 GiB or more.
  const Descriptor file(memfd_create("facespace", MFD_CLOEXEC));
  if (file.number() < 0) throw_file_error("the model's bytes", "written");
  const Database database(file.number(), "the model's bytes");
  PartWriter parts(database, array_bytes(archive));
  parts.append(archive);
  parts.commit();
  const auto size = static_cast<std::size_t>(lseek(file.number(), 0, SEEK_END));
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file.number(), 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> mapping(start, [size](void* mapped) { munmap(mapped, size); });
  return {static_cast<const char*>(start), size};
}

Archive archive_from_bytes(std::string_view bytes) {
  const auto connect = [&] {
    Database database(":memory:", "the model's bytes");
    const auto size = static_cast<sqlite3_int64>(bytes.size());
    auto* start = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    database.check(sqlite3_deserialize(database.handle(), "main", start, size, size, SQLITE_DESERIALIZE_READONLY));
    return database;
  };
  return read_parts(connect, bytes.size());
}

}  // namespace facespace
