#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/output_guard.hpp"

namespace facespace {

/// Names the pictures that are made from some entries. Whatever the labels and sources say, every name lies
/// in the folder and differs from the others, even where letter case is ignored.
class OutputFolder {
 public:
  /// `guard` knows the inputs, and must outlive this.
  OutputFolder(std::filesystem::path folder, OutputGuard& guard) : folder_(std::move(folder)), guard_(&guard) {}

  /// A PNG file named after the entry and `suffix`, in a subfolder of its own for each `label`. Nothing is
  /// created. Throws FileError if it is one of the inputs.
  [[nodiscard]] std::filesystem::path name_for(const Entry& entry, const std::optional<std::string>& label = {},
                                               const std::string& suffix = "");

 private:
  std::filesystem::path unused_name(const std::filesystem::path& stem, const std::string& extension);

  std::filesystem::path folder_;
  OutputGuard* guard_;
  std::map<std::string, std::filesystem::path> subfolders_;
  std::map<std::string, std::size_t> uses_;
};

/// For each entry a relative path with no extension: its own, below the folder that all the entries share.
[[nodiscard]] std::vector<std::filesystem::path> output_stems(std::span<const Entry> entries);

/// `text` as one visible component of a path.
[[nodiscard]] std::string plain_file_name(std::string text);

/// As write_image(), after making the folders that lead to `path`.
void write_image_in_folder(const std::filesystem::path& path, const Image& image);

}  // namespace facespace
