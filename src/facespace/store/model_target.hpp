#pragma once

#include <filesystem>

namespace facespace {

/// A model replaces only a model, so that a slip cannot destroy the pictures, list or import that it came from.
/// Throws FileError if `path` leads to a file with content that is no model by its start or its extension.
void check_model_target(const std::filesystem::path& path);

}  // namespace facespace
