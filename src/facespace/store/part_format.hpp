#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "facespace/base/hash.hpp"

// What the reader and the writer of parts agree on; docs/model-file.md describes it.
namespace facespace::part_format {

using TextLength = std::uint32_t;
static_assert(std::endian::native == std::endian::little);

inline constexpr std::int64_t kApplicationId = 0x46535043;  // "FSPC"
inline constexpr std::string_view kTextsHeader = "TEXTS";
inline constexpr std::string_view kSchema =
    "CREATE TABLE parts(name TEXT, part INTEGER, hash INTEGER, content BLOB, PRIMARY KEY(name, part));"
    "CREATE TABLE checksum(sum INTEGER);";
/// Each page is used once, and memory for a larger cache takes longer to get than the pages to read.
inline constexpr const char* kSmallCache = "PRAGMA cache_size=6";

[[nodiscard]] inline std::uint64_t hash_of(std::string_view name, std::uint64_t part, std::string_view header,
                                           std::string_view body) {
  std::uint64_t hash = part;
  for (const std::string_view piece : {name, header, body}) {
    hash = XXH3_64bits_withSeed(piece.data(), piece.size(), hash);
  }
  return hash;
}

}  // namespace facespace::part_format
