#include "facespace/store/parts.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cstring>

#include "facespace/base/limits.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/store/npy.hpp"

namespace facespace {
namespace {

using sqlite::Database;
using sqlite::Statement;
using TextLength = std::uint32_t;
static_assert(std::endian::native == std::endian::little);

constexpr std::int64_t kApplicationId = 0x46535043;  // "FSPC"
constexpr std::size_t kPartBytes = 1U << 20;
constexpr std::size_t kMostHeaderBytes = 256;
constexpr std::string_view kTextsHeader = "TEXTS";
/// Each page is used once, and memory for a larger cache takes longer to get than the pages to read.
constexpr const char* kSmallCache = "PRAGMA cache_size=16";
constexpr std::string_view kSchema =
    "CREATE TABLE parts(name TEXT, part INTEGER, hash INTEGER, content BLOB, PRIMARY KEY(name, part));"
    "CREATE TABLE checksum(sum INTEGER);";

std::uint64_t part_hash(std::string_view name, std::uint64_t part, std::string_view header, std::string_view body) {
  std::uint64_t hash = part;
  for (const std::string_view piece : {name, header, body})
    hash = XXH3_64bits_withSeed(piece.data(), piece.size(), hash);
  return hash;
}

std::size_t row_bytes(SamplesView array) {
  return array.visit([]<class T>(ConstView<T> view) { return view.cols() * sizeof(T); });
}

class PartReader {
 public:
  PartReader(const Database& database, std::size_t file_size) : database_(database), bytes_left_(file_size) {}

  Archive read(const ExtentOfName& wanted) {
    {
      const sqlite::Distrust distrust(database_);
      database_.run("PRAGMA cell_size_check=ON; BEGIN");
      check_kind_and_version();
      check_schema_and_size();
      database_.run(kSmallCache);
    }
    Archive archive;
    bool has_all_hashes = true;
    Statement next(database_, "SELECT name FROM parts WHERE name > ? ORDER BY name LIMIT 1");
    for (std::string name; next.with(name).step();) {
      expect(next.bytes(0) > name);
      name = next.bytes(0);
      const Extent extent = wanted ? wanted(name) : Extent::all;
      has_all_hashes &= extent == Extent::hashes || extent == Extent::all;
      if (extent == Extent::hashes) {
        for (const Part& part : find_parts(name, false)) sum_ += part.hash;
      } else if (extent != Extent::nothing) {
        read_name(name, extent == Extent::first_item, archive);
      }
    }
    expect(!has_all_hashes || sum_ == static_cast<std::uint64_t>(database_.number("SELECT sum FROM checksum")));
    return archive;
  }

 private:
  struct Part {
    std::int64_t row_id = 0;
    std::size_t number = 0;
    std::uint64_t hash = 0;
    std::size_t size = 0;
    std::string start;  ///< Enough of the content to hold its header.
  };

  void expect(bool sound) const { database_.check(sound ? SQLITE_OK : SQLITE_CORRUPT); }

  void check_kind_and_version() const {
    if (database_.number("PRAGMA application_id") != kApplicationId) database_.check(SQLITE_NOTADB);
    const std::int64_t version = database_.number("PRAGMA user_version");
    if (version > kModelFormatVersion) {
      throw ModelError(database_.source(),
                       fmt::format("has format version {}, and this facespace reads up to {}; install a newer one",
                                   version, kModelFormatVersion));
    }
  }

  /// A file with a schema of its own could hold views or computed columns that never end.
  void check_schema_and_size() const {
    std::string schema;
    for (Statement row(database_, "SELECT sql FROM sqlite_schema WHERE sql NOT NULL"); row.step();) {
      schema.append(row.bytes(0)).push_back(';');
    }
    expect(schema == kSchema);
    expect(database_.number("PRAGMA page_count") * database_.number("PRAGMA page_size") <=
           static_cast<std::int64_t>(bytes_left_));
  }

  void read_name(const std::string& name, bool first_only, Archive& archive) {
    const std::vector<Part> parts = find_parts(name, first_only);
    if (parts.front().start.starts_with(kTextsHeader)) {
      std::vector<std::string> texts = read_texts(name, parts);
      if (first_only && !texts.empty()) texts.resize(1);
      archive.put_texts(name, std::move(texts));
    } else {
      const Samples array = read_array(name, parts);
      archive.put(name, {array.middle_rows(0, first_only && array.rows() != 0 ? 1 : array.rows()), array.owner()});
    }
  }

  std::vector<Part> find_parts(const std::string& name, bool first_only) {
    std::vector<Part> parts;
    Statement row(database_, "SELECT rowid, hash FROM parts WHERE name = ? ORDER BY part");
    for (row.with(name); (parts.empty() || !first_only) && row.step();) {
      const sqlite::Blob blob(database_, "parts", "content", row.number(0));
      // Nothing read can exceed the file, whatever lengths it claims.
      expect(blob.size() >= kTextsHeader.size() && blob.size() <= bytes_left_);
      bytes_left_ -= blob.size();
      std::string start(std::min(blob.size(), kMostHeaderBytes), '\0');
      blob.read(start.data(), 0, start.size());
      parts.push_back(
          {row.number(0), parts.size(), static_cast<std::uint64_t>(row.number(1)), blob.size(), std::move(start)});
    }
    expect(!parts.empty());
    return parts;
  }

  /// Fills `body` with what follows the part's header.
  void read_body(const std::string& name, const Part& part, std::size_t header_size, std::span<char> body) {
    sqlite::Blob(database_, "parts", "content", part.row_id).read(body.data(), header_size, body.size());
    expect(part.hash == part_hash(name, part.number, std::string_view(part.start).substr(0, header_size),
                                  {body.data(), body.size()}));
    sum_ += part.hash;
    check_cancelled();
  }

  std::vector<std::string> read_texts(const std::string& name, std::span<const Part> parts) {
    std::vector<std::string> texts;
    std::string body;
    for (const Part& part : parts) {
      body.resize(part.size - kTextsHeader.size());
      read_body(name, part, kTextsHeader.size(), body);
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
    return texts;
  }

  Samples read_array(const std::string& name, std::span<const Part> parts) {
    std::vector<NpyHeader> headers;
    std::size_t rows = 0;
    for (const Part& part : parts) {
      try {
        headers.push_back(parse_npy_header(part.start, part.size, name));
      } catch (const DataError&) {
        expect(false);
      }
      const NpyHeader& header = headers.back();
      expect(header.shape.size() == 2 && header.shape[1] == headers[0].shape[1] && header.dtype == headers[0].dtype &&
             header.offset <= part.start.size() && !header.big_endian && !header.fortran_order);
      rows += header.shape[0];
      // The file's size does not bound the other side of an empty array.
      expect(header.count != 0 || std::max(rows, header.shape[1]) <= limits::kDimensions);
    }
    const auto gather = [&]<class T>(T) {
      auto array = Matrix<T>::uninitialized(rows, headers[0].shape[1]);
      auto* target = reinterpret_cast<char*>(array.data());
      for (const Part& part : parts) {
        const std::size_t bytes = headers[part.number].count * sizeof(T);
        read_body(name, part, headers[part.number].offset, {target, bytes});
        target += bytes;
      }
      return Samples(std::move(array));
    };
    const std::string& dtype = headers[0].dtype;
    expect(dtype == "u1" || dtype == "f4" || dtype == "f8");
    return dtype == "u1" ? gather(std::uint8_t{}) : dtype == "f4" ? gather(float{}) : gather(double{});
  }

  const Database& database_;
  std::size_t bytes_left_;
  std::uint64_t sum_ = 0;
};

}  // namespace

PartWriter::PartWriter(const Database& database) : database_(database) {
  database.run("PRAGMA synchronous=EXTRA; BEGIN EXCLUSIVE");
  sum_ = database.number("SELECT sum FROM checksum");
}

PartWriter::PartWriter(const Database& database, std::size_t expected_bytes) : database_(database) {
  database.run(
      fmt::format("PRAGMA page_size={}; PRAGMA journal_mode=OFF; BEGIN; PRAGMA application_id={}; PRAGMA "
                  "user_version={}; {}"
                  "INSERT INTO checksum VALUES(0)",
                  expected_bytes > 16 * kPartBytes ? 65536 : 4096, kApplicationId, kModelFormatVersion, kSchema));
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
  const std::uint64_t hash = part_hash(name, part, content.substr(0, header_size), content.substr(header_size));
  Statement(database_, "INSERT INTO parts VALUES(?, ?, ?, ?)")
      .with(name, part, static_cast<std::int64_t>(hash), std::as_bytes(std::span(content)))
      .step();
  sum_ += hash;
}

void PartWriter::commit() {
  database_.run(fmt::format("UPDATE checksum SET sum={}; COMMIT", static_cast<std::int64_t>(sum_)));
}

Archive read_parts(const Database& database, std::size_t file_size, const ExtentOfName& wanted) {
  return PartReader(database, file_size).read(wanted);
}

std::size_t array_bytes(const Archive& archive) {
  std::size_t total = 0;
  for (const auto& [name, array] : archive.all_arrays()) total += array.rows() * row_bytes(array);
  return total;
}

}  // namespace facespace
