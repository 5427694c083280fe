#include "facespace/recognize/face_check.hpp"

#include "facespace/recipe/face_cutter.hpp"

namespace facespace {

std::optional<bool> FaceCheck::opinion(const Gallery& gallery, SamplesView crop) const {
  if (!gallery.has_crops()) return std::nullopt;
  const auto shows_face = [&](SamplesView row) {
    return !find_close_up(as_image(row, *gallery.layout().shape)).empty();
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
