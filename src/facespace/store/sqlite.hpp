#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

/// Owning wrappers over SQLite. Failures throw FileError or ModelError, naming the database's `source`.
namespace facespace::sqlite {

class Database {
 public:
  /// For reading and writing, with a journal. The file must exist, and the caller holds the locks.
  Database(const std::string& path, std::string source) : Database(path, "unix-none", std::move(source)) {}
  /// In a file that the caller keeps open and guards: there are no locks and no journal.
  Database(int descriptor, std::string source);

  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& source() const { return source_; }
  void check(int status) const;
  void run(const std::string& sql) const;
  /// The first value of the first row, or 0 if there is no row.
  [[nodiscard]] std::int64_t number(const char* sql) const;

 private:
  Database(const std::string& path, const char* file_system, std::string source);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string source_;
};

/// While it lives, statements that are long, make long values or take many steps fail as damage. SQLite parses
/// a file's schema, and evaluates its `sqlite_stat1` table, before anybody can look at them.
class Distrust {
 public:
  explicit Distrust(const Database& database);
  ~Distrust();
  Distrust(const Distrust&) = delete;
  Distrust& operator=(const Distrust&) = delete;

 private:
  sqlite3* handle_;
  int usual_length_;
};

class Statement {
 public:
  Statement(const Database& database, const char* sql);

  /// Moves to the next row; false after the last.
  bool step();
  /// Starts again, with these parameters, which must outlive the steps.
  template <class... Values>
  Statement& with(const Values&... values) {
    sqlite3_reset(handle_.get());
    int index = 0;
    (bind(++index, values), ...);
    return *this;
  }
  [[nodiscard]] std::int64_t number(int column) const { return sqlite3_column_int64(handle_.get(), column); }
  /// Valid until the next step.
  [[nodiscard]] std::string_view bytes(int column) const;

 private:
  void bind(int index, std::int64_t number);
  void bind(int index, std::string_view text);
  void bind(int index, std::span<const std::byte> blob);

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Reads a stored blob piecewise, straight into the caller's memory.
class Blob {
 public:
  Blob(const Database& database, const char* table, const char* column, std::int64_t row);

  [[nodiscard]] std::size_t size() const { return sqlite3_blob_bytes(handle_.get()); }
  void read(void* target, std::size_t offset, std::size_t count) const;

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_blob, int (*)(sqlite3_blob*)> handle_;
};

}  // namespace facespace::sqlite
