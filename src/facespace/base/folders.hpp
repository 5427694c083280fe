#pragma once

#include <filesystem>
#include <system_error>

#include "facespace/base/error.hpp"

namespace facespace {

/// Makes `folder` and those that lead to it, unless they exist. Throws FileError.
inline void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) throw FileError(folder, "cannot be made a folder (" + error.message() + "); choose another");
}

}  // namespace facespace
