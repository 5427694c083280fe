#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/output_guard.hpp"
#include "facespace/image/frames.hpp"
#include "facespace/recognize/recognizer.hpp"

// Drawn copies of photos, and video on standard input.
namespace facespace::cli {

/// Where --draw puts each entry's copy: `target` itself if it is a picture's name, else a file in that
/// folder; nowhere if it is empty. Throws OptionError, and FileError if an input would be overwritten.
[[nodiscard]] std::vector<std::filesystem::path> drawing_paths(const std::string& target,
                                                               std::span<const Entry> entries, OutputGuard& guard);
/// Writes to each path what `draw` gives for its index, if anything.
void write_drawings(std::span<const std::filesystem::path> paths,
                    const std::function<std::optional<Image>(std::size_t)>& draw);

/// Calls `visit` for each frame on standard input as it comes. Returns how many could not be read or used.
std::size_t for_each_frame(bool colour, const std::function<void(const VideoFrame&)>& visit);

/// Answers each frame on standard input as it comes, and draws it into `folder` unless that is empty. Returns
/// how many could not be read.
std::size_t identify_stream(const Recognizer& model, const QueryOptions& options, const std::string& folder,
                            OutputGuard& guard, bool json);

}  // namespace facespace::cli
