#include "facespace/dataset/output_folder.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/folders.hpp"
#include "facespace/base/names.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/image/format.hpp"

namespace facespace {
namespace fs = std::filesystem;

std::string plain_file_name(std::string text) {
  std::size_t longest = 200;
  while (longest > 1 && longest < text.size() && (text[longest] & 0xc0) == 0x80) --longest;  // Inside a letter.
  text.resize(std::clamp<std::size_t>(text.size(), 1, longest));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; }, '_');
  if (text.front() == '.') text.front() = '_';
  return text;
}

std::vector<fs::path> output_stems(std::span<const Entry> entries) {
  std::vector<fs::path> stems;
  fs::path shared;
  for (const Entry& entry : entries) {
    fs::path& stem = stems.emplace_back(fs::absolute(entry.source).lexically_normal());
    if (std::holds_alternative<fs::path>(entry.content)) stem.replace_extension();
    if (stems.size() == 1) shared = stem.parent_path();
    while (*stem.parent_path().lexically_relative(shared).begin() == "..") shared = shared.parent_path();
  }
  for (fs::path& stem : stems) stem = stem.lexically_relative(shared);
  return stems;
}

fs::path OutputFolder::unused_name(const fs::path& stem, const std::string& extension) {
  for (std::string name = stem.string() + extension;;) {
    const std::size_t uses = ++uses_[lower_case(name)];
    if (uses == 1) return name;
    name = std::format("{}-{}{}", name.substr(0, name.size() - extension.size()), uses, extension);
  }
}

fs::path OutputFolder::name_for(const Entry& entry, const std::optional<std::string>& label,
                                const std::string& suffix) {
  if (label && !subfolders_.contains(*label)) subfolders_[*label] = unused_name(plain_file_name(*label), "");
  const fs::path source = entry.source;
  const std::string stem = plain_file_name(format_by_extension(source) ? source.stem() : source.filename());
  fs::path path = folder_ / unused_name((label ? subfolders_[*label] : fs::path()) / (stem + suffix), ".png");
  guard_->check(path);
  return path;
}

void write_image_in_folder(const fs::path& path, const Image& image) {
  make_folder(path.parent_path());
  write_image(path, image);
}

}  // namespace facespace
