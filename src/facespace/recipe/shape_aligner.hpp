#pragma once

#include <optional>
#include <string>

#include "facespace/appearance/appearance.hpp"
#include "facespace/recipe/aligner.hpp"

namespace facespace {

/// Fits an appearance model to each face, warps the face to the mean shape and gives it a standard brightness.
/// Around it the crop is black, but for the first kShapeMeasurements pixels of the last row, which keep what the warp
/// took away. They lie in the crop because a gallery keeps nothing else of a photo, and retrains from its crops.
class ShapeAligner final : public Aligner {
 public:
  explicit ShapeAligner(AppearanceModel model) : model_(std::move(model)) {}
  [[nodiscard]] Image crop(const Image& photo, const Face& face, Size size) const override;

 private:
  AppearanceModel model_;
};

/// The first shape parameters, as levels: 128 plus 32 for each standard deviation.
inline constexpr std::size_t kShapeMeasurements = 6;

/// A copy to be looked at, in which the measurements are background.
[[nodiscard]] Image without_measurements(const Image& crop);

/// An appearance model as the value of an option.
struct AppearanceChoice {
  /// Unset if the text was a `name`: only the file that stores the model can then supply it.
  std::optional<AppearanceModel> model;
  std::string name;  ///< Made from the model's content, so that no path is stored.
};
[[nodiscard]] AppearanceChoice choose_appearance(AppearanceModel model);
/// Loads the file that `text` names. Throws FileError and ModelError.
void parse_text(std::string_view text, AppearanceChoice& choice);
[[nodiscard]] inline std::string to_text(const AppearanceChoice& choice) { return choice.name; }

}  // namespace facespace
