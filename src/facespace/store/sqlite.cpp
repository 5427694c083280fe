#include "facespace/store/sqlite.hpp"

#include <pthread.h>

#include <array>
#include <cerrno>
#include <new>
#include <thread>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/store/descriptor_vfs.hpp"

namespace facespace::sqlite {
namespace {

constexpr std::array kSharedMutexes{SQLITE_MUTEX_STATIC_MAIN, SQLITE_MUTEX_STATIC_MEM, SQLITE_MUTEX_STATIC_OPEN,
                                    SQLITE_MUTEX_STATIC_PRNG, SQLITE_MUTEX_STATIC_LRU, SQLITE_MUTEX_STATIC_PMEM,
                                    SQLITE_MUTEX_STATIC_VFS1};

void leave_mutexes(std::span<const int> kinds) {
  for (const int kind : kinds) sqlite3_mutex_leave(sqlite3_mutex_alloc(kind));
}

/// SQLite promises no order among them, so none is held while waiting for another.
void enter_shared_mutexes() {
  for (std::size_t held = 0; held < kSharedMutexes.size();) {
    if (sqlite3_mutex_try(sqlite3_mutex_alloc(kSharedMutexes[held])) == SQLITE_OK) {
      ++held;
    } else {
      leave_mutexes(std::span(kSharedMutexes).first(std::exchange(held, 0)));
      std::this_thread::yield();
    }
  }
}

/// A child would wait for ever for a mutex that another thread held at the fork.
void guard_forks() {
  constexpr auto kLeave = [] { leave_mutexes(kSharedMutexes); };
  [[maybe_unused]] static const int kRegistered = pthread_atfork(enter_shared_mutexes, kLeave, kLeave);
}

}  // namespace

Database::Database(int descriptor, std::string source)
    : Database(std::to_string(descriptor), descriptor_file_system(), std::move(source)) {}

Database::Database(const std::string& path, const char* file_system, std::string source)
    : handle_(nullptr, sqlite3_close), source_(std::move(source)) {
  guard_forks();
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, file_system);
  handle_.reset(opened);
  check(status);
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    check(sqlite3_db_config(opened, feature, 0, nullptr));
  }
}

void Database::check(int status) const {
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    case SQLITE_NOTADB:
      throw ModelError(source_, "is not a facespace model; give the file that 'facespace train' wrote");
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
    case SQLITE_TOOBIG:
    case SQLITE_INTERRUPT:
    case SQLITE_CONSTRAINT:
      throw ModelError(source_, "is cut off or damaged; restore it or train again");
    case SQLITE_FULL:
      throw FileError(source_, "cannot be written, as the disk is full; make room");
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      errno = sqlite3_system_errno(handle()) != 0 ? sqlite3_system_errno(handle()) : errno;
      throw_file_error(source_, "read or written");
    default:
      throw FileError(source_, sqlite3_errstr(status));
  }
}

void Database::run(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Database::number(const char* sql) const {
  Statement statement(*this, sql);
  return statement.step() ? statement.number(0) : 0;
}

Distrust::Distrust(const Database& database)
    : handle_(database.handle()), usual_length_(sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, 1000)) {
  sqlite3_progress_handler(handle_, 10'000, [](void*) { return 1; }, nullptr);
}

Distrust::~Distrust() {
  sqlite3_progress_handler(handle_, 0, nullptr, nullptr);
  sqlite3_limit(handle_, SQLITE_LIMIT_LENGTH, usual_length_);
}

Statement::Statement(const Database& database, const char* sql)
    : database_(database), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle(), sql, -1, &prepared, nullptr));
  handle_.reset(prepared);
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  database_.check(status);
  return status == SQLITE_ROW;
}

void Statement::bind(int index, std::int64_t number) {
  database_.check(sqlite3_bind_int64(handle_.get(), index, number));
}

void Statement::bind(int index, std::string_view text) {
  database_.check(sqlite3_bind_text64(handle_.get(), index, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bind(int index, std::span<const std::byte> blob) {
  database_.check(sqlite3_bind_blob64(handle_.get(), index, blob.data(), blob.size(), SQLITE_STATIC));
}

std::string_view Statement::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Blob::Blob(const Database& database, const char* table, const char* column, std::int64_t row)
    : database_(database), handle_(nullptr, sqlite3_blob_close) {
  sqlite3_blob* opened = nullptr;
  database.check(sqlite3_blob_open(database.handle(), "main", table, column, row, 0, &opened));
  handle_.reset(opened);
}

void Blob::read(void* target, std::size_t offset, std::size_t count) const {
  if (count == 0) return;
  database_.check(sqlite3_blob_read(handle_.get(), target, static_cast<int>(count), static_cast<int>(offset)));
}

}  // namespace facespace::sqlite
