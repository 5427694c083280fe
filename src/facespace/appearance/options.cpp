#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "facespace/appearance/appearance.hpp"
#include "facespace/appearance/ranges.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/limits.hpp"

namespace facespace {

std::span<const std::string_view> names_of(TextureFeatures /*features*/) {
  static constexpr std::array<std::string_view, 2> kNames{"gradients", "grey"};
  return kNames;
}

std::span<const std::string_view> names_of(FitAlgorithm /*algorithm*/) {
  static constexpr std::array<std::string_view, 3> kNames{"cascade", "alternating", "project-out"};
  return kNames;
}

void AppearanceOptions::validate() const {
  check_between<std::size_t>("shape-modes", shape_modes, 1, 200);
  check_between<std::size_t>("texture-modes", texture_modes, 1, 1000);
  check_between<std::size_t>("face-size", face_size, 16, 1024);
}

std::vector<Option> options_of(AppearanceOptions& options) {
  return {{"shape-modes", "K", options.shape_modes, "Keep at most this many modes of shape"},
          {"texture-modes", "K", options.texture_modes, "Keep at most this many modes of texture"},
          {"face-size", "PIXELS", options.face_size, "Pixels across the face in the model's textures"},
          {"features", "NAME", options.features, "What inverse-compositional fits compare: gradients or grey"}};
}

void FitOptions::validate() const {
  if (algorithm.empty()) throw OptionError("algorithm is empty; use cascade, alternating or project-out");
  check_between<std::size_t>("iterations", iterations, 1, 1000);
  check_between("prior", prior, 0.0, 1e6);
  if (box.empty()) return;
  const bool in_range = std::ranges::all_of(box, [](double value) { return std::abs(value) <= limits::kImageSide; });
  if (box.size() != 4 || !in_range || box[2] < 4 || box[3] < 4) {
    throw OptionError(
        std::format("box is {}; give x,y,width,height in pixels, at least 4 wide and high", to_text(box)));
  }
  if (from_landmarks) throw OptionError("box and from-landmarks are two starts; give one of them");
}

std::vector<Option> options_of(FitOptions& options) {
  return {{"algorithm", "A,A", options.algorithm, "Any of cascade, alternating and project-out, run in turn"},
          {"iterations", "N", options.iterations, "At most this many at each scale, for alternating and project-out"},
          {"prior", "WEIGHT", options.prior, "How strongly alternating and project-out prefer usual shapes"},
          {"box", "X,Y,W,H", options.box, "Start from this box around the points"},
          {"from-landmarks", options.from_landmarks, "Start from the landmark file beside each picture"}};
}

}  // namespace facespace
