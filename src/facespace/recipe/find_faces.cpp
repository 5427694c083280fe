#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "facespace/base/files.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/random.hpp"
#include "facespace/detect/detector.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/warp.hpp"
#include "facespace/recipe/face_cutter.hpp"

namespace facespace {
namespace {

Face mapped_face(Face face, const Affine& map, Size picture) {
  const auto corner = [&](std::size_t x, std::size_t y) {
    const Point point = map(Point{static_cast<double>(x), static_cast<double>(y)});
    const auto inside = [](double value, std::size_t length) {
      return static_cast<std::size_t>(std::clamp(std::round(value), 0.0, static_cast<double>(length - 1)));
    };
    return std::pair(inside(point.x, picture.width), inside(point.y, picture.height));
  };
  const auto [x0, y0] = corner(face.box.x, face.box.y);
  const auto [x1, y1] = corner(face.box.x + face.box.width - 1, face.box.y + face.box.height - 1);
  const auto [left, right] = std::minmax(x0, x1);
  const auto [top, bottom] = std::minmax(y0, y1);
  face.box = {left, top, right - left + 1, bottom - top + 1};
  for (Point& eye : face.eyes.value()) eye = map(eye);
  face.mouth = map(face.mouth.value());
  return face;
}

/// From a picture that turn_upright() has turned by `orientation`, back to the one of `size`.
Affine before_turning(int orientation, Size size) {
  const Point last{static_cast<double>(size.width - 1), static_cast<double>(size.height - 1)};
  if (orientation == 6) return {{0, -1}, {1, 0}, {0, last.y}};
  if (orientation == 8) return {{0, 1}, {-1, 0}, {last.x, 0}};
  return {{-1, 0}, {0, -1}, last};
}

/// The turn in which a small copy shows a face best, if that scores above `least`.
std::optional<int> likely_turn(const Image& picture, double least) {
  constexpr std::size_t kLeastSide = 160, kMostSide = 480, kSmallestFace = 24;
  const Size size = picture.shape.size;
  const std::size_t side = std::min(size.width, size.height);
  if (side < kSmallestFace) return std::nullopt;
  const std::size_t wanted = std::min(side, std::clamp(side / 2, kLeastSide, kMostSide));
  const Image small = conform(picture, {{size.width * wanted / side, size.height * wanted / side}});
  std::optional<int> best;
  for (const int orientation : {6, 8, 3}) {
    const double score = best_score(
        Detector::built_in().detect(turn_upright(small, orientation), {.min_size = kSmallestFace, .top = 1}));
    if (score <= least) continue;
    least = score;
    best = orientation;
  }
  return best;
}

/// Largest first.
std::vector<Face> detect_in_any_turn(const Image& picture, const DetectOptions& options) {
  constexpr double kSurelyUpright = 2 * kSureFace;  // A face upside down can pass for a poor upright one.
  std::vector<Face> faces = Detector::built_in().detect(picture, options);
  const double needed = std::max(kSureFace, 2 * best_score(faces));
  const std::optional<int> turn = best_score(faces) < kSurelyUpright ? likely_turn(picture, needed / 2) : std::nullopt;
  if (turn) {
    std::vector<Face> turned = Detector::built_in().detect(turn_upright(picture, *turn), options);
    for (Face& face : turned) face = mapped_face(face, before_turning(*turn, picture.shape.size), picture.shape.size);
    if (best_score(turned) >= needed) faces = std::move(turned);
  }
  std::ranges::stable_sort(faces, std::greater(), box_area);
  return faces;
}

/// The share of a picture that its face's box stays below if it is a photo. The larger a picture is, the less
/// likely it was cut for a recogniser.
double room_of_photo(Size size) {
  constexpr std::size_t kSmall = std::size_t{128} * 128, kLarge = std::size_t{256} * 256;
  return size.area() <= kSmall ? 0 : size.area() <= kLarge ? 0.5 : 0.75;
}

bool is_photo(const Entry& entry) try {
  constexpr Shape kEnough{{160, 160}};  // Lets a large JPEG shrink while it is decoded.
  if (std::holds_alternative<Samples>(entry.content)) return false;
  const auto* path = std::get_if<std::filesystem::path>(&entry.content);
  const std::string bytes = path != nullptr ? read_file(*path) : std::string();
  const double room =
      room_of_photo(path != nullptr ? peek_size(bytes, entry.source) : std::get<Image>(entry.content).shape.size);
  if (room == 0) return false;
  const Image picture =
      path != nullptr ? decode_for_shape(bytes, entry.source, kEnough).image : picture_for(entry, kEnough);
  const std::vector<Face> faces = detect_in_any_turn(picture, {});
  return !faces.empty() &&
         static_cast<double>(box_area(faces.front())) < room * static_cast<double>(picture.shape.size.area());
} catch (...) {
  std::ignore = failure_message(entry);  // Loading will name it.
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

std::vector<Face> find_faces(const Image& picture, std::optional<std::size_t> min_size) {
  const std::vector<Face> faces = detect_in_any_turn(picture, {.min_size = min_size});
  return faces.empty() ? find_close_up(picture) : faces;
}

// Draws until one side has a clear lead, so that the verdict hardly depends on the names or the order.
bool look_like_photos(std::span<const Entry> entries) {
  constexpr int kClearLead = 7;
  constexpr std::size_t kMostDrawn = 200;
  const std::size_t most = std::min(kMostDrawn, entries.size());
  const std::vector<std::size_t> draw = Random(0).choose(most, entries.size());
  std::atomic<int> lead = 0;
  for (std::size_t done = 0; done < most && std::abs(lead) < kClearLead;) {
    const std::size_t count = std::min<std::size_t>(kClearLead - std::abs(lead), most - done);
    parallel_for(count, [&](std::size_t i) { lead += is_photo(entries[draw[done + i]]) ? 1 : -1; });
    done += count;
  }
  return !entries.empty() && lead >= 0;
}

}  // namespace facespace
