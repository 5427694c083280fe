#include "facespace/appearance/entries.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "facespace/appearance/geometry.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/decode.hpp"

namespace facespace::appearance {
namespace {

std::size_t commonest_count(std::span<const Landmarks> shapes) {
  std::map<std::size_t, std::size_t> votes;
  for (const Landmarks& shape : shapes) ++votes[shape.size()];
  return std::ranges::max_element(votes, {}, [](auto vote) { return std::pair(vote.second, vote.first); })->first;
}

Size picture_size_of(const Entry& entry) {
  const auto* path = std::get_if<std::filesystem::path>(&entry.content);
  return path != nullptr ? peek_size(read_file(*path), entry.source) : whole_picture(entry).shape.size;
}

}  // namespace

Landmarks required_landmarks(const Entry& entry, Size picture) {
  std::optional<Landmarks> found = landmarks_of(entry, picture);
  if (!found)
    throw DataError(entry.source, "has no landmarks; put a .pts, .asf, .tem or .csv file of its name beside it");
  return std::move(*found);
}

Annotations read_annotations(std::span<const Entry> entries) {
  Annotations found{std::vector<Landmarks>(entries.size()), std::vector<Size>(entries.size())};
  for_each_entry("Reading landmarks", entries.size(), [&](std::size_t i) {
    found.sizes[i] = picture_size_of(entries[i]);
    found.shapes[i] = required_landmarks(entries[i], found.sizes[i]);
  });
  const std::size_t count = commonest_count(found.shapes);
  for_each_entry("Reading landmarks", entries.size(), [&](std::size_t i) {
    const auto file = entries[i].columns.empty() ? landmark_file_beside(entries[i].source) : std::nullopt;
    const std::string source = file ? file->string() : entries[i].source;
    check_marked(found.shapes[i], count, found.sizes[i], source);
  });
  return found;
}

void for_each_entry(std::string_view stage, std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kMostNamed = 10;
  Stage progress(stage, count);
  std::vector<std::string> failures(count);
  parallel_for(count, [&](std::size_t i) {
    try {
      work(i);
    } catch (const DataError& error) {
      failures[i] = error.what();
    }
    progress.advance();
  });
  std::erase(failures, "");
  if (failures.size() > kMostNamed) {
    failures[kMostNamed] = std::format("and {} more", failures.size() - kMostNamed);
    failures.resize(kMostNamed + 1);
  }
  if (!failures.empty()) throw DataError(join(failures, "\n"));
}

}  // namespace facespace::appearance
