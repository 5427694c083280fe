#include "facespace/base/output_kind.hpp"

#include <re2/re2.h>

#include <format>
#include <string>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/unicode.hpp"

namespace facespace {
namespace fs = std::filesystem;
namespace {

bool has_pattern(std::string_view text, const char* pattern) {
  return RE2::PartialMatch(text, RE2(pattern, RE2::Latin1));
}

/// Text under a table's name, or under any name with a first line of plain headings.
bool is_table(std::string_view start, const fs::path& file) {
  const std::string extension = lower_case(file.extension());
  if (extension == ".csv" || extension == ".tsv") return is_utf16(start) || !start.contains('\0');
  return has_pattern(start, R"(^\w[\w -]*([,;]\w[\w -]*)+[,;]?(\r?\n|$))");
}

bool is_page(std::string_view start, const fs::path& /*file*/) {
  return has_pattern(start, R"((?i)^(\xef\xbb\xbf)?\s*<(!doctype )?html)");
}

bool is_array(std::string_view start, const fs::path& /*file*/) { return start.starts_with("\x93NUMPY"); }

bool is_mesh(std::string_view start, const fs::path& /*file*/) {
  return has_pattern(start, R"(^ply\r?\n|(?m)^v +-?\d)");
}

}  // namespace

constinit const OutputKind kTableFile{"a CSV table", is_table};
constinit const OutputKind kPageFile{"an HTML page", is_page};
constinit const OutputKind kArrayFile{"a .npy array", is_array};
constinit const OutputKind kMeshFile{"a mesh", is_mesh};

void check_replaceable(const fs::path& path, const OutputKind& kind) {
  constexpr std::size_t kStartBytes = 1024;
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) || fs::is_empty(path, absent)) return;
  if (kind.fits(read_start(path, kStartBytes), fs::canonical(path, absent))) return;
  refuse_replacing(path, std::format("not {}", kind.name));
}

void write_output(const fs::path& path, const OutputKind& kind, std::string_view bytes) {
  check_replaceable(path, kind);
  write_file(path, bytes);
}

void refuse_replacing(const fs::path& path, std::string_view content) {
  throw FileError(path,
                  std::format("is {} and would be overwritten; choose another name, or delete it first", content));
}

}  // namespace facespace
