#pragma once

#include "facespace/recognize/gallery.hpp"

namespace facespace {

inline constexpr const char* kBlankProblem = "is blank or only noise, so it shows nobody; take it again";

/// Whether a crop is flat or mere noise, as a covered or failed camera gives. Never so for vectors.
[[nodiscard]] bool is_blank(SamplesView crop, const Layout& layout);

/// Whether most of a draw of `crops` are far from blank. Otherwise that is just what these samples are like.
[[nodiscard]] bool shows_something(SamplesView crops, const Layout& layout);

/// Moves the blank samples of `decoded` among its failures.
void refuse_blanks(const Collection& images, Dataset& decoded);

/// Names those of the gallery's pictures that are much blurrier than most of `usual`, as enlarged thumbnails also are.
void note_blurry(const Gallery& gallery, SamplesView usual, std::vector<std::string>& notes);

}  // namespace facespace
