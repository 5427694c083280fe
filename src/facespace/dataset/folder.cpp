#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <fstream>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/dataset/natural_order.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/format.hpp"

namespace facespace::input {
namespace fs = std::filesystem;
namespace {

/// Also the folders in which archivers and file servers keep thumbnails.
bool is_hidden(const std::string& name) { return name.starts_with('.') || name == "__MACOSX" || name == "@eaDir"; }

/// Visits each folder once. Links wait until the real folders are done, so they never take a folder's name.
class Walk {
 public:
  explicit Walk(const fs::path& root) {
    const fs::path real_root = fs::canonical(root);
    visit({root, std::nullopt, 0}, real_root);
    for (fs::path above = real_root; above.has_relative_path();) {
      above = above.parent_path();
      seen_.insert(above);
    }
    for (; !links_.empty(); links_.pop_front()) visit(links_.front(), fs::canonical(links_.front().folder));
  }

  Collection found;

 private:
  struct Place {
    fs::path folder;
    std::optional<std::string> label;
    std::size_t depth;
  };

  /// `real` is its path without links.
  void visit(const Place& place, const fs::path& real) {
    const auto& [folder, label, depth] = place;
    if (depth > limits::kFolderDepth) {
      throw DataError(folder,
                      std::format("lies past the limit of {} nested folders; move it up", limits::kFolderDepth));
    }
    if (!seen_.insert(real).second) return;
    std::vector<fs::directory_entry> folders;
    for (const fs::directory_entry& item : fs::directory_iterator(folder)) {
      stage_.advance();
      const bool hidden = is_hidden(item.path().filename());
      std::error_code broken_link;
      if (!hidden && item.is_directory(broken_link)) {
        folders.push_back(item);
      } else if (!hidden && is_picture(item)) {
        found.entries.push_back({.source = item.path().string(), .label = label, .content = item.path()});
      } else {
        ++found.passed_over;
      }
    }
    std::sort(folders.begin(), folders.end());
    for (const fs::directory_entry& item : folders) {
      const Place inner{item.path(), label.value_or(item.path().filename()), depth + 1};
      if (item.is_symlink()) {
        links_.push_back(inner);
      } else {
        visit(inner, real / item.path().filename());
      }
    }
  }

  static bool is_picture(const fs::directory_entry& item) {
    std::error_code broken_link;
    if (item.is_regular_file(broken_link)) return kind_of_file(item.path()) == FileKind::picture;
    return !item.exists(broken_link) && has_picture_name(item.path());
  }

  Stage stage_{"Finding pictures"};
  std::set<std::string> seen_;
  std::deque<Place> links_;
};

}  // namespace

bool has_picture_name(const fs::path& path) {
  // These cannot be decoded, but whoever has them in a folder means them to be used.
  constexpr std::array<std::string_view, 5> kOthers{".heic", ".heif", ".avif", ".jxl", ".jp2"};
  return format_by_extension(path) || std::ranges::count(kOthers, lower_case(path.extension())) != 0;
}

FileKind kind_of_file(const fs::path& path) {
  if (has_picture_name(path)) return FileKind::picture;
  if (path.extension() == ".npy") return FileKind::array;
  std::error_code unreadable;
  const fs::file_status status = fs::status(path, unreadable);
  if (fs::is_fifo(status)) return FileKind::text;  // A pipe can be read only once.
  if (fs::exists(status) && !fs::is_regular_file(status)) return FileKind::other;
  std::string start(kSignatureBytes, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), kSignatureBytes).gcount());
  if (format_by_content(start)) return FileKind::picture;
  if (start.starts_with("\x93NUMPY")) return FileKind::array;
  return is_utf16(start) || !start.contains('\0') ? FileKind::text : FileKind::other;
}

std::string folder_name(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

Folder read_folder(const fs::path& folder) {
  Collection found = std::move(Walk(folder).found);
  std::ranges::sort(found.entries, [](const Entry& a, const Entry& b) {
    if (a.label == b.label) return natural_less(a.source, b.source);
    return a.label && b.label ? natural_less(*a.label, *b.label) : !a.label;
  });
  const bool one_person =
      std::ranges::none_of(found.entries, [](const Entry& entry) { return entry.label.has_value(); });
  for (Entry& entry : found.entries) {
    if (entry.label || one_person) continue;
    entry.why_unlabelled =
        std::format("{}: lies beside the people's folders, so it has no label; move it into one of them or out of {}",
                    entry.source, folder.string());
  }
  return {std::move(found), one_person};
}

}  // namespace facespace::input
