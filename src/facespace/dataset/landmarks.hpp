#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "facespace/dataset/collection.hpp"

namespace facespace {

/// Points in the file's order. In memory they are always in 0-based pixels of the upright picture.
using Landmarks = std::vector<Point>;

inline constexpr std::size_t kMostLandmarks = 2000;

/// Named as the files' extensions.
enum class LandmarkFormat {
  pts,  ///< iBUG and am_tools. Pixels count from 1, but from 0 with BioID's 20 points.
  asf,  ///< AAM-API. Shares of the picture's width and height.
  tem,  ///< Psychomorph and WebMorph. Pixels count from 0. The curves after the points are not kept.
  csv,  ///< A row of x and y for each point, or one row for all. Pixels count from 0.
  eye,  ///< BioID. Two points: the person's left eye, which is on the picture's right, comes first.
};
[[nodiscard]] std::span<const std::string_view> names_of(LandmarkFormat);

/// Reads the format that the extension names. `picture` is the size of the picture that the points lie in.
/// Throws FileError, and DataError with the line if the file is damaged or a point is not finite.
[[nodiscard]] Landmarks read_landmarks(const std::filesystem::path& path, Size picture);

/// Replaces `path` in one step, in the format that its extension names. Throws OptionError for another
/// extension, DataError if the format cannot hold the points, and FileError.
void write_landmarks(const std::filesystem::path& path, std::span<const Point> points, Size picture);

/// For "a.jpg", the file "a.EXT" or "a.jpg.EXT" of the earliest LandmarkFormat that has one.
[[nodiscard]] std::optional<std::filesystem::path> landmark_file_beside(const std::filesystem::path& picture);

/// The points in the entry's columns x0, y0, x1... (or from x1 on) if it is from a list that has them, else
/// those in the file beside it, else nothing. Throws as read_landmarks() does.
[[nodiscard]] std::optional<Landmarks> landmarks_of(const Entry& entry, Size picture);

/// Makes landmarks_of() give these points, by putting them in the entry's columns.
void set_landmarks(Entry& entry, std::span<const Point> points);

}  // namespace facespace
