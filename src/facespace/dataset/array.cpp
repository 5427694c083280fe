#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/store/npy.hpp"

namespace facespace::input {
namespace {

Range range_of_type(std::string_view dtype) {
  if (dtype == "b1") return Range::unit;
  if (dtype == "u2") return Range::word;
  return dtype.starts_with('f') ? Range::automatic : Range::whole;
}

void check_picture_axes(std::span<const std::size_t> axes, const std::string& source) {
  if (axes.size() > 4 || (axes.size() == 4 && axes[3] > 4)) {
    throw DataError(source, std::format("is an array of {}; save N x D vectors, or N x H x W pictures with any "
                                        "channels on a last axis",
                                        join(axes, " x ")));
  }
  if (axes.size() == 3 && axes[2] == 3 && axes[1] > 4) {
    throw DataError(source, std::format("is an array of {}, which may be one colour picture or many samples; "
                                        "save it as 1 x H x W x 3, or as N x D vectors",
                                        join(axes, " x ")));
  }
}

void check_array_size(std::size_t rows, std::size_t values, const std::string& name) {
  if (rows > limits::kSamples || values > limits::kDimensions) {
    throw DataError(name, std::format("has {} samples of {} values; the limit is {} samples of {} values", rows, values,
                                      limits::kSamples, limits::kDimensions));
  }
  check_room_for_entries(rows, name);
}

/// Before any value is read. One axis is one sample.
void check_array_axes(const NpyHeader& header, const std::string& name) {
  check_picture_axes(header.shape, name);
  const std::size_t rows = header.shape.size() < 2 ? 1 : header.shape[0];
  if (rows != 0) check_array_size(rows, header.count / rows, name);
}

}  // namespace

void check_room_for_entries(std::size_t count, const std::string& name) {
  require_memory(static_cast<double>(count * (sizeof(Entry) + name.size())),
                 std::format("listing the {} samples of {}", count, name), "give fewer, or allow more memory");
}

Collection split_rows(const Samples& samples, std::optional<Shape> shape, const std::string& name,
                      std::vector<Entry> entries) {
  check_array_size(samples.rows(), samples.cols(), name);
  entries.reserve(samples.rows());
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    const std::string index = std::to_string(i);
    Entry& entry = i < entries.size() ? entries[i] : entries.emplace_back();
    entry.source.reserve(name.size() + index.size() + 2);
    entry.source.append(name).append(1, '[').append(index).push_back(']');
    const SamplesView row = samples.middle_rows(i, 1);
    if (shape) {
      entry.content = Image{*shape, Samples(as_image(row, *shape).pixels, samples.owner())};
    } else {
      entry.content = Samples(row, samples.owner());
    }
  }
  return {std::move(entries)};
}

Collection read_array(const std::filesystem::path& path) {
  check_array_axes(read_npy_header(path), path);
  const NpyArray array = read_npy(path);
  const std::vector<std::size_t>& axes = array.shape;
  if (axes.size() < 2) {
    const SamplesView row =
        array.values.visit([](auto column) { return SamplesView(MatrixView(column.data(), 1, column.rows())); });
    return split_rows(Samples(row, array.values.owner()), std::nullopt, path);
  }
  if (axes.size() == 2) return split_rows(narrowed(array.values), std::nullopt, path);
  Pictures pictures;
  try {
    pictures = to_pictures(array.values, {axes[2], axes[1]},
                           {.channels = axes.size() == 4 ? axes[3] : 1, .range = range_of_type(array.dtype)});
  } catch (const DataError& error) {
    throw DataError(path, error.what());
  }
  return split_rows(pictures.samples, pictures.shape, path);
}

}  // namespace facespace::input
