#pragma once

#include <span>
#include <string>
#include <vector>

#include "facespace/base/unicode.hpp"

namespace facespace {

/// Printable lines in aligned columns. A cell that is far longer than most of its column shifts only its own row.
[[nodiscard]] std::string format_table(std::span<const std::vector<std::string>> rows);

}  // namespace facespace
