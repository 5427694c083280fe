#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "facespace/detect/scale_space.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/detect/training.hpp"
#include "facespace/recognize/inspect.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

nb::list face_tuples(std::span<const Face> faces) {
  nb::list rows;
  for (const Face& face : faces) rows.append(to_tuple(face));
  return rows;
}

Image only_picture(const Input& input, bool colour = false) {
  return whole_picture(input.collection.entries.at(0), colour);
}

nb::list detect(const Detector& detector, const Input& input, const nb::dict& texts) {
  const auto options = parse_options<DetectOptions>(texts);
  options.validate();
  const Finder find = [&](const Image& image) { return detector.detect(image, options); };
  nb::list rows;
  for (const Sighting& sighting : unlocked([&] { return search_entries(input.collection.entries, find); })) {
    rows.append(nb::make_tuple(face_tuples(sighting.faces), sighting.error));
  }
  return rows;
}

/// `boxes` is empty, or has a list for each example.
Detector train(const Input& input, const std::vector<std::vector<BoxNumbers>>& boxes, const Input& backgrounds,
               const nb::dict& texts) {
  const auto options = parse_options<DetectorTrainOptions>(texts);
  const std::vector<Entry>& entries = input.collection.entries;
  std::vector<DetectorExample> examples = boxes.empty() ? detector_examples(entries) : std::vector<DetectorExample>();
  std::vector<Entry> others = backgrounds.collection.entries;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i].empty()) {
      others.push_back(entries.at(i));
    } else {
      std::ranges::transform(boxes[i], std::back_inserter(examples.emplace_back(DetectorExample{entries.at(i)}).boxes),
                             box_of);
    }
  }
  return unlocked([&] { return train_detector(examples, others, options); });
}

nb::tuple search_face_space(const Recognizer& model, const Input& input, std::optional<std::size_t> count) {
  std::vector<Face> nearest;
  const Samples distances = unlocked([&] {
    const FaceSpaceSearch search = face_space_search(model);
    Matrix<float> map = search.map(only_picture(input, search.window().channels > 1));
    nearest = search.minima(map, count);
    return map;
  });
  return nb::make_tuple(to_numpy(distances), face_tuples(nearest));
}

nb::list blob_tuples(const Input& input, const nb::dict& texts) {
  const auto options = parse_options<BlobOptions>(texts);
  nb::list rows;
  for (const Blob& blob : unlocked([&] { return find_blobs(only_picture(input), options); })) {
    rows.append(nb::make_tuple(to_tuple(blob.centre), blob.radius, blob.contrast));
  }
  return rows;
}

nb::list octave_tuples(const Input& input) {
  nb::list rows;
  for (Octave& octave : unlocked([&] { return scale_space(only_picture(input)); })) {
    nb::list differences;
    for (Matrix<float>& difference : octave.differences) differences.append(to_numpy(Samples(std::move(difference))));
    rows.append(nb::make_tuple(octave.step, octave.sigmas, differences));
  }
  return rows;
}

}  // namespace

void bind_detect(nb::module_& module) {
  nb::class_<Detector>(module, "Detector")
      .def_static("built_in", Detector::built_in)
      .def_static("load",
                  [](const std::filesystem::path& path) { return unlocked([&] { return Detector::load(path); }); })
      .def_static("from_bytes", [](const nb::bytes& bytes) { return Detector::from_bytes(view_of(bytes)); })
      .def_static("train", train)
      .def("save", [](const Detector& detector,
                      const std::filesystem::path& path) { run_unlocked([&] { detector.save(path); }); })
      .def("to_bytes", [](const Detector& detector) { return to_bytes(detector.to_bytes()); })
      .def("detect", detect);
  module.def("detect_options", [] { return describe_options<DetectOptions>(); });
  module.def("detector_train_options", [] { return describe_options<DetectorTrainOptions>(); });
  module.def("blob_options", [] { return describe_options<BlobOptions>(); });
  module.def("search_face_space", search_face_space, nb::arg(), nb::arg(), nb::arg().none());
  module.def("find_blobs", blob_tuples);
  module.def("scale_space", octave_tuples);
}

}  // namespace facespace::python
