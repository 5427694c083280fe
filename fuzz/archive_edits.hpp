#pragma once

#include <span>
#include <string_view>

#include "facespace/store/archive.hpp"

namespace facespace::fuzz {

/// A copy of `archive` with one change for every five bytes of `script`. Some changes borrow from `others`.
[[nodiscard]] Archive edited(const Archive& archive, std::string_view script, std::span<const Archive> others);

}  // namespace facespace::fuzz
