#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Person p has the gallery's rows from starts[p] up to starts[p + 1].
namespace facespace {

using Places = std::vector<std::uint32_t>;

/// The people that ascending rows belong to.
struct RowGroups {
  RowGroups(std::span<const std::uint32_t> rows, std::span<const std::size_t> all_starts);

  Places people;
  std::vector<std::size_t> starts;  ///< Among `rows`.
};

/// Ascending places of low finite `values`, which belong to ascending `rows`: the `count` lowest, the lowest of
/// each of the first `people`, and some that are not the leader's, so that a rival is measured as carefully.
[[nodiscard]] Places shortlist(std::span<const float> values, std::span<const std::uint32_t> rows,
                               std::span<const std::size_t> starts, std::size_t count, std::size_t people);

}  // namespace facespace
