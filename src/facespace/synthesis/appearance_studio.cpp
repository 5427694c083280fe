#include <opencv2/imgproc.hpp>

#include "facespace/appearance/parts.hpp"
#include "facespace/base/error.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/synthesis/canvas.hpp"
#include "facespace/synthesis/pixels.hpp"

namespace facespace::synthesis {
using namespace appearance;
namespace {

/// `pixels` with the mean and contrast, channel by channel, that `like` has inside `mask`.
cv::Mat toned_like(const cv::Mat& pixels, const cv::Mat& like, const cv::Mat& mask) {
  std::array<cv::Scalar, 2> mean;
  std::array<cv::Scalar, 2> deviation;
  cv::meanStdDev(pixels, mean[0], deviation[0], mask);
  cv::meanStdDev(like, mean[1], deviation[1], mask);
  cv::Scalar gain;
  for (int c = 0; c < pixels.channels(); ++c)
    gain[c] = (mean[1][c] + deviation[1][c] + 1) / (mean[0][c] + deviation[0][c] + 1);
  cv::Mat result;
  cv::multiply(pixels, gain, result);
  return result + (mean[1] - gain.mul(mean[0]));
}

cv::Rect rectangle_in(const cv::Mat& picture, const Bounds& bounds) {
  return cv::Rect(cv::Point2d(bounds.low.x, bounds.low.y), cv::Point2d(bounds.high.x, bounds.high.y)) &
         cv::Rect({}, picture.size());
}

class AppearanceStudio final : public ModelStudio {
 public:
  AppearanceStudio(AppearanceModel model, std::size_t face_size)
      : model_(std::move(model)),
        shape_(model_.parts().shape),
        portrait_(model_.parts().portrait),
        canvas_(shape_.mean(), face_size),
        face_(canvas_.points(), portrait_.frame.triangles(), canvas_.size()),
        face_size_(static_cast<double>(face_size)) {}

  [[nodiscard]] Blend blend_of(const Entry& entry) const override {
    const Image picture = whole_picture(entry, true);
    return canvas_.blend_of(picture, landmarks_in(entry, picture));
  }

  [[nodiscard]] Synthetic picture_of(const Blend& blend) const override { return located(canvas_.picture_of(blend)); }

  [[nodiscard]] cv::Mat within_face(const cv::Mat& change) const override { return canvas_.within_face(change); }

  /// Brightness and skin colour stay, and the change fades out toward the model's edge. Past the face or the
  /// mean only what the model can express grows, so that pores and noise do not.
  [[nodiscard]] Blend exaggerated(Blend face, double amount) const override {
    Landmarks& shape = face.shape;
    for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = amount * shape[i] + (1 - amount) * shape_.mean()[i];
    const cv::Mat own = as_floats(face.pixels);
    const auto toned = [&](SamplesView texture) {
      return toned_like(with_channels(warped(pixels_of(texture, portrait_.shape()), face_), 3), own, face_.covered());
    };
    const cv::Mat usual = toned(as_row(portrait_.texture.mean()));
    const cv::Mat modelled =
        toned(portrait_.texture.reconstruct(portrait_.texture_parameters(image_of(own), face_.points())));
    const double between = std::clamp(amount, 0.0, 1.0);
    const cv::Mat change = (between - 1) * (own - usual) + (amount - between) * (modelled - usual);
    return {shape, own + faded(change, face_.covered(), 0.06 * face_size_)};
  }

  [[nodiscard]] Blend blend_at(std::span<const double> coordinates) const override {
    const cv::Scalar backdrop = cv::Scalar::all(128);
    const Matrix<float> texture = sample_at(portrait_.texture, coordinates.subspan(shape_.modes().components()));
    const cv::Mat pixels = continued(warped(pixels_of(texture, portrait_.shape()), face_), face_.covered());
    return {as_points(sample_at(shape_.modes(), coordinates).values()),
            faded(pixels - backdrop, face_.covered(), 1) + backdrop};
  }

  [[nodiscard]] std::vector<double> draw(const std::function<double()>& next) const override {
    std::vector<double> modes(portrait_.combined.components());
    std::ranges::generate(modes, next);
    Matrix<float> joined = sample_at(portrait_.combined, modes);
    const std::span<float> shape = joined.values().first(shape_.modes().components());
    for (float& parameter : shape) parameter /= static_cast<float>(portrait_.shape_weight(shape_));
    return coordinates_of(shape, joined.values().subspan(shape.size()));
  }

  [[nodiscard]] Synthetic fill(const Entry& entry, const cv::Mat& picture, const cv::Mat& hole) const override {
    const cv::Mat blank = continued(picture, hole == 0);  // What covers the face must not draw the fit to itself.
    const Image seen = image_of(blank);
    Landmarks landmarks = landmarks_in(entry, seen);
    if (!landmarks_of(entry, seen.shape.size)) {
      // A fit goes astray in the blank, but holds on to a first painting.
      for (int round = 0; round < 3; ++round) landmarks = guess_hidden(landmarks, hole);
      const Fit again = model_.fit(image_of(painted(blank, hole, landmarks)), {}, landmarks);
      if (again.converged) landmarks = again.landmarks;
    }
    return located({finished(painted(blank, hole, landmarks)), landmarks});
  }

 private:
  /// Puts the points in and near the hole where the others make them likeliest.
  [[nodiscard]] Landmarks guess_hidden(Landmarks landmarks, const cv::Mat& hole) const {
    cv::Mat1b known(static_cast<int>(landmarks.size()), 2, 1);
    const double reach = 0.08 * bounds_of(landmarks).extent();
    for (int i = 0; i < known.rows; ++i) {
      const cv::Rect near = rectangle_in(hole, Bounds{landmarks[i], landmarks[i]}.grown(reach));
      if (!near.empty() && cv::countNonZero(hole(near)) != 0) known.row(i) = 0;
    }
    const Affine pose = shape_.pose_of(landmarks);
    const std::vector<double> aligned = as_values(pose.inverse()(landmarks));
    const cv::Mat1f likeliest = completed(shape_.modes(), pixels_of(as_row(aligned), {{2, landmarks.size()}}), known);
    for (int i = 0; i < known.rows; ++i) {
      if (known(i, 0) == 0) landmarks[i] = pose(Point{likeliest(i, 0), likeliest(i, 1)});
    }
    return landmarks;
  }

  /// `blank` with the model's texture where the hole lies in the shape.
  [[nodiscard]] cv::Mat painted(const cv::Mat& blank, const cv::Mat& hole, const Landmarks& landmarks) const {
    cv::Mat levels = blank.clone();
    const Frame& frame = portrait_.frame;
    cv::Mat texture;
    frame.pull(image_of(levels), landmarks, portrait_.shape().channels).convertTo(texture, CV_32F);
    texture = completed(portrait_.texture, texture, frame.pull(image_of(hole), landmarks, 1) == 0);

    const cv::Rect region = rectangle_in(hole, bounds_of(landmarks).grown(4));
    const Frame target(Affine::similarity(1, 0, {-1.0 * region.x, -1.0 * region.y})(landmarks), frame.triangles(),
                       {static_cast<std::size_t>(region.width), static_cast<std::size_t>(region.height)});
    const cv::Mat estimate = continued(with_channels(warped(texture, target), 3), target.covered());
    patched(levels(region), estimate, hole(region) & target.covered()).copyTo(levels(region));
    return levels;
  }

  [[nodiscard]] Landmarks landmarks_in(const Entry& entry, const Image& picture) const {
    if (std::optional<Landmarks> marked = landmarks_of(entry, picture.shape.size)) {
      check_marked(*marked, model_.points(), picture.shape.size, entry.source);
      return std::move(*marked);
    }
    Fit fit = model_.fit(picture);
    if (!fit.converged)
      throw DataError(entry.source, "the model does not fit it; put a landmark file beside it, or leave it out");
    return std::move(fit.landmarks);
  }

  /// A texture of the model's frame, in another.
  [[nodiscard]] cv::Mat warped(const cv::Mat& texture, const Frame& target) const {
    return target.pull(continued(texture, portrait_.frame.covered()), portrait_.frame.points());
  }

  [[nodiscard]] std::vector<double> coordinates_of(std::span<const float> shape, std::span<const float> texture) const {
    std::vector<double> coordinates = in_deviations(shape, shape_.modes());
    std::ranges::copy(in_deviations(texture, portrait_.texture), std::back_inserter(coordinates));
    return coordinates;
  }

  [[nodiscard]] Synthetic located(Synthetic face) const {
    face.coordinates = coordinates_of(shape_.parameters_of(face.landmarks),
                                      portrait_.texture_parameters(face.picture, face.landmarks).values());
    return face;
  }

  AppearanceModel model_;
  const ShapeModel& shape_;
  const Portrait& portrait_;
  Canvas canvas_;
  Frame face_;  ///< The mean shape alone, on the canvas.
  double face_size_;
};

}  // namespace

std::unique_ptr<ModelStudio> appearance_studio(const AppearanceModel& model, std::size_t face_size) {
  return std::make_unique<AppearanceStudio>(model, face_size);
}

}  // namespace facespace::synthesis
