#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "facespace/base/error.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/arrays.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/encode.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

/// How an array is laid out whose channels, if it has any, are on `channel_axis`.
PixelFormat format_of(const Array& array, std::size_t channel_axis, Range range, bool bgr) {
  return {array.ndim() > channel_axis ? array.shape(channel_axis) : 1, range, bgr};
}

/// What `work` gives, with `source` leading the message of its DataError.
template <class Work>
auto named(const std::string& source, Work work) try {
  return work();
} catch (const DataError& error) {
  throw DataError(source, error.what());
}

using SpreadState = std::tuple<double, double, bool, bool>;

SpreadState spread_state(const Array& array) {
  const auto [least, most, centred, word] = unlocked([rows = borrow_rows(array)] { return spread_of(rows); });
  return {least, most, centred, word};
}

Range range_of_parts(const std::vector<SpreadState>& parts, const std::string& source) {
  Spread all;
  for (const auto& [least, most, centred, word] : parts) all = all.joined({least, most, centred, word});
  return named(source, [&] { return range_of(all); });
}

void append(Input& input, Collection more) {
  std::ranges::move(more.entries, std::back_inserter(input.collection.entries));
  input.collection.passed_over += more.passed_over;
}

void add_paths(Input& input, const std::vector<std::filesystem::path>& paths, const nb::dict& texts) {
  const auto options = parse_options<InputOptions>(texts);
  Collection found = unlocked([&] { return collect(paths, options); });
  input.collection.label_kind = found.label_kind;
  append(input, std::move(found));
}

void add_picture(Input& input, const Array& array, Range range, bool bgr, std::string source) {
  input.arrays.push_back(array);
  const Image image = named(source, [&] { return to_image(borrow_rows(array), format_of(array, 2, range, bgr)); });
  input.collection.entries.push_back({.source = std::move(source), .content = image});
}

void add_file_content(Input& input, const nb::bytes& content, bool colour, std::string source) {
  Entry entry{.source = std::move(source)};
  run_unlocked([&, bytes = view_of(content)] {
    try {
      entry.content = decode_image(bytes, entry.source, colour);
    } catch (...) {
      throw DataError(failure_message(entry));
    }
  });
  input.collection.entries.push_back(std::move(entry));
}

void add_vector(Input& input, const Array& array, const std::vector<std::string>& headings, std::string source) {
  input.arrays.push_back(array);
  const SamplesView row =
      borrow_rows(array).visit([](auto column) { return SamplesView(MatrixView(column.data(), 1, column.rows())); });
  input.collection.entries.push_back(
      {.source = std::move(source), .content = narrowed({row, nullptr}), .headings = input::headings_of(headings)});
}

void add_pictures(Input& input, const Array& array, Range range, bool bgr, const std::string& name) {
  input.arrays.push_back(array);
  const Samples rows = borrow_rows(array);
  append(input, unlocked([&] {
           const Pictures pictures = named(name, [&] {
             return to_pictures(rows, {array.shape(2), array.shape(1)}, format_of(array, 3, range, bgr));
           });
           return input::split_rows(pictures.samples, pictures.shape, name);
         }));
}

void add_vectors(Input& input, const Array& array, const std::vector<std::string>& headings, const std::string& name) {
  input.arrays.push_back(array);
  const Samples rows = borrow_rows(array);
  Collection found = unlocked([&] { return input::split_rows(narrowed(rows), std::nullopt, name); });
  if (!headings.empty()) {
    const Headings shared = input::headings_of(headings);
    for (Entry& entry : found.entries) entry.headings = shared;
  }
  append(input, std::move(found));
}

void set_labels(Input& input, std::vector<std::string> labels, const std::string& kind) {
  for (std::size_t i = 0; i < labels.size(); ++i) input.collection.entries.at(i).label = std::move(labels[i]);
  input::normalise_labels(input.collection);
  parse_text(kind, input.collection.label_kind);
}

}  // namespace

void bind_input(nb::module_& module) {
  nb::enum_<Range>(module, "Range")
      .value("automatic", Range::automatic)
      .value("unit", Range::unit)
      .value("byte", Range::byte)
      .value("word", Range::word)
      .value("centred", Range::centred)
      .value("whole", Range::whole);
  module.def("spread_of", spread_state);
  module.def("range_of", range_of_parts);
  nb::class_<Input>(module, "Input")
      .def(nb::init<>())
      .def("__len__", [](const Input& input) { return input.collection.entries.size(); })
      .def("source", [](const Input& input, std::size_t i) { return input.collection.entries.at(i).source; })
      .def("files",
           [](const Input& input) {
             std::vector<std::string> files;
             for (const Entry& entry : input.collection.entries) {
               if (const auto* path = std::get_if<std::filesystem::path>(&entry.content))
                 files.push_back(absolute(*path));
             }
             return files;
           })
      .def("label_kind", [](const Input& input) { return to_text(input.collection.label_kind); })
      .def("add_paths", add_paths)
      .def("add_file_content", add_file_content)
      .def("add_picture", add_picture)
      .def("add_pictures", add_pictures)
      .def("add_vector", add_vector)
      .def("add_vectors", add_vectors)
      .def("set_labels", set_labels);
  module.def("encode_png", [](const Array& levels) {
    return to_bytes(encode_png(to_image(borrow_rows(levels), format_of(levels, 2, Range::byte, false))));
  });
}

}  // namespace facespace::python
