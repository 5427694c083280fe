#include "facespace/recognize/photos.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "facespace/base/parallel.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/frames.hpp"
#include "facespace/recipe/align.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

nb::list aligned_faces(const Input& input, const std::vector<std::array<double, 2>>& given, const nb::dict& texts) {
  const auto options = parse_options<AlignOptions>(texts);
  const std::vector<Entry>& entries = input.collection.entries;
  std::vector<Point> landmarks;
  landmarks.reserve(given.size());
  for (const auto& [x, y] : given) landmarks.push_back({x, y});
  std::vector<std::vector<FaceCrop>> found(entries.size());
  run_unlocked([&] {
    parallel_for(entries.size(), [&](std::size_t i) { found[i] = align_faces(entries[i], options, landmarks); });
  });
  nb::list pictures;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    nb::list faces;
    for (const auto& [face, crop] : found[i]) faces.append(nb::make_tuple(to_numpy(crop), to_tuple(face)));
    pictures.append(nb::make_tuple(entries[i].source, entries[i].label, faces));
  }
  return pictures;
}

/// A verdict, the nearest label and a box.
using DrawnAnswer = std::tuple<std::string, std::string, std::optional<BoxNumbers>>;

nb::object annotated(const Input& input, const std::vector<DrawnAnswer>& drawn) {
  std::vector<Answer> answers;
  for (const auto& [verdict, label, box] : drawn) {
    Answer& answer = answers.emplace_back(Answer{.candidates = {{label}}});
    parse_text(verdict, answer.verdict);
    if (box) answer.face = Face{box_of(*box)};
  }
  return to_numpy(unlocked([&] { return annotate(whole_picture(input.collection.entries.at(0), true), answers); }));
}

using PointNumbers = std::array<double, 2>;
/// A box, and the eyes and the mouth if they are known.
using DrawnFace = std::tuple<BoxNumbers, std::optional<std::array<PointNumbers, 2>>, std::optional<PointNumbers>>;

nb::object outlined(const Input& input, const std::vector<DrawnFace>& drawn) {
  const auto point = [](PointNumbers xy) { return Point{xy[0], xy[1]}; };
  std::vector<Face> faces;
  for (const auto& [box, eyes, mouth] : drawn) {
    Face& face = faces.emplace_back(Face{box_of(box)});
    if (eyes) face.eyes = {{point((*eyes)[0]), point((*eyes)[1])}};
    if (mouth) face.mouth = point(*mouth);
  }
  return to_numpy(unlocked([&] { return outline_faces(whole_picture(input.collection.entries.at(0), true), faces); }));
}

}  // namespace

void bind_photos(nb::module_& module) {
  module.def("align_options", [] { return describe_options<AlignOptions>(); });
  module.def("align", aligned_faces);
  module.def("annotate", annotated);
  module.def("outline", outlined);
  nb::class_<FrameReader>(module, "FrameReader")
      .def(nb::init<int, std::string, bool>())
      .def("next", [](FrameReader& reader) {
        const std::optional<VideoFrame> frame = unlocked([&] { return reader.next(); });
        return frame ? to_numpy(frame->image) : nb::none();
      });
}

}  // namespace facespace::python
