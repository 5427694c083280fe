#include "facespace/store/part_reader.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <format>
#include <numeric>

#include "facespace/base/huge_pages.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/store/npy.hpp"
#include "facespace/store/part_format.hpp"

namespace facespace {
namespace {

using namespace part_format;
using sqlite::Database;
using sqlite::Statement;

constexpr std::size_t kMostHeaderBytes = 256;
/// Less than this is read sooner than another thread and its connection start.
constexpr std::size_t kBytesPerReader = 4U << 20;
constexpr std::array<std::string_view, 2> kAnalysisTables{"CREATE TABLE sqlite_stat1(tbl,idx,stat)",
                                                          "CREATE TABLE sqlite_stat4(tbl,idx,neq,nlt,ndlt,sample)"};

void expect_sound(const Database& database, bool sound) { database.check(sound ? SQLITE_OK : SQLITE_CORRUPT); }

void check_kind_and_version(const Database& database) {
  if (database.number("PRAGMA application_id") != kApplicationId) database.check(SQLITE_NOTADB);
  const std::int64_t version = database.number("PRAGMA user_version");
  if (version > kModelFormatVersion) {
    throw ModelError(database.source(),
                     std::format("has format version {}, and this facespace reads up to {}; install a newer one",
                                 version, kModelFormatVersion));
  }
}

/// A file with a schema of its own could hold views or computed columns that never end. ANALYZE adds no such thing.
void check_schema_and_size(const Database& database, std::size_t file_size) {
  std::string schema;
  for (Statement row(database, "SELECT sql, type, name FROM sqlite_schema WHERE sql NOT NULL"); row.step();) {
    const std::string_view sql = row.bytes(0);
    if (std::ranges::contains(kAnalysisTables, sql)) continue;
    if (schema == kSchema && !row.bytes(2).starts_with("sqlite_")) {
      throw ModelError(
          database.source(),
          std::format(
              "has the {0} '{1}', which another program added; copy out what you need of it, and run DROP {0} on it",
              row.bytes(1), row.bytes(2)));
    }
    schema.append(sql).push_back(';');
  }
  expect_sound(database, schema == kSchema);
  expect_sound(database, database.number("PRAGMA page_count") * database.number("PRAGMA page_size") <=
                             static_cast<std::int64_t>(file_size));
}

void begin_reading(const Database& database, std::size_t file_size) {
  const sqlite::Distrust distrust(database);
  database.run("PRAGMA cell_size_check=ON; BEGIN");
  check_kind_and_version(database);
  check_schema_and_size(database, file_size);
  database.run(kSmallCache);
}

struct StoredPart {
  std::string name;
  std::int64_t row_id = 0;
  std::size_t number = 0;
  std::uint64_t hash = 0;
  std::size_t size = 0;
  std::string header;  ///< Until its length is known, enough of the content to hold it.
  std::span<char> body;

  /// Fills `body`.
  void read(const Database& database) const {
    sqlite::Blob(database, "parts", "content", row_id).read(body.data(), header.size(), body.size());
    expect_sound(database, hash == hash_of(name, number, header, {body.data(), body.size()}));
    check_cancelled();
  }
};

/// An array that has been found, but has no memory yet.
struct StoredArray {
  std::vector<StoredPart> parts;
  std::vector<NpyHeader> headers;  ///< Of the parts.
  std::size_t rows = 0;
  bool first_row_only = false;

  [[nodiscard]] std::size_t bytes() const { return rows * headers[0].shape[1] * headers[0].item_size; }

  /// Points the parts' bodies into `memory`, and gives the array that they will make there.
  Samples place_in(const std::shared_ptr<char>& memory) {
    char* next = memory.get();
    for (StoredPart& part : parts) {
      part.body = {next, headers[part.number].count * headers[0].item_size};
      next += part.body.size();
    }
    const auto as = [&]<class T>(T) {
      const std::size_t kept = first_row_only ? std::min<std::size_t>(rows, 1) : rows;
      return Samples(ConstView<T>(reinterpret_cast<const T*>(memory.get()), kept, headers[0].shape[1]), memory);
    };
    const std::string& dtype = headers[0].dtype;
    return dtype == "u1" ? as(std::uint8_t{}) : dtype == "f4" ? as(float{}) : as(double{});
  }
};

/// Finds everything first and then reads the arrays, which are most of the file.
class PartReader {
 public:
  PartReader(const Connect& connect, std::size_t file_size)
      : connect_(connect), database_(connect()), file_size_(file_size), bytes_left_(file_size) {}

  Archive read(const ExtentOfName& wanted) && {
    begin_reading(database_, file_size_);
    bool has_all_hashes = true;
    Statement next(database_, "SELECT name FROM parts WHERE name > ? ORDER BY name LIMIT 1");
    for (std::string name; next.with(name).step();) {
      expect(next.bytes(0) > name);
      name = next.bytes(0);
      const Extent extent = wanted ? wanted(name) : Extent::all;
      has_all_hashes &= extent == Extent::hashes || extent == Extent::all;
      if (extent != Extent::nothing) take_name(name, extent);
    }
    expect(!has_all_hashes || sum_ == static_cast<std::uint64_t>(database_.number("SELECT sum FROM checksum")));
    read_arrays();
    return std::move(archive_);
  }

 private:
  void expect(bool sound) const { expect_sound(database_, sound); }

  void take_name(const std::string& name, Extent extent) {
    const bool first_only = extent == Extent::first_item;
    std::vector<StoredPart> parts = find_parts(name, first_only);
    if (extent == Extent::hashes) return;
    if (parts.front().header.starts_with(kTextsHeader)) {
      std::vector<std::string> texts;
      for (StoredPart& part : parts) append_texts(std::move(part), texts);
      if (first_only && !texts.empty()) texts.resize(1);
      archive_.put_texts(name, std::move(texts));
    } else {
      arrays_.push_back(with_headers({.parts = std::move(parts), .first_row_only = first_only}));
    }
  }

  std::vector<StoredPart> find_parts(const std::string& name, bool first_only) {
    std::vector<StoredPart> parts;
    Statement row(database_, "SELECT rowid, hash FROM parts WHERE name = ? ORDER BY part");
    for (row.with(name); (parts.empty() || !first_only) && row.step();) {
      const sqlite::Blob blob(database_, "parts", "content", row.number(0));
      // Nothing read can exceed the file, whatever lengths it claims.
      expect(blob.size() >= kTextsHeader.size() && blob.size() + name.size() <= bytes_left_);
      bytes_left_ -= blob.size() + name.size();
      std::string start(std::min(blob.size(), kMostHeaderBytes), '\0');
      blob.read(start.data(), 0, start.size());
      const auto hash = static_cast<std::uint64_t>(row.number(1));
      parts.push_back({name, row.number(0), parts.size(), hash, blob.size(), std::move(start)});
      sum_ += hash;
    }
    expect(!parts.empty());
    return parts;
  }

  void append_texts(StoredPart part, std::vector<std::string>& texts) const {
    std::string body(part.size - kTextsHeader.size(), '\0');
    part.header.resize(kTextsHeader.size());
    part.body = body;
    part.read(database_);
    for (std::string_view rest = body; !rest.empty();) {
      TextLength length = 0;
      expect(rest.size() >= sizeof(length));
      std::memcpy(&length, rest.data(), sizeof(length));
      rest.remove_prefix(sizeof(length));
      expect(length <= rest.size());
      texts.emplace_back(rest.substr(0, length));
      rest.remove_prefix(length);
    }
  }

  [[nodiscard]] StoredArray with_headers(StoredArray array) const {
    for (StoredPart& part : array.parts) {
      try {
        array.headers.push_back(parse_npy_header(part.header, part.size, part.name));
      } catch (const DataError&) {
        expect(false);
      }
      const NpyHeader& first = array.headers.front();
      const NpyHeader& header = array.headers.back();
      expect(header.shape.size() == 2 && header.shape[1] == first.shape[1] && header.dtype == first.dtype &&
             header.offset <= part.header.size() && !header.big_endian && !header.fortran_order);
      expect(header.dtype == "u1" || header.dtype == "f4" || header.dtype == "f8");
      part.header.resize(header.offset);
      array.rows += header.shape[0];
      // The file's size does not bound the other side of an empty array.
      expect(header.count != 0 || std::max(array.rows, header.shape[1]) <= limits::kDimensions);
    }
    return array;
  }

  void read_arrays() {
    std::vector<std::size_t> sizes(arrays_.size());
    std::ranges::transform(arrays_, sizes.begin(), &StoredArray::bytes);
    const std::vector<std::shared_ptr<char>> memory = allocate_together(sizes);
    std::vector<const StoredPart*> parts;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      archive_.put(arrays_[i].parts.front().name, arrays_[i].place_in(memory[i]));
      for (const StoredPart& part : arrays_[i].parts) parts.push_back(&part);
    }
    std::atomic<std::size_t> next = 0;
    const auto read_some = [&](const Database& database) {
      for (std::size_t i = next++; i < parts.size(); i = next++) parts[i]->read(database);
    };
    const std::size_t readers = std::max<std::size_t>(std::reduce(sizes.begin(), sizes.end()) / kBytesPerReader, 1);
    parallel_for(readers, [&](std::size_t reader) {
      if (reader == 0) return read_some(database_);
      if (next >= parts.size()) return;
      const Database own = connect_();
      begin_reading(own, file_size_);
      read_some(own);
    });
  }

  const Connect& connect_;
  Database database_;
  std::size_t file_size_;
  std::size_t bytes_left_;
  std::uint64_t sum_ = 0;
  std::vector<StoredArray> arrays_;
  Archive archive_;
};

}  // namespace

Archive read_parts(const Connect& connect, std::size_t file_size, const ExtentOfName& wanted) {
  return PartReader(connect, file_size).read(wanted);
}

}  // namespace facespace
