#pragma once

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/recognize/recognizer.hpp"

namespace facespace::fuzz {

/// One parser under test. Any input may be refused with an Error; nothing else may go wrong.
struct Target {
  std::vector<std::string> (*seeds)();
  void (*run)(std::string_view input);
};

extern const Target kLists, kNpy, kLandmarks, kFrames, kOpenCv, kModelBytes, kModelContent;

/// The folder for files that outlast the process, which makes the next start quicker.
[[nodiscard]] const std::filesystem::path& cache_folder();
/// A path in a folder that is this process's own.
[[nodiscard]] std::filesystem::path scratch(const std::string& name);
/// Puts `bytes` there.
std::filesystem::path scratch(const std::string& name, std::string_view bytes);

/// Runs `action`, and says whether the library accepted what it was given.
template <class Action>
bool attempt(Action&& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

inline void require(bool holds, std::string_view property) {
  if (holds) return;
  std::cerr << "Untrue: " << property << '\n';
  std::abort();
}

/// Queries, describes, edits or exports the model, as `choice` says.
void use_recognizer(const Recognizer& model, std::size_t choice);

}  // namespace facespace::fuzz
