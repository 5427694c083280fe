#include "facespace/interchange/opencv_base64.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "facespace/base/parallel.hpp"

namespace facespace {
namespace {

constexpr const char* kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

/// What begins a block, and what is to stand around its numbers instead.
struct BlockForm {
  std::string_view mark;
  std::string_view opening;
  std::string_view closing;
};
/// By OpenCvSyntax.
constexpr std::array<BlockForm, 3> kBlockForms{
    {{": !!binary |", ": [", "]"}, {" type_id=\"binary\">", ">", ""}, {": \"$base64$", ": [", "]"}}};

/// Passes over white space and padding.
std::string base64_bytes(std::string_view digits) {
  static constexpr auto kValues = [] {
    std::array<int, 256> values{};
    values.fill(-1);
    for (int i = 0; i < 64; ++i) values[static_cast<unsigned char>(kBase64Digits[i])] = i;
    return values;
  }();
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const unsigned char digit : digits) {
    if (kValues[digit] < 0) continue;
    bits = bits << 6 | kValues[digit];
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

template <class T>
std::string decimal_list(std::string_view bytes) {
  std::string text;
  for (; bytes.size() >= sizeof(T); bytes.remove_prefix(sizeof(T))) {
    T value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof(T));
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr).push_back(' ');
  }
  return text;
}

/// A block begins with the type of its values, such as "1d", padded with spaces.
std::string block_as_list(std::string_view digits) {
  constexpr std::size_t kHeaderBytes = 24;
  const std::string bytes = base64_bytes(digits);
  if (bytes.size() < kHeaderBytes) return {};
  const std::string_view values = std::string_view(bytes).substr(kHeaderBytes);
  const char type = bytes[std::strspn(bytes.c_str(), "0123456789")];
  if (type == 'd') return decimal_list<double>(values);
  if (type == 'f') return decimal_list<float>(values);
  return type == 'i' ? decimal_list<std::int32_t>(values) : "";
}

/// Where the digits from `first` on end: in YAML and XML, after the last line that holds nothing else.
std::size_t block_end(const std::string& text, std::size_t first, OpenCvSyntax syntax) {
  if (syntax == OpenCvSyntax::json) return first + std::strspn(&text[first], kBase64Digits);
  for (std::size_t at = first;; first = ++at) {
    at += std::strspn(&text[at], " \t");
    at += std::strspn(&text[at], kBase64Digits);
    if (text[at] == '\r') ++at;
    if (text[at] != '\n') return first;
  }
}

}  // namespace

std::string without_base64(std::string text, OpenCvSyntax syntax) {
  constexpr std::size_t kFirstMatrixWithin = 4096;
  const BlockForm& form = kBlockForms.at(std::to_underlying(syntax));
  if (!std::string_view(text).substr(0, kFirstMatrixWithin).contains(form.mark)) return text;
  std::vector<std::string_view> outline;
  std::vector<std::string_view> blocks;
  std::size_t copied = 0;
  for (std::size_t at = text.find(form.mark); at != std::string::npos;
       at = text.find(form.mark, std::max(at + 1, copied))) {
    const std::string_view before = std::string_view(text).substr(copied, at - copied);
    const std::size_t first = at + form.mark.size();
    const std::size_t end = block_end(text, first, syntax);
    if (end == first) continue;  // The mark is part of a name.
    outline.push_back(before);
    blocks.push_back(std::string_view(text).substr(first, end - first));
    copied = end + (syntax == OpenCvSyntax::json && text[end] == '"' ? 1 : 0);
  }
  std::vector<std::string> lists(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t i) { lists[i] = block_as_list(blocks[i]); });
  std::string result;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    result.append(outline[i]).append(form.opening).append(std::exchange(lists[i], {})).append(form.closing);
    result.append(std::ranges::count(blocks[i], '\n'), '\n');
  }
  result.append(text, copied);
  return result;
}

}  // namespace facespace
