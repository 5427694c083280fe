#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "facespace/base/error.hpp"

namespace facespace {

/// A word is none of the names that may stand in its place.
class UnknownName : public OptionError {
 public:
  UnknownName(const std::string& message, std::vector<std::string> names)
      : OptionError(message), names(std::move(names)) {}

  std::vector<std::string> names;
};

/// Only A to Z change, whatever the locale.
[[nodiscard]] std::string lower_case(std::string text);

/// The name that `word` most likely misspells or cuts short, if any comes close.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view word, std::span<const std::string> names);

}  // namespace facespace
