#include "facespace/base/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <format>
#include <memory>
#include <new>
#include <optional>

namespace facespace {
namespace {

using CodePoint = utf8proc_int32_t;
constexpr CodePoint kStrayByte = -1;

const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Removes the first character, or stray byte, from `text`.
CodePoint take_character(std::string_view& text) {
  CodePoint character = kStrayByte;
  text.remove_prefix(
      std::max<utf8proc_ssize_t>(utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &character), 1));
  return character;
}

/// Spells stray bytes, and replaces each character but printable ASCII for which `replacement` gives a text.
std::string respelled(std::string_view text, const auto& replacement) {
  std::string result;
  result.reserve(text.size());
  for (;;) {
    const auto plain = static_cast<std::size_t>(
        std::ranges::find_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }) - text.begin());
    result += text.substr(0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return result;
    const std::string_view before = text;
    const CodePoint character = take_character(text);
    if (character == kStrayByte) {
      result += std::format("\\x{:x}", static_cast<unsigned char>(before[0]));
    } else if (const std::optional<std::string> other = replacement(character)) {
      result += *other;
    } else {
      result += before.substr(0, before.size() - text.size());
    }
  }
}

/// Controls, line separators, and Unicode's Bidi_Control. The joiners that some scripts need are not among them.
bool steers_display(CodePoint c) {
  return utf8proc_category(c) == UTF8PROC_CATEGORY_CC || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

std::string in_normal_form(std::string text, utf8proc_option_t form) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t length = utf8proc_map(unsigned_bytes(text), std::ssize(text), &bytes, form);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (length == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (length >= 0) text.assign(reinterpret_cast<const char*>(bytes), length);
  return text;
}

}  // namespace

std::string composed(std::string text) { return in_normal_form(std::move(text), UTF8PROC_COMPOSE); }
std::string decomposed(std::string text) { return in_normal_form(std::move(text), UTF8PROC_DECOMPOSE); }

bool is_blank(std::string_view text) {
  while (!text.empty()) {
    const CodePoint character = take_character(text);
    if (character == kStrayByte) return false;
    const utf8proc_category_t category = utf8proc_category(character);
    if (category < UTF8PROC_CATEGORY_ZS || category > UTF8PROC_CATEGORY_CF) return false;
  }
  return true;
}

std::string with_bytes_spelled(std::string_view text) {
  return respelled(text, [](CodePoint) { return std::optional<std::string>(); });
}

std::string with_bytes_restored(std::string_view text) {
  std::string result(text);
  for (std::size_t at = 0; (at = result.find("\\x", at)) != std::string::npos && at + 4 <= result.size(); ++at) {
    unsigned char byte = 0;
    std::from_chars(&result[at + 2], &result[at + 4], byte, 16);
    if (byte >= 0x80) result.replace(at, 4, 1, static_cast<char>(byte));
  }
  if (result.size() != text.size() && with_bytes_spelled(result) != text) result = text;
  return result;
}

std::string printable(std::string_view text, bool keep_lines) {
  return respelled(text, [&](CodePoint c) {
    return steers_display(c) && !(keep_lines && c == '\n') ? std::optional<std::string>("?") : std::nullopt;
  });
}

std::string printable_json(std::string_view lines) {
  return respelled(lines, [](CodePoint c) {
    return steers_display(c) && c != '\n' ? std::optional(std::format("\\u{:04x}", c)) : std::nullopt;
  });
}

}  // namespace facespace
