#include "facespace/interchange/opencv_text.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <format>
#include <utility>

#include "facespace/base/deflate.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/names.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/interchange/opencv_base64.hpp"

namespace facespace {
namespace {

constexpr auto kNowhere = std::string_view::npos;

void check_size(const std::string& source, std::uintmax_t bytes) {
  if (bytes > limits::kFileBytes)
    throw ModelError(source, "holds over 2 GiB of text, which is the limit; train from the pictures instead");
}

std::string gunzip(const std::string& source, std::string_view bytes) {
  std::size_t size = 0;  // The last four bytes, the lowest first.
  for (std::size_t i = 1; i <= 4; ++i) size = size << 8 | static_cast<std::uint8_t>(bytes[bytes.size() - i]);
  if (size <= deflate::kBestRatio * bytes.size()) {
    check_size(source, size);
    std::string text(size, '\0');
    if (deflate::unpack(deflate::kGzip, bytes, std::as_writable_bytes(std::span(text)))) return text;
  }
  throw ModelError(source, "is a damaged gzip file; copy it again");
}

// cv::FileStorage recurses without a limit, and trusts its input in other ways too. The screens below let
// through only the small part of YAML, XML and JSON in which OpenCV writes models, and return where they first met
// anything else.

/// The parser skips the rest of a line after a lone carriage return, and the rest of the text after a zero.
std::size_t screen_controls(const std::string& text) {
  static const std::string controls = [] {
    std::string all;
    for (char c = 1; c < ' '; ++c) all.append(c == '\n' || c == '\t' ? 0 : 1, c);
    return all;
  }();
  for (std::size_t at = 0; (at += std::strcspn(text.data() + at, controls.c_str())) < text.size(); ++at) {
    if (text.compare(at, 2, "\r\n") != 0) return at;
  }
  return kNowhere;
}

bool is_marker(std::string_view text) { return text.starts_with("---\n") || text.starts_with("---\r"); }

/// The top level is one map that lasts to the end of the text; otherwise the parser can loop for ever.
std::size_t screen_yaml_lines(std::string_view text) {
  std::size_t margin = kNowhere;
  bool marked = false;
  for (std::size_t line = text.find('\n') + 1; line < text.size(); line = text.find('\n', line) + 1) {
    const std::size_t start = text.find_first_not_of(' ', line);
    const std::string_view rest = text.substr(start);
    if (rest[0] == '\n' || rest[0] == '\r' || rest[0] == '#') continue;
    if (margin == kNowhere) {
      if (is_marker(rest) && !std::exchange(marked, true)) continue;
      if (std::isalpha(static_cast<unsigned char>(rest[0])) == 0) return start;
      margin = start - line;
    }
    if (start - line < margin || rest.starts_with("...") || rest[0] == ':') return start;
  }
  return margin == kNowhere ? 0 : kNowhere;
}

/// Brackets hold only numbers. Each other level lies further right than its parent, so columns bound the
/// depth.
std::size_t screen_yaml_depth(const std::string& terminated) {
  const std::string_view text = terminated;
  constexpr std::size_t kMostColumns = 256;
  std::size_t line = 0;
  for (std::size_t at = text.find('\n'); at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\n') {
      line = at + 1;
      const std::string_view rest = text.substr(std::min(text.find_first_not_of(' ', line), text.size()));
      if (rest.starts_with("value: \"") || rest.starts_with('#')) at = text.find('\n', line) - 1;
    } else if (c == '[') {
      at += 1 + std::strspn(text.data() + at + 1, "0123456789.,-+ \neE\r\tNnAaIiFf");
      if (text.substr(at, 1) != "]") return at;
    } else if (text.substr(at).starts_with("!!opencv-")) {
      ++at;
    } else if (c == '{' || c == '!' || ((c == ':' || c == '-') && at - line > kMostColumns)) {
      return at;
    }
  }
  return kNowhere;
}

/// Tags hide no other tags in comments or attributes, so counting them gives the depth.
std::size_t screen_xml(std::string_view text) {
  constexpr int kMostDepth = 16;
  int depth = 0;
  for (std::size_t at = text.find('<', 1); at != kNowhere; at = text.find('<', at + 1)) {
    const std::size_t end = text.find_first_of("<>'!", at + 1);
    if (end == kNowhere || text[end] != '>') return at;
    const std::string_view tag = text.substr(at, end - at);
    depth += tag.starts_with("</") ? -1 : 1;
    if (depth < 0 || depth > kMostDepth || std::ranges::count(tag, '"') % 2 != 0 || tag.find("\"binary\"") != kNowhere)
      return at;
  }
  return depth == 0 && text[text.find_last_not_of(" \t\r\n")] == '>' ? kNowhere : text.size();
}

/// Only names have escapes, which the parser would not follow in a key, so counting brackets gives the depth.
std::size_t screen_json(const std::string& text) {
  constexpr int kMostDepth = 16;
  int depth = 0;
  for (std::size_t at = 0; (at += std::strcspn(&text[at], "\"/[]{}")) < text.size(); ++at) {
    if (text[at] == '"') {
      const std::string_view before = std::string_view(text).substr(0, text.find_last_not_of(' ', at - 1) + 1);
      if (text.compare(at + 1, 8, "$base64$") == 0) return at;
      at += 1 + std::strcspn(&text[at + 1], "\"\\\n");
      while (text[at] == '\\' && text[at + 1] != '\n' && before.ends_with("\"value\":"))
        at += 2 + std::strcspn(&text[at + 2], "\"\\\n");
      if (text[at] != '"') return at;
    } else {
      depth += text[at] == '[' || text[at] == '{' ? 1 : -1;
      if (text[at] == '/' || text[at] == '\0' || depth > kMostDepth) return at;
      if (depth == 0) return text.find_first_not_of(" \t\r\n", at + 1);
    }
  }
  return text.size();
}

constexpr std::string_view kGzipStart = "\x1f\x8b";

std::string plain_text_of(const std::filesystem::path& path) {
  std::string text = read_file(path);
  if (text.starts_with(kGzipStart) && text.size() > 4) text = gunzip(path, text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

/// Not a cascade or a camera's calibration, which OpenCV writes too.
bool is_face_model(std::string_view start, const std::filesystem::path& file) try {
  const std::string text = start.starts_with(kGzipStart) ? plain_text_of(file).substr(0, 1024) : std::string(start);
  return syntax_of(text) && (text.contains("num_components") || text.contains("grid_x"));
} catch (const Error&) {
  return false;
}

}  // namespace

std::optional<OpenCvSyntax> syntax_of(std::string_view text) {
  if (text.starts_with("%YAML")) return OpenCvSyntax::yaml;
  if (text.starts_with("<?xml")) return OpenCvSyntax::xml;
  return text.starts_with('{') ? std::optional(OpenCvSyntax::json) : std::nullopt;
}

bool is_gzip_name(const std::filesystem::path& path) { return lower_case(path.extension()) == ".gz"; }

std::string format_extension(const std::filesystem::path& path) {
  return lower_case((is_gzip_name(path) ? path.stem() : path).extension());
}

std::string read_opencv_text(const std::filesystem::path& path) {
  const std::string source = path.string();
  std::error_code unknown;
  if (const std::uintmax_t bytes = std::filesystem::file_size(path, unknown); !unknown) check_size(source, bytes);
  if (std::filesystem::is_character_file(path, unknown)) throw ModelError(source, "is a device; name a model file");
  std::string text = plain_text_of(path);
  const std::optional<OpenCvSyntax> syntax = syntax_of(text);
  if (!syntax)
    throw ModelError(source, "is not OpenCV's YAML, XML or JSON; use a file from a face recogniser's write()");
  text = without_base64(std::move(text), *syntax);
  if (!text.ends_with('\n')) text += '\n';
  const bool yaml = syntax == OpenCvSyntax::yaml;
  std::array<std::size_t, 3> found{};
  parallel_for(found.size(), [&](std::size_t screen) {
    if (screen == 0)
      found[0] = yaml ? screen_yaml_depth(text) : syntax == OpenCvSyntax::xml ? screen_xml(text) : screen_json(text);
    if (screen == 1) found[1] = screen_controls(text);
    if (screen == 2) found[2] = yaml ? screen_yaml_lines(text) : kNowhere;
  });
  if (const std::size_t odd = std::ranges::min(found); odd != kNowhere) {
    throw ModelError(source, std::format("is cut short, nested past the limit, or not as OpenCV writes a face model, "
                                         "at line {}; write it again with OpenCV",
                                         1 + std::ranges::count(std::string_view(text).substr(0, odd), '\n')));
  }
  return text;
}

void write_opencv_text(const std::filesystem::path& path, std::string_view text) {
  check_replaceable(path, {"an OpenCV face model", is_face_model});
  PendingFile file(path, PendingFile::Access::owner_only);
  if (is_gzip_name(path)) {
    file.append(deflate::pack(deflate::kGzip, 3, std::as_bytes(std::span(text))));
  } else {
    file.append(text);
  }
  file.flush();
  file.commit();
}

}  // namespace facespace
