#include "facespace/store/model_target.hpp"

#include <fcntl.h>

#include <array>
#include <format>
#include <utility>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/store/file_header.hpp"
#include "facespace/store/sqlite.hpp"

namespace facespace {
namespace {

struct KindRow {
  std::string_view prefix;  ///< Of the names that mark it.
  std::string_view description;
};

/// By ModelKind. A recogniser comes first, since it may hold an appearance model.
constexpr std::array<KindRow, 6> kKindRows{{{"gallery.", "a recogniser"},
                                            {"appearance.", "an appearance model"},
                                            {"detector.", "a detector"},
                                            {"surface.", "a surface"},
                                            {"morphable.", "a morphable model"},
                                            {"", "another kind of model"}}};

}  // namespace

std::optional<ModelKind> model_kind_of(const sqlite::Database& database) try {
  const sqlite::Distrust distrust(database);
  sqlite::Statement first(database, "SELECT name FROM parts WHERE name >= ? ORDER BY name LIMIT 1");
  for (std::size_t kind = 0; kind < kKindRows.size(); ++kind) {
    const std::string_view prefix = kKindRows[kind].prefix;
    if (first.with(prefix).step() && first.bytes(0).starts_with(prefix)) return static_cast<ModelKind>(kind);
  }
  return std::nullopt;
} catch (const ModelError&) {
  return std::nullopt;
}

void check_model_target(const std::filesystem::path& path, std::optional<ModelKind> kind) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent) || std::filesystem::is_empty(path, absent)) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) throw_file_error(path, "replaced");
  const FileHeader header(file.number());
  if (!header.is_of_model())
    refuse_replacing(path, header.is_of_sqlite() ? "another program's database" : "not a model");
  if (!kind) return;
  const std::optional<ModelKind> found = model_kind_of(sqlite::Database(file.number(), path));
  if (!found || found == kind) return;
  const auto described = [](ModelKind which) { return kKindRows[std::to_underlying(which)].description; };
  refuse_replacing(path, std::format("{}, not {},", described(*found), described(*kind)));
}

}  // namespace facespace
