#pragma once

#include <span>
#include <string_view>

#include "facespace/store/archive.hpp"

namespace facespace::fuzz {

inline constexpr std::size_t kEditBytes = 5;

/// A copy of `archive` with one change for each kEditBytes of `script`. Some changes borrow from `others`.
[[nodiscard]] Archive edited(const Archive& archive, std::string_view script, std::span<const Archive> others);

}  // namespace facespace::fuzz
