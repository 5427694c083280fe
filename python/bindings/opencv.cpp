#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "facespace/interchange/opencv_recognizer.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

using Path = std::filesystem::path;
using Names = std::map<std::int32_t, std::string>;

OpenCvRecognizer with(const OpenCvRecognizer& self, const std::vector<Array>& arrays,
                      const Vector<std::int32_t>& labels) {
  std::vector<SamplesView> pictures(arrays.size());
  std::ranges::transform(arrays, pictures.begin(), borrow_rows);
  return unlocked([&] { return self.with(pictures, span_of(labels)); });
}

std::vector<float> distances(const OpenCvRecognizer& self, const Array& array) {
  const SamplesView picture = borrow_rows(array);
  return unlocked([&] { return self.distances(picture); });
}

/// The label and the distance of the earliest of the nearest pictures.
nb::tuple nearest(const OpenCvRecognizer& self, const Array& array) {
  const std::vector<float> all = distances(self, array);
  const std::size_t row = position_of_least(all);
  return nb::make_tuple(self.labels()[row], all[row]);
}

/// The recogniser, its threshold and its names.
nb::tuple read(OpenCvKind kind, const Path& path) {
  const OpenCvModel file = unlocked([&] { return read_opencv_model(path); });
  return nb::make_tuple(unlocked([&] { return OpenCvRecognizer(kind, file); }), file.threshold, file.names);
}

void write(const OpenCvRecognizer& self, const Path& path, double threshold, Names names) {
  run_unlocked([&] {
    OpenCvModel file = self.to_file();
    file.threshold = threshold;
    file.names = std::move(names);
    write_opencv_model(file, path);
  });
}

nb::dict arrays(const OpenCvRecognizer& self) {
  OpenCvModel file = unlocked([&] { return self.to_file(); });
  nb::dict result;
  if (file.kind == OpenCvKind::lbph) {
    result["histograms"] = to_numpy(std::move(file.histograms));
    return result;
  }
  result["mean"] = to_numpy(file.mean);
  result["eigenvalues"] = to_numpy(file.eigenvalues);
  result["axes"] = to_numpy(std::move(file.axes));
  result["projections"] = to_numpy(std::move(file.projections));
  return result;
}

/// Its pictures if it has them, so that it can still be updated exactly, and else what a file would hold.
nb::dict pickled_form(const OpenCvRecognizer& self) {
  const auto& [radius, neighbors, grid] = self.lbp();
  nb::dict state;
  if (self.pictures().rows() == 0) {
    state = arrays(self);
  } else {
    state["pictures"] = to_numpy(stack_rows(std::array<SamplesView, 1>{self.pictures()}));
  }
  state["kind"] = self.kind();
  state["labels"] = std::vector(self.labels().begin(), self.labels().end());
  state["components"] = self.asked_components();
  state["sizes"] = std::vector{radius, neighbors, grid.width, grid.height, self.picture_size().width};
  return state;
}

OpenCvRecognizer unpickled(const nb::dict& state) {
  const auto sizes = nb::cast<std::vector<std::size_t>>(state["sizes"]);
  const auto array = [&](const char* name) { return borrow_rows(nb::cast<Array>(state[name])); };
  OpenCvModel file{.kind = nb::cast<OpenCvKind>(state["kind"]),
                   .labels = nb::cast<std::vector<std::int32_t>>(state["labels"]),
                   .lbp = {sizes.at(0), sizes.at(1), {sizes.at(2), sizes.at(3)}}};
  if (state.contains("pictures")) {
    std::vector<SamplesView> pictures;
    array("pictures").visit([&](auto rows) {
      for (std::size_t i = 0; i < rows.rows(); ++i)
        pictures.emplace_back(MatrixView(rows.row(i).data(), rows.cols() / sizes.at(4), sizes.at(4)));
    });
    const auto components = nb::cast<std::optional<std::size_t>>(state["components"]);
    return OpenCvRecognizer(file.kind, components, file.lbp).with(pictures, file.labels);
  }
  if (file.kind == OpenCvKind::lbph) {
    file.histograms = array("histograms").to<float>();
  } else {
    file.mean = nb::cast<std::vector<double>>(state["mean"].attr("tolist")());
    file.eigenvalues = nb::cast<std::vector<double>>(state["eigenvalues"].attr("tolist")());
    file.axes = array("axes").to<double>();
    file.projections = array("projections").to<double>();
  }
  file.validate();
  return {file.kind, file};
}

}  // namespace

void bind_opencv(nb::module_& module) {
  nb::enum_<OpenCvKind>(module, "OpenCvKind")
      .value("eigen", OpenCvKind::eigen)
      .value("fisher", OpenCvKind::fisher)
      .value("lbph", OpenCvKind::lbph);
  nb::class_<OpenCvRecognizer>(module, "OpenCvRecognizer")
      .def_static("of_axes",
                  [](OpenCvKind kind, std::size_t components) {
                    return OpenCvRecognizer(kind, components == 0 ? std::nullopt : std::optional(components), {});
                  })
      .def_static("of_histograms",
                  [](std::size_t radius, std::size_t neighbors, std::size_t columns, std::size_t rows) {
                    return OpenCvRecognizer(OpenCvKind::lbph, {}, {radius, neighbors, {columns, rows}});
                  })
      .def_static("read", read)
      .def("write", write)
      .def("with_pictures", with)
      .def("distances", distances)
      .def("nearest", nearest)
      .def("arrays", arrays)
      .def("__getstate__", pickled_form)
      .def("__setstate__",
           [](OpenCvRecognizer& self, const nb::dict& state) { new (&self) OpenCvRecognizer(unpickled(state)); })
      .def("components", &OpenCvRecognizer::components)
      .def("lacks_variation", &OpenCvRecognizer::lacks_variation)
      .def("labels",
           [](const OpenCvRecognizer& self) { return std::vector(self.labels().begin(), self.labels().end()); })
      .def("lbp", [](const OpenCvRecognizer& self) {
        const auto& [radius, neighbors, grid] = self.lbp();
        return nb::make_tuple(radius, neighbors, grid.width, grid.height);
      });
}

}  // namespace facespace::python
