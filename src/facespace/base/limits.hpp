#pragma once

#include <cstddef>

/// Input past one of these is refused before any large allocation. docs/limits.md lists them.
namespace facespace::limits {

inline constexpr std::size_t kImagePixels = 128'000'000;
inline constexpr std::size_t kImageSide = 65'535;
inline constexpr std::size_t kDimensions = 1U << 24;  ///< Values in one sample.
inline constexpr std::size_t kSamples = 100'000'000;
inline constexpr std::size_t kFrameBytes = 1U << 28;  ///< Of one frame in a video stream.
inline constexpr double kMagnitude = 1e15;            ///< Of one value; sums of squares then stay finite in float32.
inline constexpr std::size_t kFileBytes = 1U << 31;   ///< Of a file that is read whole: a picture or a text.
inline constexpr std::size_t kLineBytes = 1U << 26;   ///< Of one row of a table.
inline constexpr std::size_t kColumns = 2'000'000;    ///< Cells in one row of a table.
inline constexpr std::size_t kFolderDepth = 100;

}  // namespace facespace::limits
