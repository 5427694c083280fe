#include <algorithm>

#include "facespace/appearance/portrait.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/synthesis/pixels.hpp"
#include "facespace/synthesis/studio.hpp"

namespace facespace::synthesis {
namespace {

class EigenfaceStudio final : public ModelStudio {
 public:
  explicit EigenfaceStudio(Recognizer model)
      : model_(std::move(model)), space_(*model_.subspace()), shape_(model_.feature_layout().shape.value()) {}

  [[nodiscard]] Blend blend_of(const Entry& entry) const override { return blend_with(model_.crops_of({&entry, 1})); }

  [[nodiscard]] Synthetic picture_of(const Blend& blend) const override {
    const ConstView<float> values(blend.pixels.ptr<float>(), 1, shape_.values());
    return {as_shown(finished(blend.pixels), model_.options()),
            {},
            appearance::in_deviations(space_.project(values).values(), space_)};
  }

  [[nodiscard]] cv::Mat within_face(const cv::Mat& change) const override { return change; }

  [[nodiscard]] Blend exaggerated(Blend face, double amount) const override {
    return {{}, amount * face.pixels + (1 - amount) * pixels_of(as_row(space_.mean()), shape_)};
  }

  [[nodiscard]] Blend blend_at(std::span<const double> coordinates) const override {
    return blend_with(sample_at(space_, coordinates));
  }

  [[nodiscard]] std::vector<double> draw(const std::function<double()>& next) const override {
    std::vector<double> coordinates(space_.components());
    std::ranges::generate(coordinates, next);
    return coordinates;
  }

  [[nodiscard]] Synthetic fill(const Entry& entry, const cv::Mat& /*picture*/, const cv::Mat& hole) const override {
    const cv::Mat pixels = pixels_of(model_.crops_of({&entry, 1}), shape_);
    const cv::Mat touched = as_mat(conform(appearance::image_of(hole), {shape_.size})) != 0;
    const cv::Mat filled = patched(pixels, completed(space_, pixels, touched == 0), touched);
    return picture_of({{}, filled});
  }

 private:
  [[nodiscard]] Blend blend_with(SamplesView sample) const { return {{}, pixels_of(sample, shape_)}; }

  Recognizer model_;
  Subspace<float> space_;
  Shape shape_;
};

}  // namespace

std::unique_ptr<ModelStudio> eigenface_studio(const Recognizer& model) {
  return std::make_unique<EigenfaceStudio>(model);
}

}  // namespace facespace::synthesis
