#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "facespace/detect/distance_map.hpp"
#include "facespace/image/image.hpp"
#include "facespace/recognize/recognizer.hpp"

// Looking inside a model. Each function throws ModelError if the method does not have what is asked for.
namespace facespace {

/// Headings and values that describe a model to a person.
[[nodiscard]] std::vector<std::pair<std::string, std::string>> describe(const Recognizer& model);

/// How much of each axis each crop holds: crops x components.
[[nodiscard]] Matrix<float> project(const Recognizer& model, SamplesView crops);

struct Reconstruction {
  Image picture;  ///< After the recipe. A vector comes as a picture of one row.
  std::size_t components = 0;
  double error = 0;        ///< Root mean square, in the picture's levels.
  double compression = 0;  ///< Values in the picture for each coefficient; the shared basis is not counted.
};

/// Rebuilds one crop from its first `components` eigenfaces, or from all.
[[nodiscard]] Reconstruction reconstruct(const Recognizer& model, SamplesView crop,
                                         std::optional<std::size_t> components = {});

/// Searches pictures with the model's eigenfaces.
[[nodiscard]] FaceSpaceSearch face_space_search(const Recognizer& model);

/// The mean of the gallery's crops, or of the subspace if there are no crops.
[[nodiscard]] Image mean_picture(const Recognizer& model);

/// Up to `count` eigenfaces, Fisherfaces or eigenfilters, with zero as mid-grey.
[[nodiscard]] std::vector<Image> axis_pictures(const Recognizer& model, std::size_t count);

/// The mean and up to `count` axes as one picture.
[[nodiscard]] Image basis_sheet(const Recognizer& model, std::size_t count);

/// A crop, or a picture made from crops, without what only the model should see: see ShapeAligner.
[[nodiscard]] Image as_shown(const Image& crop, const TrainOptions& options);

}  // namespace facespace
