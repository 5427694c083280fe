#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/dataset/headings.hpp"
#include "facespace/image/image.hpp"

namespace facespace {

/// Labels are kept as text; this says what they were, so that Python gets them back as they went in.
enum class LabelKind { text, integer, real, boolean };
[[nodiscard]] std::span<const std::string_view> names_of(LabelKind);

/// One picture or vector that has been found but not yet decoded.
struct Entry {
  std::string source;  ///< How messages and answers name it: a path, or "digits.npy[3]".
  std::optional<std::string> label;
  /// A file to decode, a picture in memory, or a vector (one row).
  std::variant<std::filesystem::path, Image, Samples> content;
  std::map<std::string, std::string> columns;  ///< A list's other columns, by lower-case heading.
  std::string why_unlabelled;                  ///< If there is more to say than that it has no label.
  Headings headings;                           ///< Of a vector from a table.
};

/// Throws DataError, with the reason and the cure, if the entry has no label or a blank one.
[[nodiscard]] const std::string& label_of(const Entry& entry);

/// What the user pointed at, in a repeatable order.
struct Collection {
  std::vector<Entry> entries;
  LabelKind label_kind = LabelKind::text;
  std::size_t passed_over = 0;  ///< Files in folders that are not pictures.
};

struct InputOptions {
  /// Regular expression; its first group in the file name is the label.
  std::optional<std::string> label_from;
  std::optional<std::string> labels;  ///< A file with one label a line.
  /// Of lists, tables and labels without a byte-order mark, by iconv's name for it. Unset is UTF-8.
  std::optional<std::string> encoding;
};
[[nodiscard]] std::vector<Option> options_of(InputOptions& options);

/// Gathers folders, picture files, lists, and arrays (.npy, or numeric CSV). Labels come composed (NFC).
/// Throws DataError for a missing path, an empty folder or a bad list line, naming it.
[[nodiscard]] Collection collect(std::span<const std::filesystem::path> inputs, const InputOptions& options = {});

/// Samples in memory, one a row: pictures if `shape` is given, else vectors. Nothing is copied.
/// `labels` is empty or has one label a row; throws DataError with both counts otherwise.
[[nodiscard]] Collection collect(const Samples& samples, std::optional<Shape> shape,
                                 std::span<const std::string> labels = {});

}  // namespace facespace
