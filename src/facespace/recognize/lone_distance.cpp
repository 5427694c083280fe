#include "facespace/recognize/lone_distance.hpp"

#include <cmath>

#include "facespace/base/quantile.hpp"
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
// And of the usual distance within a person. Vectors are made to tell people apart, while a stranger's picture is
// often as near as one's own.
constexpr double kOfOwnPicture = 0.85;
constexpr double kOfOwnPictureAlone = 0.7;
constexpr double kOfOwnVectorAlone = 1.1;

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
    if (within.empty()) return scale ? scale->near_copy_share * scale->same : 0;
    return of_pictures ? kOfOwnPictureAlone * quantile(within, 0.5) : kOfOwnVectorAlone * quantile(within, 0.75);
  }
  const double least = quantile(between, 0);
  if (within.empty()) return kOfNearestPeopleAlone * least;
  const double own = quantile(within, 0.5);
  return std::min(kOfNearestPeople * least, of_pictures && !scale ? kOfOwnPicture * own : std::sqrt(own * least));
}

}  // namespace facespace
