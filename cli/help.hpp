#pragma once

#include <string>

#include "commands.hpp"

// Each text fits the terminal's width and ends in a line break.
namespace facespace::cli {

/// Every command in a line.
[[nodiscard]] std::string overview(const Commands& commands);
/// What a command needs, and its examples.
[[nodiscard]] std::string short_help(const Usage& usage);
[[nodiscard]] std::string full_help(const Usage& usage);

}  // namespace facespace::cli
