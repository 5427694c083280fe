#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace facespace::cli {

/// What the last of `words` may become, as lines of "word<TAB>description". None means a file's name.
[[nodiscard]] std::string completions(const Commands& commands, std::vector<std::string> words);

}  // namespace facespace::cli
