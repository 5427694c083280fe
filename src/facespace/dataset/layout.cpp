#include "facespace/dataset/layout.hpp"

#include <algorithm>
#include <cmath>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/decode.hpp"

namespace facespace::input {
namespace {

/// Empty for a vector, and for a file that decoding will report.
Size size_of(const Entry& entry) {
  if (const auto* image = std::get_if<Image>(&entry.content)) return image->shape.size;
  const auto* path = std::get_if<std::filesystem::path>(&entry.content);
  try {
    return path != nullptr ? peek_size(read_file(*path), entry.source) : Size{};
  } catch (const Error&) {
    return {};
  }
}

/// Of `count` entries, evenly spread.
std::vector<Size> sizes_of(std::span<const Entry> entries, std::size_t count) {
  std::vector<Size> sizes(count);
  parallel_ranges(count, 8, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) sizes[i] = size_of(entries[i * entries.size() / count]);
  });
  return sizes;
}

Size shrunk(Size size, std::size_t most_pixels) {
  if (size.area() <= most_pixels) return size;
  const double factor = std::sqrt(static_cast<double>(most_pixels) / static_cast<double>(size.area()));
  const auto scale = [&](std::size_t side) {
    return std::max<std::size_t>(1, std::lround(static_cast<double>(side) * factor));
  };
  return {scale(size.width), scale(size.height)};
}

}  // namespace

std::optional<Size> commonest_size(std::span<const Size> sizes) {
  std::map<std::pair<std::size_t, Size>, std::size_t> counts;
  std::size_t most = 0;
  for (const Size size : sizes) {
    if (size.area() != 0) most = std::max(most, ++counts[{size.area(), size}]);
  }
  if (most == 0) return std::nullopt;
  std::erase_if(counts, [&](const auto& item) { return item.second < most; });
  return std::next(counts.begin(), static_cast<std::ptrdiff_t>(counts.size() - 1) / 2)->first.second;
}

std::optional<Size> likely_size(std::span<const Entry> entries) {
  if (entries.empty()) return std::nullopt;
  const std::vector<Size> few = sizes_of(entries, std::min<std::size_t>(entries.size(), 5));
  if (few[0].area() != 0 && std::ranges::count(few, few[0]) == std::ssize(few)) return few[0];
  return commonest_size(sizes_of(entries, entries.size()));
}

Layout picture_layout(Size usual, const LoadOptions& options) {
  const bool shrink = options.most_pixels && !options.size && !options.strict_size;
  const Shape shape{shrink ? shrunk(usual, *options.most_pixels) : usual, options.colour ? 3U : 1U};
  return {shape, shape.values()};
}

Layout vector_layout(std::span<const Entry> entries) {
  std::vector<Size> lengths;
  lengths.reserve(entries.size());
  for (const Entry& entry : entries) {
    if (const auto* vector = std::get_if<Samples>(&entry.content)) lengths.push_back({vector->cols(), 1});
  }
  Layout layout{.values = commonest_size(lengths).value_or(Size{}).width};
  const auto headed =
      std::ranges::find(entries, layout.values, [](const Entry& entry) { return entry.headings.names().size(); });
  if (headed != entries.end()) layout.headings = headed->headings;
  return layout;
}

Layout likely_layout(std::span<const Entry> entries, const LoadOptions& options) {
  const std::size_t few = std::min<std::size_t>(entries.size(), 3);
  Layout vectors = vector_layout(entries.first(few));
  if (vectors.values != 0) return vectors;
  const std::optional<Size> size = options.size ? options.size : commonest_size(sizes_of(entries, few));
  return size ? picture_layout(*size, options) : Layout{};
}

}  // namespace facespace::input
