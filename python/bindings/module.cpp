#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/version.hpp"
#include "support.hpp"

namespace facespace::python {
namespace {

void set_error(const char* kind, const Error& error) {
  const nb::module_ errors = nb::module_::import_("facespace._errors");
  const nb::object message = errors.attr("in_python_terms")(std::string(error.what()));
  PyErr_SetObject(errors.attr(kind).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const OptionError& error) {
    set_error("OptionError", error);
  } catch (const DataError& error) {
    set_error("DataError", error);
  } catch (const ModelError& error) {
    set_error("ModelError", error);
  } catch (const FileError& error) {
    set_error("FileError", error);
  } catch (const Error& error) {
    set_error("Error", error);
  }
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  // Objects that are still alive at exit are no fault of the user's, and the library prints nothing.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  prepare_for_exit();
  module.attr("__version__") = std::string(version());
  module.def("thread_count", thread_count, "How many threads facespace may use.");
  module.def("set_thread_count", set_thread_count, nb::arg("threads"),
             "Cap facespace's threads for the whole process; 0 restores one for each core.");
  bind_input(module);
  bind_recognizer(module);
  bind_file_edits(module);
  bind_evaluate(module);
  bind_channel(module);
  bind_detect(module);
  bind_demo(module);
  bind_photos(module);
  bind_estimators(module);
  bind_appearance(module);
  bind_opencv(module);
  bind_shape(module);
  bind_shares(module);
}

}  // namespace facespace::python
