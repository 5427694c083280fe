#include "facespace/image/plugin.hpp"

#include <dlfcn.h>

#include <format>

#include "facespace/base/error.hpp"

namespace facespace {

std::filesystem::path beside_library(std::string_view name) {
  static const std::filesystem::path kLibrary = [] {
    Dl_info library{};
    dladdr("any address in the library", &library);
    return std::filesystem::path(library.dli_fname);
  }();
  return kLibrary.parent_path() / name;
}

const void* load_plugin(std::string_view name) {
  // The loader keeps the list of what is loaded already.
  void* loaded = dlopen(beside_library(std::format("facespace-{}.so", name)).c_str(), RTLD_LAZY);
  if (loaded == nullptr) throw FileError(std::format("{}; install facespace again", dlerror()));
  return dlsym(loaded, "kFacespacePlugin");
}

}  // namespace facespace
