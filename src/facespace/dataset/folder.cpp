#include <algorithm>
#include <array>
#include <deque>
#include <format>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/natural_order.hpp"
#include "facespace/dataset/readers.hpp"
#include "facespace/image/format.hpp"

namespace facespace::input {
namespace fs = std::filesystem;
namespace {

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
      const std::string name = item.path().filename();
      const bool hidden = name.starts_with('.');
      std::error_code broken_link;
      if (!hidden && item.is_directory(broken_link) && !is_system_folder(name)) {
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
  const std::string start = read_start(path, kSignatureBytes);
  if (format_by_content(start)) return FileKind::picture;
  if (start.starts_with("\x93NUMPY")) return FileKind::array;
  // Under a list's name, a file with a NUL in it is read far enough to say where.
  constexpr std::array<std::string_view, 5> kListNames{".csv", ".tsv", ".txt", ".lst", ".list"};
  const bool text =
      is_utf16(start) || !start.contains('\0') || std::ranges::contains(kListNames, lower_case(path.extension()));
  return text ? FileKind::text : FileKind::other;
}

void refuse_binary_table(const fs::path& path) {
  using namespace std::string_view_literals;
  constexpr std::array<std::array<std::string_view, 2>, 8> kForms{
      {{"PK\3\4", "a spreadsheet's workbook or another ZIP archive"},
       {"\xd0\xcf\x11\xe0", "a spreadsheet's workbook"},
       {"\x1f\x8b", "compressed"},
       {"PAR1\x15", "a Parquet file"},
       {"ARROW1\0"sv, "a Feather file"},
       {"\x89HDF", "an HDF5 file"},
       {"\x80\x04\x95", "a pickle"},
       {"\x80\x05\x95", "a pickle"}}};
  std::error_code absent;
  const std::string start = fs::is_regular_file(path, absent) ? read_start(path, kSignatureBytes) : "";
  for (const auto& [signature, form] : kForms) {
    if (start.starts_with(signature))
      throw DataError(path, std::format("is {}; save the table in it as \"CSV UTF-8\"", form));
  }
}

bool is_system_folder(const std::string& name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {// Windows
       "$recycle.bin", "recycler", "recycled", "system volume information", "found.000", "dfsrprivate", "_vti_cnf",
       // macOS and its file servers
       "__macosx", "network trash folder", "temporary items", "thevolumesettingsfolder",
       // Synology, QNAP and NetApp
       "@eadir", "@tmp", "@sharebin", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "@__thumb",
       "@transcode", "~snapshot", "~snapsht",
       // Unix
       "lost+found", "__pycache__"});
  return std::ranges::contains(kNames, lower_case(name));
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
