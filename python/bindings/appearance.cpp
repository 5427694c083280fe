#include "facespace/appearance/appearance.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "facespace/dataset/output_guard.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/report/appearance_report.hpp"
#include "facespace/synthesis/synthesis.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

using PointArray = nb::ndarray<const double, nb::shape<-1, 2>, nb::c_contig, nb::device::cpu>;
using Extents = std::array<std::size_t, 2>;

Landmarks landmarks_in(const PointArray& array) {
  Landmarks points(array.shape(0));
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = {array(i, 0), array(i, 1)};
  return points;
}

nb::object landmark_array(std::span<const Point> points) {
  Matrix<double> rows(points.size(), 2);
  for (std::size_t i = 0; i < points.size(); ++i)
    std::ranges::copy(std::array{points[i].x, points[i].y}, rows.row(i).begin());
  return to_numpy(Samples(std::move(rows)));
}

nb::tuple mode_tuple(const Subspace<float>& space) {
  return nb::make_tuple(to_numpy(space.mean()), to_numpy(Samples(Matrix<float>::copy_of(space.basis()))),
                        to_numpy(space.eigenvalues()));
}

std::span<const Entry> all_of(const Input& input) { return input.collection.entries; }
const Entry& first_of(const Input& input) { return input.collection.entries.at(0); }

void bind_landmarks(nb::module_& module) {
  module.def("read_landmarks", [](const std::filesystem::path& path, Extents size) {
    return landmark_array(read_landmarks(path, {size[0], size[1]}));
  });
  module.def("write_landmarks", [](const std::filesystem::path& path, const PointArray& points, Extents size) {
    write_landmarks(path, landmarks_in(points), {size[0], size[1]});
  });
  module.def("set_landmarks", [](Input& input, std::size_t i, const PointArray& points) {
    set_landmarks(input.collection.entries.at(i), landmarks_in(points));
  });
}

void bind_appearance_model(nb::module_& module) {
  using Model = AppearanceModel;
  nb::class_<Fit>(module, "Fit").def("fields", [](const Fit& fit) {
    return nb::make_tuple(fit.error, fit.source, landmark_array(fit.landmarks), fit.converged, to_numpy(fit.costs),
                          to_numpy(fit.shape), to_numpy(fit.texture));
  });
  nb::class_<Model>(module, "AppearanceModel")
      .def_static("train",
                  [](const Input& input, const nb::dict& texts) {
                    const auto options = parse_options<AppearanceOptions>(texts);
                    return unlocked([&] { return Model::train(all_of(input), options); });
                  })
      .def_static("load", [](const std::filesystem::path& path) { return unlocked([&] { return Model::load(path); }); })
      .def_static("from_bytes", [](const nb::bytes& bytes) { return Model::from_bytes({bytes.c_str(), bytes.size()}); })
      .def("save",
           [](const Model& model, const std::filesystem::path& path) { run_unlocked([&] { model.save(path); }); })
      .def("to_bytes", [](const Model& model) { return to_bytes(model.to_bytes()); })
      .def("fit",
           [](const Model& model, const Input& input, const nb::dict& texts) {
             const auto options = parse_options<FitOptions>(texts);
             return unlocked([&] { return model.fit(all_of(input), options); });
           })
      .def("shape_free",
           [](const Model& model, const Input& input, const PointArray& points) {
             return to_numpy(model.shape_free(whole_picture(first_of(input), true), landmarks_in(points)));
           })
      .def("draw",
           [](const Model& model, const Input& input, const PointArray& points, bool converged) {
             return to_numpy(draw_fit(model, whole_picture(first_of(input), true),
                                      {.landmarks = landmarks_in(points), .converged = converged}));
           })
      .def("report",
           [](const Model& model, const std::filesystem::path& path, const Input& input, const std::vector<Fit>& fits) {
             run_unlocked([&] { write_appearance_report(path, model, all_of(input), fits); });
           })
      .def("shape_space", [](const Model& model) { return mode_tuple(model.shape_space()); })
      .def("texture_space", [](const Model& model) { return mode_tuple(model.texture_space()); })
      .def("texture_shape",
           [](const Model& model) {
             const Shape shape = model.texture_shape();
             return nb::make_tuple(shape.size.height, shape.size.width, shape.channels);
           })
      .def("cost_limit", &Model::cost_limit);
  module.def("appearance_options", [] { return describe_options<AppearanceOptions>(); });
  module.def("fit_options", [] { return describe_options<FitOptions>(); });
}

nb::tuple face_tuple(const Synthetic& face) {
  return nb::make_tuple(to_numpy(face.picture), landmark_array(face.landmarks), to_numpy(face.coordinates));
}

template <class Make>
nb::tuple made_face(Make make) {
  return face_tuple(unlocked(make));
}

template <class Make>
nb::list made_faces(Make make) {
  nb::list faces;
  for (const Synthetic& face : unlocked(make)) faces.append(face_tuple(face));
  return faces;
}

void bind_synthesizer(nb::module_& module) {
  using Maker = Synthesizer;
  nb::class_<Maker>(module, "Synthesizer")
      .def_static("plain", [](const nb::dict& texts) { return Maker(parse_options<SynthesisOptions>(texts)); })
      .def_static("of_appearance",
                  [](const AppearanceModel& model, const nb::dict& texts) {
                    return Maker(model, parse_options<SynthesisOptions>(texts));
                  })
      .def_static("of_eigenfaces", [](const Recognizer& model) { return Maker(model); })
      .def_static("load",
                  [](const std::filesystem::path& path, const nb::dict& texts) {
                    return Maker::load(path, parse_options<SynthesisOptions>(texts));
                  })
      .def("average", [](const Maker& maker,
                         const Input& input) { return made_face([&] { return maker.average(all_of(input)); }); })
      .def("average_by_label",
           [](const Maker& maker, const Input& input) {
             nb::dict faces;
             for (const auto& [label, face] : unlocked([&] { return maker.average_by_label(all_of(input)); }))
               faces[nb::cast(label)] = face_tuple(face);
             return faces;
           })
      .def("morph",
           [](const Maker& maker, const Input& from, const Input& to, const nb::dict& texts) {
             const auto options = parse_options<MorphOptions>(texts);
             return made_faces([&] { return maker.morph(first_of(from), first_of(to), options); });
           })
      .def("shift",
           [](const Maker& maker, const Input& face, const Input& from, const Input& to, const nb::dict& texts) {
             const auto options = parse_options<ShiftOptions>(texts);
             return made_face([&] { return maker.shift(first_of(face), all_of(from), all_of(to), options); });
           })
      .def("caricature",
           [](const Maker& maker, const Input& face, const nb::dict& texts) {
             const auto options = parse_options<CaricatureOptions>(texts);
             return made_face([&] { return maker.caricature(first_of(face), options); });
           })
      .def("sample",
           [](const Maker& maker, const nb::dict& texts) {
             const auto options = parse_options<SampleOptions>(texts);
             return made_faces([&] { return maker.sample(options); });
           })
      .def("face_at",
           [](const Maker& maker, const std::vector<double>& coordinates) {
             return made_face([&] { return maker.face_at(coordinates); });
           })
      .def("fill",
           [](const Maker& maker, const Input& face, const Input& mask) {
             return made_face([&] { return maker.fill(first_of(face), first_of(mask)); });
           })
      .def("coordinate_names", &Maker::coordinate_names);
  module.def("write_image", [](const std::filesystem::path& path, const Input& picture,
                               const std::vector<std::filesystem::path>& made_from) {
    OutputGuard guard;
    for (const std::filesystem::path& input : made_from) guard.protect(input);
    guard.check(path);
    run_unlocked([&] { write_image(path, whole_picture(first_of(picture), true)); });
  });
  module.def("synthesis_options", [] { return describe_options<SynthesisOptions>(); });
  module.def("morph_options", [] { return describe_options<MorphOptions>(); });
  module.def("shift_options", [] { return describe_options<ShiftOptions>(); });
  module.def("caricature_options", [] { return describe_options<CaricatureOptions>(); });
  module.def("sample_options", [] { return describe_options<SampleOptions>(); });
}

}  // namespace

void bind_appearance(nb::module_& module) {
  bind_landmarks(module);
  bind_appearance_model(module);
  bind_synthesizer(module);
}

}  // namespace facespace::python
