#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "facespace/dataset/output_guard.hpp"
#include "facespace/shape/morphable.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

using LampNumbers = std::array<double, 3>;

LampNumbers numbers_of(const Lamp& lamp) { return {lamp.azimuth, lamp.elevation, lamp.strength}; }

nb::object map_array(const Surface& surface, const Matrix<float>& map) {
  std::vector<std::size_t> shape{map.rows(), surface.size().width};
  if (map.cols() != shape[1]) shape.push_back(3);
  return to_numpy(Matrix<float>::copy_of(map.view()), shape);
}

Surface copy_of_surface(const Surface& surface) {
  return {Matrix<float>::copy_of(surface.depth.view()), Matrix<float>::copy_of(surface.normals.view()),
          Matrix<float>::copy_of(surface.albedo.view()), surface.gamma};
}

nb::tuple recover(const Input& input, const std::vector<LampNumbers>& given, const nb::dict& texts) {
  const auto options = parse_options<StereoOptions>(texts);
  std::vector<Lamp> lamps;
  for (const auto& [azimuth, elevation, strength] : given) lamps.push_back({azimuth, elevation, strength});
  Recovery recovery = unlocked([&] { return recover_surface(input.collection.entries, options, lamps); });
  std::vector<LampNumbers> found;
  std::ranges::transform(recovery.lamps, std::back_inserter(found), numbers_of);
  return nb::make_tuple(std::move(recovery.surface), found, recovery.misfit, recovery.notes);
}

nb::tuple train_morphable(const Input& input, const nb::dict& stereo_texts, const nb::dict& texts) {
  const auto stereo = parse_options<StereoOptions>(stereo_texts);
  const auto options = parse_options<MorphableOptions>(texts);
  std::vector<std::string> notes;
  MorphableModel model =
      unlocked([&] { return MorphableModel::train(input.collection.entries, stereo, options, notes); });
  return nb::make_tuple(std::move(model), notes);
}

MorphableModel build_morphable(const std::vector<const Surface*>& given, const nb::dict& texts) {
  const auto options = parse_options<MorphableOptions>(texts);
  std::vector<Surface> surfaces;
  for (const Surface* surface : given) surfaces.push_back(copy_of_surface(*surface));
  return unlocked([&] { return MorphableModel::build(surfaces, options); });
}

nb::tuple fit_morphable(const MorphableModel& model, const Input& input, const nb::dict& texts) {
  const auto options = parse_options<SurfaceFitOptions>(texts);
  SurfaceFit fit = unlocked([&] { return model.fit(input.collection.entries.at(0), options); });
  return nb::make_tuple(std::move(fit.surface), nb::make_tuple(fit.pose.yaw, fit.pose.pitch, fit.pose.roll),
                        numbers_of(fit.lamp), fit.ambient, to_numpy(fit.shape), to_numpy(fit.albedo), fit.misfit);
}

nb::object render_surface(const Surface& surface, const nb::dict& texts) {
  const auto view = parse_options<ViewOptions>(texts);
  return to_numpy(unlocked([&] { return render_views(surface, {&view, 1}).front(); }));
}

void write_files(const Surface& surface, const std::filesystem::path& folder, const Input& made_from) {
  OutputGuard guard;
  guard.protect(made_from.collection.entries);
  for (const std::filesystem::path& file : surface_files(folder)) guard.check(file);
  write_surface_files(surface, folder);
}

}  // namespace

void bind_shape(nb::module_& module) {
  nb::class_<Surface>(module, "Surface")
      .def_static("load", load_surface)
      .def("depth", [](const Surface& surface) { return map_array(surface, surface.depth); })
      .def("normals", [](const Surface& surface) { return map_array(surface, surface.normals); })
      .def("albedo", [](const Surface& surface) { return map_array(surface, surface.albedo); })
      .def("render", render_surface)
      .def("__getstate__", [](const Surface& self) { return to_bytes(surface_to_bytes(self)); })
      .def("__setstate__",
           [](Surface& self, const nb::bytes& state) { new (&self) Surface(surface_from_bytes(view_of(state))); })
      .def("save", save_surface)
      .def("write_mesh", write_mesh)
      .def("write_files", write_files);
  nb::class_<MorphableModel>(module, "MorphableModel")
      .def_static("train", train_morphable)
      .def_static("build", build_morphable)
      .def_static("load", MorphableModel::load)
      .def("save", &MorphableModel::save)
      .def("__getstate__", [](const MorphableModel& self) { return to_bytes(self.to_bytes()); })
      .def("__setstate__",
           [](MorphableModel& self, const nb::bytes& state) {
             new (&self) MorphableModel(MorphableModel::from_bytes(view_of(state)));
           })
      .def("mean_face", &MorphableModel::mean_face)
      .def("fit", fit_morphable);
  module.def("recover_surface", recover);
  module.def("stereo_options", [] { return describe_options<StereoOptions>(); });
  module.def("morphable_options", [] { return describe_options<MorphableOptions>(); });
  module.def("surface_fit_options", [] { return describe_options<SurfaceFitOptions>(); });
  module.def("view_options", [] { return describe_options<ViewOptions>(); });
}

}  // namespace facespace::python
