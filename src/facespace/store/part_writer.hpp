#pragma once

#include <string>
#include <string_view>

#include "facespace/store/archive.hpp"
#include "facespace/store/sqlite.hpp"

namespace facespace {

/// Cuts arrays and lists into parts, and adds them to a database in one transaction, which is undone unless commit()
/// is reached.
class PartWriter {
 public:
  /// To a database that holds an archive.
  explicit PartWriter(const sqlite::Database& database);
  /// To an empty database, without a journal. `expected_bytes` chooses the size of its pages.
  PartWriter(const sqlite::Database& database, std::size_t expected_bytes);

  /// The rows go after those stored under `name`, and must be of their type and length.
  void append(const std::string& name, SamplesView rows);
  void append(const Archive& archive);
  void commit();

 private:
  void append(const std::string& name, std::span<const std::string> texts);
  void insert(const std::string& name, std::string_view content, std::size_t header_size);

  const sqlite::Database& database_;
  std::uint64_t sum_ = 0;
};

/// The bytes of an archive's arrays.
[[nodiscard]] std::size_t array_bytes(const Archive& archive);

}  // namespace facespace
