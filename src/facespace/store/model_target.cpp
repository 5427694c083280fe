#include "facespace/store/model_target.hpp"

#include <fstream>
#include <string>

#include "facespace/base/error.hpp"

namespace facespace {

void check_model_target(const std::filesystem::path& path) {
  constexpr std::string_view kSqliteStart = "SQLite format 3";
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return;
  // A damaged model may be replaced too.
  if (std::filesystem::canonical(path, absent).extension().string().starts_with(".fs")) return;
  std::string start(kSqliteStart.size(), '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  if (!start.empty() && start != kSqliteStart) {
    throw FileError(path, "is not a model and would be overwritten; choose another name, or delete it first");
  }
}

}  // namespace facespace
