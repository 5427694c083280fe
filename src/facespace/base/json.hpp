#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "facespace/base/unicode.hpp"

namespace facespace {

using Json = nlohmann::ordered_json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json with_strings_spelled(const Json& value) {
  if (value.is_string()) return with_bytes_spelled(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    (value.is_array() ? result.emplace_back() : result[with_bytes_spelled(key)]) = with_strings_spelled(item);
  }
  return result;
}

/// With its line break, and safe to show. Bytes that are not UTF-8 are spelled as by with_bytes_spelled().
inline std::string json_line(const Json& value) try {
  return printable_json(value.dump()) + '\n';
} catch (const Json::type_error&) {
  return printable_json(with_strings_spelled(value).dump()) + '\n';
}

}  // namespace facespace
