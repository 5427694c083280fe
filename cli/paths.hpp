#pragma once

#include <string>

#include "verb.hpp"

namespace facespace::cli {

/// Gives `guard` the paths that the command line holds, and refuses an output that cannot be written, so that no
/// long work is done in vain. Throws FileError or OptionError.
void guard_paths(const Usage& usage, OutputGuard& guard);

// These throw OptionError.
void check_picture_name(const std::string& output);
void check_folder_name(const std::string& output);

}  // namespace facespace::cli
