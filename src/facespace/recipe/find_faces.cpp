#include <algorithm>
#include <cmath>
#include <tuple>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/detect/detector.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/warp.hpp"
#include "facespace/recipe/face_cutter.hpp"

namespace facespace {
namespace {

std::size_t box_area(const Face& face) { return face.box.width * face.box.height; }

Face mapped_face(Face face, const Affine& map, Size picture) {
  const auto corner = [&](std::size_t x, std::size_t y) {
    const Point point = map(Point{static_cast<double>(x), static_cast<double>(y)});
    const auto inside = [](double value, std::size_t length) {
      return static_cast<std::size_t>(std::clamp(std::round(value), 0.0, static_cast<double>(length - 1)));
    };
    return std::pair(inside(point.x, picture.width), inside(point.y, picture.height));
  };
  const auto [left, top] = corner(face.box.x, face.box.y);
  const auto [right, bottom] = corner(face.box.x + face.box.width - 1, face.box.y + face.box.height - 1);
  face.box = {left, top, right - left + 1, bottom - top + 1};
  for (Point& eye : face.eyes.value()) eye = map(eye);
  face.mouth = map(face.mouth.value());
  return face;
}

bool is_photo_file(const Entry& entry) try {
  constexpr std::size_t kLargestSureCrop = std::size_t{128} * 128, kPictureOverFace = 3;
  constexpr Shape kEnough{{160, 160}};  // Lets a large JPEG shrink while it is decoded.
  const std::string bytes = read_file(std::get<std::filesystem::path>(entry.content));
  if (peek_size(bytes, entry.source).area() <= kLargestSureCrop) return false;
  const Image picture = decode_for_shape(bytes, entry.source, kEnough).image;
  const std::vector<Face> faces = Detector::built_in().detect(picture);
  return !faces.empty() && std::ranges::all_of(faces, [&](const Face& face) {
    return kPictureOverFace * box_area(face) < picture.shape.size.area();
  });
} catch (const DataError&) {  // Loading will name it.
  return false;
} catch (const FileError&) {
  return false;
}

}  // namespace

// Searches a small copy with a margin. So few windows are tried that a lower score can be trusted.
std::vector<Face> find_close_up(const Image& picture) {
  constexpr std::size_t kSide = 112, kCanvas = 176, kLeastSide = 16;
  constexpr double kThreshold = -0.5;
  const Size size = picture.shape.size;
  const auto [shorter, longer] = std::minmax(size.width, size.height);
  if (shorter < kLeastSide || longer > 2 * shorter) return {};
  const double step = std::sqrt(static_cast<double>(size.area())) / kSide;
  const auto origin = [&](std::size_t length) { return (static_cast<double>(length - 1) - step * (kCanvas - 1)) / 2; };
  const Affine map = Affine::similarity(step, 0, {origin(size.width), origin(size.height)});
  std::vector<Face> faces = Detector::built_in().detect(
      warp_affine(picture, map, {kCanvas, kCanvas}), {.min_size = kSide * 6 / 10, .threshold = kThreshold, .top = 1});
  for (Face& face : faces) face = mapped_face(face, map, size);
  return faces;
}

std::vector<Face> find_faces(const Image& picture) {
  std::vector<Face> faces = Detector::built_in().detect(picture);
  std::ranges::stable_sort(faces, std::greater(), box_area);
  return faces.empty() ? find_close_up(picture) : faces;
}

bool look_like_photos(std::span<const Entry> entries) {
  constexpr std::size_t kDrawn = 9;
  // Drawn by the end of the path, so that the draw stays the same when the folder moves.
  std::vector<std::tuple<std::size_t, std::string_view, const Entry*>> files;
  for (const Entry& entry : entries) {
    if (!std::holds_alternative<std::filesystem::path>(entry.content)) return false;
    const std::string name = entry.label.value_or("") + entry.source.substr(entry.source.rfind('/') + 1);
    files.emplace_back(std::hash<std::string>()(name), entry.source, &entry);
  }
  const std::size_t drawn = std::min(kDrawn, files.size());
  std::ranges::partial_sort(files, files.begin() + static_cast<std::ptrdiff_t>(drawn));
  std::size_t photos = 0;
  for (std::size_t i = 0; i < drawn && 2 * photos < drawn && 2 * (i - photos) <= drawn; ++i) {
    photos += is_photo_file(*std::get<const Entry*>(files[i])) ? 1 : 0;
  }
  return photos != 0 && 2 * photos >= drawn;
}

}  // namespace facespace
