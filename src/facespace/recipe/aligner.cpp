#include "facespace/recipe/aligner.hpp"

#include <algorithm>

#include "facespace/base/error.hpp"
#include "facespace/image/warp.hpp"

namespace facespace {

std::span<const std::string_view> names_of(Warp /*unused*/) {
  static constexpr std::array<std::string_view, 2> kNames{"similarity", "affine"};
  return kNames;
}

std::array<Point, 3> standard_places(Size size) {
  // The face, from forehead to chin and ear to ear, is taken to be 2.4 by 2.8 eye distances.
  const auto width = static_cast<double>(size.width), height = static_cast<double>(size.height);
  const double unit = std::min(width / 2.4, height / 2.8);
  const auto place = [&](double x, double y) { return Point{(width - 1) / 2 + x * unit, (height - 1) / 2 + y * unit}; };
  return {place(-0.5, -0.3), place(0.5, -0.3), place(0, 0.8)};
}

Image EyeAligner::crop(const Image& photo, const Face& face, Size size) const {
  if (warp_ == Warp::affine && !face.mouth) {
    throw DataError("has no mouth position, which an affine warp needs; give one, or use --warp similarity");
  }
  const std::array<Point, 3> places = places_.value_or(standard_places(size));
  const std::array<Point, 3> found{face.eyes.value()[0], face.eyes.value()[1], face.mouth.value_or(Point{})};
  const std::size_t known = face.mouth ? 3 : 2;
  const std::optional<Affine> map =
      warp_ == Warp::affine ? affine_between(places, found)
                            : similarity_between(std::span(places).first(known), std::span(found).first(known));
  if (!map) throw DataError("has its eyes and mouth in one place or on one line; correct them");
  return warp_affine(photo, *map, size);
}

}  // namespace facespace
