#include "facespace/dataset/output_guard.hpp"

#include <sys/stat.h>

#include <optional>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/folders.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/dataset/landmarks.hpp"
#include "facespace/image/format.hpp"
#include "facespace/store/model_target.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

std::optional<std::pair<std::uint64_t, std::uint64_t>> file_identity(const char* path) {
  struct stat status{};
  if (stat(path, &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

fs::path resolved_name(const fs::path& path) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw FileError(path, "cannot be written (" + error.message() + ")");
  return resolved;
}

[[noreturn]] void refuse_overwriting(const fs::path& output) {
  throw FileError(output, "is also an input and would be overwritten; choose another output");
}

[[noreturn]] void refuse_shadowing(const fs::path& output) {
  throw FileError(output, "would replace an input's landmarks; choose another output");
}

bool is_picture_file(std::string_view start, const fs::path& /*file*/) { return format_by_content(start).has_value(); }

/// The writers check too, but only when the work is done.
void check_kind_by_name(const fs::path& output) {
  const std::string extension = lower_case(output.extension());
  if (format_by_extension(output)) return check_replaceable(output, {"a picture", is_picture_file});
  if (extension == ".csv") return check_replaceable(output, kTableFile);
  if (extension == ".html") return check_replaceable(output, kPageFile);
  if (extension == ".npy") return check_replaceable(output, kArrayFile);
  if (extension == ".ply" || extension == ".obj") return check_replaceable(output, kMeshFile);
  if (extension == ".fss") check_model_target(output, ModelKind::surface);
}

}  // namespace

void OutputGuard::protect(const fs::path& input) {
  waiting_inputs_.push_back(input);
  if (!existing_outputs_.empty()) look_up_inputs();
}

void OutputGuard::protect(std::span<const Entry> entries) {
  for (const Entry& entry : entries) {
    if (const auto* path = std::get_if<fs::path>(&entry.content)) protect(*path);
  }
}

void OutputGuard::protect_landmarks(std::span<const Entry> entries) {
  for (const Entry& entry : entries) {
    const auto* path = std::get_if<fs::path>(&entry.content);
    const std::optional<fs::path> marks = path != nullptr ? landmark_file_beside(*path) : std::nullopt;
    if (!marks) continue;
    protect(*marks);
    const fs::path folder = resolved_name(path->has_parent_path() ? path->parent_path() : ".");
    for (const std::string_view format : names_of(LandmarkFormat{})) {
      const fs::path& name = *landmark_names_.insert(folder / path->filename().replace_extension(format)).first;
      if (claimed_.contains(name)) refuse_shadowing(name);
    }
  }
}

bool OutputGuard::check_is_no_input(const fs::path& output) {
  const std::optional<Identity> identity = file_identity(output.c_str());
  if (!identity) return false;
  look_up_inputs();
  if (inputs_.contains(*identity)) refuse_overwriting(output);
  return true;
}

void OutputGuard::check(const fs::path& output) {
  if (check_is_no_input(output)) check_kind_by_name(output);
}

fs::path OutputGuard::claim(const fs::path& output) {
  check_kind_by_name(claim_any_kind(output));
  return output;
}

fs::path OutputGuard::claim_any_kind(const fs::path& output) {
  const fs::path target = resolved_name(output);
  make_folder(output.parent_path());
  check_is_no_input(output);
  if (landmark_names_.contains(target)) refuse_shadowing(output);
  if (!claimed_.insert(target).second) throw FileError(output, "would be written twice; choose two names");
  if (const auto identity = file_identity(target.c_str())) existing_outputs_.emplace(*identity, output);
  return output;
}

void OutputGuard::look_up_inputs() {
  for (const std::string& input : std::exchange(waiting_inputs_, {})) {
    const std::optional<Identity> identity = file_identity(input.c_str());
    if (!identity) continue;
    inputs_.insert(*identity);
    if (existing_outputs_.contains(*identity)) refuse_overwriting(existing_outputs_[*identity]);
  }
}

}  // namespace facespace
