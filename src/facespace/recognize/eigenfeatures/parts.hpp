#pragma once

#include <array>
#include <optional>
#include <vector>

#include "facespace/detect/face.hpp"
#include "facespace/image/image.hpp"

// How the eigenfeature method sees a picture: as a grid of cells, each with the strength of its edges in four
// directions, and as parts of that grid.
namespace facespace::eigenfeature {

inline constexpr Size kGrid{24, 30};
inline constexpr std::size_t kDirections = 4;
/// How many cells a part may move each way, and the places that this gives it.
inline constexpr std::size_t kReach = 2;
inline constexpr std::size_t kPlaces = (2 * kReach + 1) * (2 * kReach + 1);
inline constexpr std::size_t kUsualPlace = kPlaces / 2;

/// The two eyes, the nose and the mouth come first among the parts.
inline constexpr std::size_t kFeatures = 4;
inline constexpr std::size_t kMeasurements = kFeatures * (kFeatures - 1) / 2;

/// The features, around these eyes and mouth in a picture of `size`; then the whole face, and tiles that
/// cover it.
[[nodiscard]] std::vector<Box> parts_around(const std::array<Point, 3>& marks, Size size);

[[nodiscard]] inline std::size_t values_in(const Box& part) { return part.width * part.height * kDirections; }

/// A picture's cells, with a margin of kReach.
class Cells {
 public:
  Cells() = default;
  explicit Cells(const Image& picture);

  /// Fills `values` with the part at one of its places, with mean 0 and length 1; less if it is nearly flat.
  void read(const Box& part, std::size_t place, std::span<float> values) const;
  /// The part at each place, a row each.
  [[nodiscard]] Matrix<float> read_all(const Box& part) const;

 private:
  Matrix<float> cells_;
};

/// The part's centre, in cells, where it looks most like `usual`. `views` is from read_all().
[[nodiscard]] Point locate(const Box& part, ConstView<float> views, std::span<const double> usual);

}  // namespace facespace::eigenfeature
