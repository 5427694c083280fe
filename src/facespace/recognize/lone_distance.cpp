#include "facespace/recognize/lone_distance.hpp"

#include <array>
#include <cmath>

#include "facespace/base/quantile.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/methods.hpp"

namespace facespace {
namespace {

// Each bound is a share of a distance that the gallery shows. On a known scale for faces:
constexpr double kOfSame = 0.985;
constexpr double kOfNearestFaces = 0.88;
constexpr double kOfFarthestOwnFace = 1.4;
// Otherwise, of the two nearest people, with and without anybody's own distances to set beside them:
constexpr double kOfNearestPeople = 0.72;
constexpr double kOfNearestPeopleAlone = 0.4;
// Of the usual distance within a person, where a stranger's picture may be as near as one's own:
constexpr double kOfOwnPicture = 0.85;
// With one person, of the distances among their own samples, and of those to their pictures moved out of line, which
// stand in for other people:
constexpr double kOfOwnAlone = 1.1;
constexpr double kOfMovedPicture = 0.7;
constexpr double kOfMovedPictureAlone = 0.5;

/// The least plain distance from the gallery's first picture to itself moved by a sixteenth, across or down.
double distance_when_moved(const Model& model) {
  const Shape shape = model.gallery.layout().shape.value();
  const Matrix<float> picture = model.gallery.crops().middle_rows(0, 1).to<float>();
  Matrix<float> views(3, shape.values());
  const std::array steps{0UZ, (shape.size.width / 16 + 1) * shape.channels,
                         (shape.size.height / 16 + 1) * shape.size.width * shape.channels};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::ranges::rotate_copy(picture.values(),
                             picture.values().begin() + static_cast<std::ptrdiff_t>(steps[i] % shape.values()),
                             views.row(i).begin());
  }
  const Matrix<float> distances = plain_distances_among(model, std::move(views));
  return std::min(distances(0, 1), distances(0, 2));
}

double lone_face_distance(const DistanceScale& scale, const std::vector<double>& within,
                          const std::vector<double>& between) {
  // The gallery shows whether these pictures are more alike than photographs are, as with a shared background.
  const double limit = !between.empty()  ? kOfNearestFaces * quantile(between, 0)
                       : !within.empty() ? kOfFarthestOwnFace * quantile(within, 1)
                                         : HUGE_VAL;
  return std::min(kOfSame * scale.same, limit);
}

}  // namespace

double lone_distance(const Model& model, const std::vector<double>& within, const std::vector<double>& between) {
  const std::optional<DistanceScale>& scale = method_row(*model.options.method).scale;
  if (scale && FaceCheck().opinion(model.gallery, model.gallery.crops().middle_rows(0, 1)).has_value()) {
    return lone_face_distance(*scale, within, between);
  }
  const bool of_pictures = model.gallery.layout().shape.has_value();
  if (between.empty()) {
    const double moved = !of_pictures ? HUGE_VAL : scale ? scale->same : distance_when_moved(model);
    if (within.empty()) return of_pictures ? kOfMovedPictureAlone * moved : 0;
    return std::min(kOfOwnAlone * quantile(within, 0.75), kOfMovedPicture * moved);
  }
  const double least = quantile(between, 0);
  if (within.empty()) return kOfNearestPeopleAlone * least;
  const double own = quantile(within, 0.5);
  return std::min(kOfNearestPeople * least, of_pictures && !scale ? kOfOwnPicture * own : std::sqrt(own * least));
}

}  // namespace facespace
