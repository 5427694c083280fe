#pragma once

#include <functional>

#include "facespace/store/model_file.hpp"
#include "facespace/store/sqlite.hpp"

namespace facespace {

/// Opens one more connection to the same database.
using Connect = std::function<sqlite::Database()>;

/// As load_archive(). Threads share a large file, each through a connection of its own.
[[nodiscard]] Archive read_parts(const Connect& connect, std::size_t file_size, const ExtentOfName& wanted = {});

}  // namespace facespace
