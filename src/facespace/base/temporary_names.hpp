#pragma once

#include <filesystem>
#include <functional>

// The hidden names that a new file has before it replaces its target. They follow from the target's name, and
// the writer holds flock() on the file, so what a killed writer left can be found and told from work in progress.
namespace facespace {

/// Calls `create` with one name after another while it fails with EEXIST, and returns the name for which it
/// succeeds. Throws FileError for any other failure.
[[nodiscard]] std::filesystem::path claim_temporary_name(
    const std::filesystem::path& target, const std::function<bool(const std::filesystem::path&)>& create);

/// Deletes the target's temporary files that nobody is writing, as far as it may.
void delete_abandoned_files(const std::filesystem::path& target);

/// Whether `path` names the open file.
[[nodiscard]] bool is_still_at(int descriptor, const std::filesystem::path& path);

}  // namespace facespace
