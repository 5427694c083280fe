#include "facespace/recognize/recognizer.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <charconv>
#include <ranges>

#include "facespace/interchange/interchange.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/synthetic_gallery.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

using Class = nb::class_<Recognizer>;
using Path = std::filesystem::path;

Samples crops_of(const Recognizer& model, const Input& input) { return model.crops_of(input.collection.entries); }

Recognizer train_on_views(const Input& input, const nb::dict& texts, const nb::dict& view_texts) {
  const auto options = parse_options<TrainOptions>(texts);
  const auto views = parse_options<SyntheticOptions>(view_texts);
  return unlocked([&] { return train_with_views(input.collection, options, views); });
}

/// For each picture, the answer for the face that Faces::largest means.
std::vector<Answer> one_for_each(std::vector<Answer> answers) {
  std::vector<Answer> kept;
  for (const auto own : answers | std::views::chunk_by([](auto& a, auto& b) { return a.entry == b.entry; })) {
    auto meant = own.begin();
    if (own.size() > 1) {
      std::vector<Face> faces;
      for (const Answer& answer : own) faces.push_back(answer.face.value());
      meant = std::ranges::find(own, without_doubtful(std::move(faces)).front(), &Answer::face);
    }
    kept.push_back(std::move(*meant));
  }
  return kept;
}

nb::list identify(const Recognizer& model, const Input& input, const nb::dict& texts, bool all_faces) {
  const auto options = parse_options<QueryOptions>(texts);
  std::vector<Answer> answers = unlocked([&] { return model.identify(input.collection.entries, options); });
  if (!all_faces) answers = one_for_each(std::move(answers));
  return answer_rows(answers);
}

/// Compares the first entry with the second, or else with a person.
nb::tuple verify(const Recognizer& model, const Input& input, const std::optional<std::string>& label,
                 const nb::dict& texts) {
  const auto options = parse_options<QueryOptions>(texts);
  const std::vector<Entry>& entries = input.collection.entries;
  const Verification result = unlocked([&] {
    return label ? model.verify_claim(entries.at(0), *label, options)
                 : model.verify(entries.at(0), entries.at(1), options);
  });
  return nb::make_tuple(result.same, result.distance, result.strangeness, result.threshold, result.advice);
}

/// Among the sources that start with `prefix`; 0 if there is none.
std::size_t highest_number_after(const Recognizer& model, const std::string& prefix) {
  std::size_t highest = 0;
  for (const Record& record : model.gallery().records()) {
    const std::string& source = record.source;
    std::size_t number = 0;
    if (source.starts_with(prefix)) std::from_chars(&source[prefix.size()], &source[source.size()], number);
    highest = std::max(highest, number);
  }
  return highest;
}

void bind_interchange(Class& model) {
  model
      .def_static("import_file",
                  [](const Path& path, const nb::dict& texts) {
                    const auto options = parse_options<ImportOptions>(texts);
                    return unlocked([&] { return import_model(path, options); });
                  })
      .def("export_file", [](const Recognizer& self, const Path& path, const nb::dict& texts) {
        const auto options = parse_options<ExportOptions>(texts);
        return unlocked([&] { return export_model(self, path, options); });
      });
}

void bind_making(Class& model) {
  model.def_static("load", [](const Path& path) { return unlocked([&] { return Recognizer::load(path); }); })
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) {
                    const std::string_view view = view_of(bytes);
                    return unlocked([&] { return Recognizer::from_bytes(view); });
                  })
      .def("save", [](const Recognizer& self, const Path& path) { run_unlocked([&] { self.save(path); }); })
      .def("to_bytes", [](const Recognizer& self) { return to_bytes(unlocked([&] { return self.to_bytes(); })); });
}

void bind_edits(Class& model) {
  model
      .def("add",
           [](const Recognizer& self, const Input& input, const nb::dict& texts) {
             const auto options = parse_options<EditOptions>(texts);
             return unlocked([&] { return self.add(input.collection, options); });
           })
      .def(
          "calibrate",
          [](const Recognizer& self, const Input* input, const nb::dict& texts) {
            const auto options = parse_options<CalibrateOptions>(texts);
            const Collection none;
            return unlocked([&] { return self.calibrate(input != nullptr ? input->collection : none, options); });
          },
          nb::arg().none(), nb::arg())
      .def("remove",
           [](const Recognizer& self, const std::vector<std::string>& names, const nb::dict& texts) {
             const auto options = parse_options<EditOptions>(texts);
             return unlocked([&] { return self.remove(names, options); });
           })
      .def("rename",
           [](const Recognizer& self, const std::string& from, const std::string& to, const nb::dict& texts) {
             const auto options = parse_options<EditOptions>(texts);
             return unlocked([&] { return self.rename(from, to, options); });
           })
      .def_static("merge", [](const std::vector<Recognizer>& parts) {
        return unlocked([&] { return Recognizer::merge(parts); });
      });
}

void bind_queries(Class& model) {
  model.def("identify", identify)
      .def("verify", verify, nb::arg(), nb::arg().none(), nb::arg())
      .def("predict",
           [](const Recognizer& self, const Input& input) {
             return unlocked([&] { return self.predict(input.collection.entries); });
           })
      .def("project",
           [](const Recognizer& self, const Input& input) {
             return to_numpy(unlocked([&] { return project(self, crops_of(self, input)); }));
           })
      .def(
          "reconstruct",
          [](const Recognizer& self, const Input& input, std::optional<std::size_t> components) {
            const Reconstruction result =
                unlocked([&] { return reconstruct(self, crops_of(self, input), components); });
            return nb::make_tuple(to_numpy(result.picture), result.components, result.error, result.compression);
          },
          nb::arg(), nb::arg().none());
}

void bind_facts(Class& model) {
  model.def("options", [](const Recognizer& self) { return describe_options(self.options()); })
      .def("describe", describe)
      .def("notes", [](const Recognizer& self) { return std::vector(self.notes().begin(), self.notes().end()); })
      .def("label_kind", [](const Recognizer& self) { return to_text(self.label_kind()); })
      .def("people",
           [](const Recognizer& self) {
             return std::vector(self.gallery().people().begin(), self.gallery().people().end());
           })
      .def("records",
           [](const Recognizer& self) {
             nb::list rows;
             for (const Record& record : self.gallery().records()) {
               rows.append(nb::make_tuple(record.source, record.label));
             }
             return rows;
           })
      .def("highest_number_after", highest_number_after)
      .def("layout", [](const Recognizer& self) { return layout_of(self.learned().gallery.form()); })
      .def("threshold",
           [](const Recognizer& self) {
             const ThresholdInfo threshold = self.threshold();
             return nb::make_tuple(threshold.value, threshold.calibrated, threshold.false_reject);
           })
      .def("eigenvalues", [](const Recognizer& self) {
        return to_numpy(self.subspace() != nullptr ? self.subspace()->eigenvalues() : std::span<const double>());
      });
}

void bind_pictures(Class& model) {
  model.def("mean_picture", [](const Recognizer& self) { return to_numpy(mean_picture(self)); })
      .def("basis_sheet", [](const Recognizer& self, std::size_t count) { return to_numpy(basis_sheet(self, count)); })
      .def("axis_pictures", [](const Recognizer& self, std::size_t count) {
        nb::list pictures;
        for (const Image& picture : axis_pictures(self, count)) pictures.append(to_numpy(picture));
        return pictures;
      });
}

}  // namespace

void bind_recognizer(nb::module_& module) {
  module.def("train_with_views", train_on_views);
  module.def("train_options", [] { return describe_options<TrainOptions>(); });
  module.def("query_options", [] { return describe_options<QueryOptions>(); });
  module.def("edit_options", [] { return describe_options<EditOptions>(); });
  module.def("calibrate_options", [] { return describe_options<CalibrateOptions>(); });
  module.def("import_options", [] { return describe_options<ImportOptions>(); });
  module.def("export_options", [] { return describe_options<ExportOptions>(); });
  Class model(module, "Model");
  bind_making(model);
  bind_interchange(model);
  bind_edits(model);
  bind_queries(model);
  bind_facts(model);
  bind_pictures(model);
}

}  // namespace facespace::python
