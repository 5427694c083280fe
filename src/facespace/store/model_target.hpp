#pragma once

#include <filesystem>
#include <optional>

namespace facespace {

namespace sqlite {
class Database;
}

enum class ModelKind { recognizer, appearance, detector, surface, morphable, other };

/// By the names that it holds. Nothing if it is too damaged to tell.
[[nodiscard]] std::optional<ModelKind> model_kind_of(const sqlite::Database& database);

/// Throws FileError if `path` leads to a file with content that is no model, or a model that is not of `kind`. One that
/// is too damaged to tell may be replaced.
void check_model_target(const std::filesystem::path& path, std::optional<ModelKind> kind = {});

}  // namespace facespace
