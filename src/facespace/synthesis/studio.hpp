#pragma once

#include <opencv2/core/mat.hpp>

#include "facespace/synthesis/synthesis.hpp"

namespace facespace::synthesis {

/// A face as values in which a weighted mean of faces is a face.
struct Blend {
  Landmarks shape;  ///< Empty for eigenfaces.
  cv::Mat pixels;   ///< Warped to the mean shape. In 8 bits as they come from a picture, and else float.
};

/// Turns pictures into blends and back.
class Studio {
 public:
  virtual ~Studio() = default;
  [[nodiscard]] virtual Blend blend_of(const Entry& entry) const = 0;
  [[nodiscard]] virtual Synthetic picture_of(const Blend& blend) const = 0;
  /// A change to a blend's pixels, less its part around the face, which would show as a ghost of other heads.
  [[nodiscard]] virtual cv::Mat within_face(const cv::Mat& change) const = 0;
};

class ModelStudio : public Studio {
 public:
  /// The mean plus `amount` times the way from it to `face`.
  [[nodiscard]] virtual Blend exaggerated(Blend face, double amount) const = 0;
  /// `coordinates` has all of the model's.
  [[nodiscard]] virtual Blend blend_at(std::span<const double> coordinates) const = 0;
  /// The coordinates of a face whose independent modes are `next()` standard deviations each.
  [[nodiscard]] virtual std::vector<double> draw(const std::function<double()>& next) const = 0;
  /// `picture` is float RGB, and `hole` is not 0 where it is to be replaced.
  [[nodiscard]] virtual Synthetic fill(const Entry& entry, const cv::Mat& picture, const cv::Mat& hole) const = 0;
};

[[nodiscard]] std::unique_ptr<Studio> landmark_studio(std::span<const Entry> entries, std::size_t face_size);
[[nodiscard]] std::unique_ptr<ModelStudio> appearance_studio(const AppearanceModel& model, std::size_t face_size);
[[nodiscard]] std::unique_ptr<ModelStudio> eigenface_studio(const Recognizer& model);

}  // namespace facespace::synthesis
