#pragma once

#include <string>
#include <string_view>

// Users' text. It is UTF-8, but a file's name may hold stray bytes that are not, and these are kept.
namespace facespace {

/// With each accent joined to its letter (NFC), which is how labels are stored and compared.
[[nodiscard]] std::string composed(std::string text);
/// With accents after their letters (NFD), as macOS names files.
[[nodiscard]] std::string decomposed(std::string text);

/// Whether it holds nothing but spaces and invisible characters.
[[nodiscard]] bool is_blank(std::string_view text);

/// Valid UTF-8, in which each stray byte is spelled like \xe9, so that texts which differ stay different.
[[nodiscard]] std::string with_bytes_spelled(std::string_view text);
/// The reverse. Text that with_bytes_spelled() cannot have made stays as it is.
[[nodiscard]] std::string with_bytes_restored(std::string_view text);

/// As with_bytes_spelled(), and with '?' for each character that steers a terminal or the direction of writing.
[[nodiscard]] std::string printable(std::string_view text, bool keep_lines = false);
/// Lines of JSON with such characters as escapes like \u202e.
[[nodiscard]] std::string printable_json(std::string_view lines);

/// By its byte-order mark.
[[nodiscard]] inline bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

}  // namespace facespace
