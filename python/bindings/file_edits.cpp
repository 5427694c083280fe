#include "facespace/recognize/file_edits.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "facespace/channel/labelling.hpp"
#include "support.hpp"

namespace facespace::python {

void bind_file_edits(nb::module_& module) {
  using std::filesystem::path;
  module.def("gallery_form_of", [](const path& file) {
    const GalleryForm form = unlocked([&] { return gallery_form_of(file); });
    return nb::make_tuple(layout_of(form), to_text(form.label_kind));
  });
  module.def("add_to_file", [](const path& file, const Input& input, const nb::dict& texts) {
    const auto options = parse_options<EditOptions>(texts);
    const Enrolment result = unlocked([&] { return add_to_file(file, input.collection, options); });
    return nb::make_tuple(result.added, result.notes);
  });
  module.def("withdraw_from_file", [](const path& file) {
    return unlocked([&] { return edit_file(file, [](const Recognizer& old) { return withdraw(old); }); });
  });
  module.def("remove_from_file", [](const path& file, const std::vector<std::string>& names, const nb::dict& texts) {
    const auto options = parse_options<EditOptions>(texts);
    return unlocked([&] { return edit_file(file, [&](const Recognizer& old) { return old.remove(names, options); }); });
  });
  module.def(
      "rename_in_file", [](const path& file, const std::string& from, const std::string& to, const nb::dict& texts) {
        const auto options = parse_options<EditOptions>(texts);
        return unlocked(
            [&] { return edit_file(file, [&](const Recognizer& old) { return old.rename(from, to, options); }); });
      });
}

}  // namespace facespace::python
