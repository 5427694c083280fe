#include "facespace/evaluate/evaluate.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "facespace/report/page.hpp"
#include "facespace/report/report.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

Evaluation run(const Input& images, const Input* test, const nb::dict& texts) {
  const auto options = parse_options<EvaluateOptions>(texts);
  return unlocked([&] {
    Evaluation result =
        test != nullptr ? evaluate(images.collection, test->collection, options) : evaluate(images.collection, options);
    // The report is made later, when the caller's arrays may have changed or gone.
    if (!result.crops.owner()) result.crops = stack_rows(std::array<SamplesView, 1>{result.crops});
    return result;
  });
}

}  // namespace

void bind_evaluate(nb::module_& module) {
  module.def("evaluate_options", [] { return describe_options<EvaluateOptions>(); });
  module.def("evaluate", run, nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<Evaluation>(module, "Evaluation")
      .def_ro("protocol", &Evaluation::protocol)
      .def_ro("notes", &Evaluation::notes)
      .def("table", evaluation_table)
      .def("json", evaluation_json)
      .def("csv", evaluation_csv)
      .def("html", [](const Evaluation& self) { return unlocked([&] { return report_html(self); }); });
  module.def("check_report_name", check_report_name);
  module.def("write_page", [](const std::filesystem::path& path, const std::string& html) {
    run_unlocked([&] { report::write_page(path, html); });
  });
}

}  // namespace facespace::python
