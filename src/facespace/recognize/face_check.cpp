#include "facespace/recognize/face_check.hpp"

#include "facespace/recipe/face_cutter.hpp"
#include "facespace/recognize/any_face.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

double face_level(const Model& model) { return model.face_space ? model.face_space->level() : 0; }

}  // namespace

// Hard light can make a face look little like the gallery's, so being near somebody, on a scale that is known,
// outweighs a poor likeness.
bool FaceCheck::is_face(const Model& model, SamplesView crop, double likeness, double distance) const {
  const std::optional<DistanceScale>& scale = method_row(*model.options.method).scale;
  const double allowance = !scale ? 1 : distance < scale->unrelated ? 0.55 : 1.3;
  return likeness >= allowance * face_level(model) || opinion(model.gallery, crop) == true;
}

bool FaceCheck::doubts_match(const Model& model, SamplesView crop, double likeness, bool is_clear) const {
  if (likeness >= face_level(model)) return false;
  if (likeness < 0.4 * face_level(model) && !is_clear) return true;
  // On a discriminant's few axes, anything can land beside somebody.
  return fits_gallery_closely(model.options) && opinion(model.gallery, crop) == false;
}

std::optional<bool> FaceCheck::opinion(const Gallery& gallery, SamplesView crop) const {
  if (!gallery.has_crops()) return std::nullopt;
  const auto shows_face = [shape = *gallery.layout().shape](SamplesView row) {
    return looks_like_any_face(row, shape) || !find_close_up(as_image(row, shape)).empty();
  };
  const bool of_faces = of_faces_.get([&] {
    constexpr std::size_t kTried = 5;
    constexpr std::size_t kEnough = 2;
    std::size_t faces = 0;
    for (std::size_t i = 0; i < kTried && faces < kEnough; ++i) {
      faces += shows_face(gallery.crops().middle_rows(i * gallery.size() / kTried, 1)) ? 1 : 0;
    }
    return faces == kEnough;
  });
  return of_faces ? std::optional(shows_face(crop)) : std::nullopt;
}

}  // namespace facespace
