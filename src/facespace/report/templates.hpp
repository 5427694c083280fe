#pragma once

#include <map>
#include <string>
#include <string_view>

namespace facespace::report {

/// The files of the folder templates/ by name, embedded when the library is built.
[[nodiscard]] const std::map<std::string_view, std::string>& template_files();

}  // namespace facespace::report
