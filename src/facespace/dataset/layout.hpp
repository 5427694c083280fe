#pragma once

#include "facespace/dataset/dataset.hpp"

// Internal: the choice of one layout for entries of many sizes.
namespace facespace::input {

/// The size that occurs most often, not counting empty ones. Of several, the middle one by area.
[[nodiscard]] std::optional<Size> commonest_size(std::span<const Size> sizes);

/// The pictures' commonest size by their headers, or by a few of them if those agree.
[[nodiscard]] std::optional<Size> likely_size(std::span<const Entry> entries);

/// The layout for pictures that are mostly of size `usual`.
[[nodiscard]] Layout picture_layout(Size usual, const LoadOptions& options);

/// The layout of the commonest vectors, with the first headings that any of them has.
[[nodiscard]] Layout vector_layout(std::span<const Entry> entries);

/// The layout that a few of the entries suggest, for estimates.
[[nodiscard]] Layout likely_layout(std::span<const Entry> entries, const LoadOptions& options);

}  // namespace facespace::input
