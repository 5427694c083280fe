#pragma once

#include <filesystem>
#include <string_view>

// An output replaces only an empty file or one of its own kind, so that a slip in a name destroys nothing.
namespace facespace {

struct OutputKind {
  std::string_view name;  ///< For messages: "a table".
  /// Whether a file that begins with `start` is of this kind. `file` has no symbolic links.
  bool (*fits)(std::string_view start, const std::filesystem::path& file);
};

extern const OutputKind kTableFile;
extern const OutputKind kPageFile;
extern const OutputKind kArrayFile;
extern const OutputKind kMeshFile;

/// Throws FileError if `path` leads to a file with content of another kind.
void check_replaceable(const std::filesystem::path& path, const OutputKind& kind);

/// write_file(), after check_replaceable().
void write_output(const std::filesystem::path& path, const OutputKind& kind, std::string_view bytes);

/// Throws a FileError which says that `path` holds `content` ("a recogniser") and so is not replaced.
[[noreturn]] void refuse_replacing(const std::filesystem::path& path, std::string_view content);

}  // namespace facespace
