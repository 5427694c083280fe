#include "facespace/synthesis/canvas.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "facespace/appearance/entries.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/synthesis/pixels.hpp"

namespace facespace::synthesis {
using namespace appearance;
namespace {

Bounds with_surroundings(const Bounds& face) { return {face.low - Point{0.3, 0.65}, face.high + Point{0.3, 0.2}}; }

class LandmarkStudio final : public Studio {
 public:
  LandmarkStudio(std::span<const Entry> entries, std::size_t face_size)
      : canvas_(mean_shape(read_annotations(entries).shapes), face_size) {}

  [[nodiscard]] Blend blend_of(const Entry& entry) const override {
    const Image picture = whole_picture(entry, true);
    return canvas_.blend_of(picture, required_landmarks(entry, picture.shape.size));
  }
  [[nodiscard]] Synthetic picture_of(const Blend& blend) const override { return canvas_.picture_of(blend); }
  [[nodiscard]] cv::Mat within_face(const cv::Mat& change) const override { return canvas_.within_face(change); }

 private:
  Canvas canvas_;
};

}  // namespace

Canvas::Canvas(Landmarks mean, std::size_t face_size)
    : mean_(std::move(mean)),
      window_(with_surroundings(bounds_of(mean_)), static_cast<double>(face_size)),
      frame_(window_.to_pixels(pinned(mean_)), triangulate(pinned(mean_)), window_.size) {}

Landmarks Canvas::pinned(Landmarks shape) const {
  constexpr int kPinsPerSide = 3;
  const Landmarks corners = window_.to_pixels.inverse()(bounds_of(window_.size).grown(0.5).corners());
  for (std::size_t side = 0; side < corners.size(); ++side) {
    const Point along = corners[(side + 1) % corners.size()] - corners[side];
    for (int pin = 0; pin < kPinsPerSide; ++pin) shape.push_back(corners[side] + 1.0 * pin / kPinsPerSide * along);
  }
  return shape;
}

Blend Canvas::blend_of(const Image& picture, std::span<const Point> landmarks) const {
  const Affine pose = fit_similarity(mean_, landmarks);
  const Landmarks shape = pose.inverse()(landmarks);
  return {shape, frame_.pull(picture, pose(pinned(shape)), 3)};
}

Synthetic Canvas::picture_of(const Blend& blend) const {
  const auto& [shape, pixels] = blend;
  const Frame target(window_.to_pixels(pinned(shape)), frame_.triangles(), size());
  return {finished(target.pull(with_channels(as_levels(pixels), 3), frame_.points())), window_.to_pixels(shape)};
}

cv::Mat Canvas::within_face(const cv::Mat& change) const {
  const Bounds face = bounds_of(points());
  std::vector<cv::Point> outline;
  for (const Point& point : points()) {
    outline.emplace_back(cv::Point2d(point.x, point.y));
    outline.emplace_back(cv::Point2d(std::lerp(face.centre().x, point.x, 0.6), point.y - 0.25 * face.extent()));
  }
  cv::convexHull(std::vector(outline), outline);
  cv::Mat mask = cv::Mat::zeros(change.size(), CV_8U);
  cv::fillConvexPoly(mask, outline, 255);
  return faded(change, mask, 0.1 * face.extent());
}

std::unique_ptr<Studio> landmark_studio(std::span<const Entry> entries, std::size_t face_size) {
  return std::make_unique<LandmarkStudio>(entries, face_size);
}

}  // namespace facespace::synthesis
