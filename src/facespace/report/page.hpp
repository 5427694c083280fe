#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "facespace/image/image.hpp"
#include "facespace/recognize/train_options.hpp"

// What all reports share: templates, the page around the sections, tables and embedded pictures.
namespace facespace::report {

struct Field;
using Fields = std::vector<Field>;

/// A value for a Mustache template. {{name}} escapes it; {{{name}}} is only for what render() gave.
struct Field {
  std::string name;
  std::variant<std::string, bool, std::vector<Fields>> value;
};

/// Fills in the file `name` of the folder templates/.
[[nodiscard]] std::string render(std::string_view name, const Fields& fields);

/// A list whose items each have the one field "text".
[[nodiscard]] std::vector<Fields> text_items(std::span<const std::string> texts);

/// The first row and the first column are headings. No rows give no text.
[[nodiscard]] std::string table_html(std::span<const std::vector<std::string>> rows);

/// At most about `bytes` of `text`, cut between characters, with an ellipsis if anything is missing.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t bytes);

/// These keep a page small, however long users' text is.
[[nodiscard]] std::string short_label(std::string_view label);
[[nodiscard]] std::string short_path(std::string_view path);
[[nodiscard]] std::string short_file_name(std::string_view path);

/// Up to `count` of `values`, evenly spaced.
template <class T>
[[nodiscard]] std::vector<T> spread(const std::vector<T>& values, std::size_t count) {
  if (values.size() <= count) return values;
  std::vector<T> chosen;
  chosen.reserve(count);
  for (std::size_t i = 0; i < count; ++i) chosen.push_back(values[i * values.size() / count]);
  return chosen;
}

/// A PNG as a data address, reduced so that no side is longer than `longest_side`.
[[nodiscard]] std::string picture_address(const Image& picture, std::size_t longest_side);

class Page {
 public:
  Page(std::string title, std::string lead) : title_(std::move(title)), lead_(std::move(lead)) {}

  /// An empty `html` adds nothing.
  void add_section(std::string id, std::string heading, std::string html);

  /// The CSS classes that make an element show a row of `crops`, which is embedded once. Vectors have none.
  [[nodiscard]] std::string thumbnail(SamplesView crops, std::size_t row, const Layout& layout,
                                      const TrainOptions& options);

  [[nodiscard]] std::string html() const;

 private:
  std::string title_;
  std::string lead_;
  std::vector<Fields> sections_;
  std::map<std::size_t, std::string> thumbnails_;
};

/// Replaces `path` in one step, readable by its owner only.
void write_page(const std::filesystem::path& path, std::string_view html);

}  // namespace facespace::report
