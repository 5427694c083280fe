#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "facespace/channel/follower.hpp"
#include "facespace/report/channel_report.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

Labelling label_inputs(const Input& labelled, const Input& unlabelled, const nb::dict& texts) {
  const auto options = parse_options<LabelOptions>(texts);
  return unlocked([&] { return label(labelled.collection, unlabelled.collection, options); });
}

Labelling group_input(const Input& images, const nb::dict& texts) {
  const auto options = parse_options<LabelOptions>(texts);
  return unlocked([&] { return group(images.collection, options); });
}

Samples copy_of_rows(nb::handle array) {
  return stack_rows(std::array<SamplesView, 1>{borrow_rows(nb::cast<Array>(array))});
}

/// A path, an H x W x C picture, or a row.
nb::object content_state(const Entry& entry) {
  if (const auto* path = std::get_if<std::filesystem::path>(&entry.content)) return nb::cast(path->string());
  const auto* image = std::get_if<Image>(&entry.content);
  if (image == nullptr) return to_numpy(stack_rows(std::array<SamplesView, 1>{std::get<Samples>(entry.content)}));
  const auto [size, channels] = image->shape;
  return to_numpy(stack_rows(std::array<SamplesView, 1>{image->pixels}), std::array{size.height, size.width, channels});
}

decltype(Entry::content) content_from(nb::handle state) {
  if (nb::isinstance<nb::str>(state)) return std::filesystem::path(nb::cast<std::string>(state));
  const auto array = nb::cast<Array>(state);
  if (array.ndim() == 2) return copy_of_rows(state);
  return Image{{{array.shape(1), array.shape(0)}, array.shape(2)}, copy_of_rows(state)};
}

// The fields that nanobind can convert both ways.
auto plain_fields(ChannelImage& image) {
  return std::tie(image.entry.source, image.entry.label, image.entry.columns, image.row, image.label, image.group,
                  image.via, image.distance, image.strength, image.confidence, image.through_group);
}
auto plain_fields(Cut& cut) { return std::tie(cut.first, cut.second, cut.distance); }
auto plain_fields(Labelling& labelling) {
  return std::tie(labelling.synthetic, labelling.given, labelling.notes, labelling.layout.values);
}

template <class... Fields>
nb::tuple fields_state(std::tuple<Fields&...> fields) {
  return std::apply([](const Fields&... values) { return nb::make_tuple(values...); }, fields);
}

template <class... Fields>
void restore_fields(std::tuple<Fields&...> fields, nb::handle state) {
  fields = nb::cast<std::tuple<Fields...>>(state);
}

nb::dict labelling_state(Labelling labelling) {
  nb::dict options;
  std::optional<AppearanceChoice> appearance = std::exchange(labelling.options.training.appearance, std::nullopt);
  for (const Option& option : options_of(labelling.options)) options[nb::cast(std::string(option.name))] = option.get();
  nb::list images;
  for (ChannelImage& image : labelling.images) {
    images.append(nb::make_tuple(fields_state(plain_fields(image)), content_state(image.entry)));
  }
  nb::list cuts;
  for (Cut& cut : labelling.cuts) cuts.append(fields_state(plain_fields(cut)));
  const Shape shape = labelling.layout.shape.value_or(Shape{});
  nb::dict state;
  state["fields"] = fields_state(plain_fields(labelling));
  state["options"] = options;
  state["appearance"] = appearance ? nb::cast(appearance->model.value()) : nb::none();
  state["images"] = images;
  state["cuts"] = cuts;
  state["label_kind"] = to_text(labelling.label_kind);
  state["shape"] = nb::make_tuple(shape.size.width, shape.size.height, shape.channels);
  state["crops"] = to_numpy(labelling.crops);
  return state;
}

void restore_labelling(Labelling& place, const nb::dict& state) {
  Labelling labelling{.options = parse_options<LabelOptions>(nb::cast<nb::dict>(state["options"])),
                      .crops = copy_of_rows(state["crops"])};
  restore_fields(plain_fields(labelling), state["fields"]);
  if (!state["appearance"].is_none()) {
    labelling.options.training.appearance = choose_appearance(nb::cast<AppearanceModel>(state["appearance"]));
  }
  for (const nb::handle item : state["images"]) {
    ChannelImage& image = labelling.images.emplace_back();
    restore_fields(plain_fields(image), item[0]);
    image.entry.content = content_from(item[1]);
  }
  for (const nb::handle item : state["cuts"]) restore_fields(plain_fields(labelling.cuts.emplace_back()), item);
  parse_text(nb::cast<std::string>(state["label_kind"]), labelling.label_kind);
  Shape shape;
  restore_fields(std::tie(shape.size.width, shape.size.height, shape.channels), state["shape"]);
  if (shape.size.area() != 0) labelling.layout.shape = shape;
  new (&place) Labelling(std::move(labelling));
}

}  // namespace

void bind_channel(nb::module_& module) {
  module.def("label_options", [] { return describe_options<LabelOptions>(); });
  // A labelling's entries borrow the inputs' arrays.
  module.def("label", label_inputs, nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>());
  module.def("group", group_input, nb::keep_alive<0, 1>());
  module.def("withdraw", [](const Recognizer& model) { return unlocked([&] { return withdraw(model); }); });
  nb::class_<Follower>(module, "Follower")
      .def(nb::init<Recognizer>())
      .def("next",
           [](Follower& self, const Input& frame) { return followed_json(self.next(frame.collection.entries.at(0))); });
  nb::class_<Labelling>(module, "Labelling")
      .def_ro("notes", &Labelling::notes)
      .def("__getstate__", labelling_state)
      .def("__setstate__", restore_labelling)
      .def("summary", labelling_summary)
      .def("json", labelling_json)
      .def("csv", labelling_csv)
      .def("html", [](const Labelling& self) { return unlocked([&] { return report_html(self); }); })
      .def("write_report", [](const Labelling& self,
                              const std::filesystem::path& path) { run_unlocked([&] { write_report(self, path); }); })
      .def("recognizer", [](const Labelling& self) { return unlocked([&] { return to_recognizer(self); }); })
      .def("extend", [](const Labelling& self, const Recognizer& model) {
        return unlocked([&] { return extend(model, self); });
      });
}

}  // namespace facespace::python
