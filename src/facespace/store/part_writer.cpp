#include "facespace/store/part_writer.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "facespace/base/progress.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/store/npy.hpp"
#include "facespace/store/part_format.hpp"

namespace facespace {
namespace {

using namespace part_format;
using sqlite::Database;
using sqlite::Statement;

constexpr std::size_t kPartBytes = 1U << 20;

std::size_t row_bytes(SamplesView array) {
  return array.visit([]<class T>(ConstView<T> view) { return view.cols() * sizeof(T); });
}

/// Each page takes a system call to read or write, and a file has some that are nearly empty.
std::size_t page_size_for(std::size_t bytes) {
  return std::clamp<std::size_t>(std::bit_floor(bytes / 32), 4096, 65536);
}

}  // namespace

PartWriter::PartWriter(const Database& database) : database_(database) {
  // The journal is on the disk before the file changes, and the file before the commit returns. The stricter modes
  // guard against a journal that is torn or comes back after a power cut, but LockedFile applies none to a whole file.
  database.run("PRAGMA synchronous=NORMAL; BEGIN EXCLUSIVE");
  sum_ = database.number("SELECT sum FROM checksum");
}

PartWriter::PartWriter(const Database& database, std::size_t expected_bytes) : database_(database) {
  database.run(
      std::format("PRAGMA page_size={}; PRAGMA journal_mode=OFF; BEGIN; PRAGMA application_id={};"
                  "PRAGMA user_version={}; {} INSERT INTO checksum VALUES(0)",
                  page_size_for(expected_bytes), kApplicationId, kModelFormatVersion, kSchema));
  database.run(kSmallCache);
}

void PartWriter::append(const std::string& name, SamplesView rows) {
  const std::size_t step = 1 + kPartBytes / (row_bytes(rows) + 1);
  Stage stage("Saving", rows.rows());
  for (std::size_t first = 0; first == 0 || first < rows.rows(); first += step) {
    const std::size_t count = std::min(step, rows.rows() - first);
    const std::string npy = to_npy(rows.middle_rows(first, count));
    insert(name, npy, npy.size() - count * row_bytes(rows));
    stage.advance(count);
  }
}

void PartWriter::append(const std::string& name, std::span<const std::string> texts) {
  std::size_t next = 0;
  do {
    std::string content(kTextsHeader);
    for (; next < texts.size() && content.size() < kPartBytes; ++next) {
      const auto length = static_cast<TextLength>(texts[next].size());
      content.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(texts[next]);
    }
    insert(name, content, kTextsHeader.size());
  } while (next < texts.size());
}

void PartWriter::append(const Archive& archive) {
  for (const auto& [name, texts] : archive.all_texts()) append(name, texts);
  for (const auto& [name, array] : archive.all_arrays()) append(name, array);
}

void PartWriter::insert(const std::string& name, std::string_view content, std::size_t header_size) {
  Statement next(database_, "SELECT coalesce(max(part) + 1, 0) FROM parts WHERE name = ?");
  next.with(name).step();
  const std::int64_t part = next.number(0);
  const std::uint64_t hash = hash_of(name, part, content.substr(0, header_size), content.substr(header_size));
  Statement(database_, "INSERT INTO parts VALUES(?, ?, ?, ?)")
      .with(name, part, static_cast<std::int64_t>(hash), std::as_bytes(std::span(content)))
      .step();
  sum_ += hash;
}

void PartWriter::commit() {
  database_.run(std::format("UPDATE checksum SET sum={}; COMMIT", static_cast<std::int64_t>(sum_)));
}

std::size_t array_bytes(const Archive& archive) {
  std::size_t total = 0;
  for (const auto& [name, array] : archive.all_arrays()) total += array.rows() * row_bytes(array);
  return total;
}

}  // namespace facespace
