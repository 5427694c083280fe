#include "facespace/appearance/starts.hpp"

#include <algorithm>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/detector.hpp"
#include "facespace/image/mat.hpp"

namespace facespace::appearance {
namespace {

double shorter_side(Size size) { return static_cast<double>(std::min(size.width, size.height)); }

/// The anchors, in the mean's plane, of a face that holds the example's centre. Empty if there is none.
Landmarks detected_anchors(const ShapeModel& model, const Example& example) {
  constexpr std::size_t kAcross = 64;  // Pixels across the object, which fills half the view.
  const Affine in_picture = model.pose_of(example.shape);
  const double scale = kAcross / in_picture.scale();
  const Affine to_view = Affine::similarity(scale, 0, Point{kAcross, kAcross} - scale * in_picture.origin);
  Matrix<float> view = example.cutout.view(to_view.inverse(), {2 * kAcross, 2 * kAcross});
  const Affine pose = to_view * in_picture;
  for (const Face& face :
       Detector::built_in().detect(image_of(as_mat(view.view(), 1)), {.min_size = kAcross * 2 / 3})) {
    const Landmarks anchors = anchors_of(face);
    const Bounds box = bounds_of(anchors);
    if (length(box.centre() - pose.origin) < box.extent() / 3) return pose.inverse()(anchors);
  }
  return {};
}

Landmarks usual_anchors(const ShapeModel& model, std::span<const Example> examples) {
  constexpr std::size_t kMostTried = 32;
  const std::size_t tried = std::min(kMostTried, examples.size());
  Stage stage("Trying the face detector", tried);
  std::vector<Landmarks> found(tried);
  parallel_for(tried, [&](std::size_t i) {
    found[i] = detected_anchors(model, examples[i * examples.size() / tried]);
    stage.advance();
  });
  std::erase(found, Landmarks());
  if (3 * found.size() < tried) return {};
  Landmarks mean(kAnchors);
  for (const Landmarks& anchors : found) {
    for (std::size_t i = 0; i < kAnchors; ++i) mean[i] = mean[i] + 1 / static_cast<double>(found.size()) * anchors[i];
  }
  return mean;
}

}  // namespace

Starts Starts::learn(const ShapeModel& model, std::span<const Example> examples, std::span<const Size> sizes) {
  Starts starts{usual_anchors(model, examples)};
  const double share = 1 / static_cast<double>(examples.size());
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const Affine pose = model.pose_of(examples[i].shape);
    starts.place = starts.place + share * Point{pose.origin.x / static_cast<double>(sizes[i].width),
                                                pose.origin.y / static_cast<double>(sizes[i].height)};
    starts.size += share * pose.scale() / shorter_side(sizes[i]);
  }
  return starts;
}

std::vector<Face> Starts::detected(const Image& picture) const {
  if (anchors.empty()) return {};
  // The fit judges each face again, so doubtful ones are welcome.
  return Detector::built_in().detect(picture, {.threshold = -1, .top = 3});
}

Affine Starts::pose_at(const ShapeModel& model, const Face& face) const {
  const Landmarks found = anchors_of(face);
  return anchors.empty() ? pose_in_box(model, bounds_of(found)) : fit_similarity(anchors, found);
}

Affine Starts::usual(Size picture) const {
  return Affine::similarity(
      size * shorter_side(picture), 0,
      {place.x * static_cast<double>(picture.width), place.y * static_cast<double>(picture.height)});
}

Landmarks anchors_of(const Face& face) {
  const Point corner{static_cast<double>(face.box.x), static_cast<double>(face.box.y)};
  Landmarks anchors = Bounds{corner, corner + bounds_of(Size{face.box.width, face.box.height}).high}.corners();
  anchors.insert(anchors.end(), {face.eyes.value()[0], face.eyes.value()[1], face.mouth.value()});
  return anchors;
}

Affine pose_in_box(const ShapeModel& model, const Bounds& box) {
  const Bounds mean = bounds_of(model.mean());
  const double scale = box.extent() / mean.extent();
  return Affine::similarity(scale, 0, box.centre() - scale * mean.centre());
}

}  // namespace facespace::appearance
