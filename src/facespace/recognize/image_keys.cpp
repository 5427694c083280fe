#include "facespace/recognize/image_keys.hpp"

#include <algorithm>
#include <unordered_map>

#include "facespace/base/hash.hpp"
#include "facespace/base/parallel.hpp"

namespace facespace {
namespace {

template <class T>
std::uint64_t hash_as_narrowest(std::span<const T> row) {
  const auto hash_as = [&]<class Narrow>(Narrow) {
    const std::vector<Narrow> narrow(row.begin(), row.end());
    return XXH3_64bits(narrow.data(), narrow.size() * sizeof(Narrow));
  };
  const auto is_byte = [](T value) { return value >= 0 && value <= 255 && value == static_cast<int>(value); };
  const auto is_float = [](T value) { return value == static_cast<float>(value); };
  if (sizeof(T) > 1 && std::ranges::all_of(row, is_byte)) return hash_as(std::uint8_t{});
  if (sizeof(T) > sizeof(float) && std::ranges::all_of(row, is_float)) return hash_as(float{});
  return XXH3_64bits(row.data(), row.size_bytes());
}

/// "faces/a.png" gives "a.png". An array's row, such as "digits.npy[3]", has no name of its own.
std::string_view file_name_in(std::string_view source) {
  return source.ends_with(']') ? "" : source.substr(source.rfind('/') + 1);
}

}  // namespace

std::vector<std::uint64_t> content_keys(SamplesView samples) {
  std::vector<std::uint64_t> keys(samples.rows());
  samples.visit([&](auto view) {
    parallel_ranges(view.rows(), grain_for(view.cols()), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) keys[i] = hash_as_narrowest(view.row(i));
    });
  });
  return keys;
}

std::vector<std::uint64_t> image_keys(const Gallery& gallery, SamplesView vectors) {
  std::vector<std::uint64_t> keys = content_keys(gallery.has_crops() ? SamplesView(gallery.crops()) : vectors);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    const Record& record = gallery.records()[row];
    for (const std::string_view text : {std::string_view(record.label), file_name_in(record.source)}) {
      keys[row] = XXH3_64bits_withSeed(text.data(), text.size(), keys[row]);
    }
  }
  return keys;
}

std::vector<std::size_t> unknown_rows(const Gallery& gallery, std::span<const std::uint64_t> keys,
                                      std::span<const std::uint64_t> known) {
  std::unordered_map<std::uint64_t, std::ptrdiff_t> copies(keys.size());
  for (const std::uint64_t key : keys) copies[key] = 0;
  for (const std::uint64_t key : known) {
    if (const auto found = copies.find(key); found != copies.end()) ++found->second;
  }
  std::vector<std::size_t> rows;
  for (const std::size_t row : gallery.rows_by_arrival()) {
    if (--copies[keys[row]] < 0) rows.push_back(row);
  }
  return rows;
}

}  // namespace facespace
