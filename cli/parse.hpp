#pragma once

#include <string>
#include <vector>

#include "verb.hpp"

namespace facespace::cli {

/// Fills the targets of `usage` from the words after the command's name. Throws OptionError.
void parse(const Usage& usage, const std::vector<std::string>& words);

}  // namespace facespace::cli
