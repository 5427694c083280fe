#include <algorithm>
#include <format>

#include "facespace/appearance/entries.hpp"
#include "facespace/appearance/parts.hpp"
#include "facespace/appearance/rehearsal.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/detect/search.hpp"

namespace facespace {
namespace appearance {
namespace {

constexpr std::size_t kFewestPictures = 3;
constexpr double kJudgeScale = 48;

/// The last fifth is held out. The limit lies between its costs and those of fits to it upside down.
Judge train_judge(const ShapeModel& model, std::span<const Regression> cascade, const Examples& examples) {
  constexpr std::size_t kModes = 24;
  constexpr std::size_t kMostTrials = 48;
  const std::size_t count = std::max<std::size_t>(examples.pictures.size() / 5, 1);
  const Examples held{examples.pictures.last(count), examples.mirror_order};
  const Examples rest{examples.pictures.first(examples.pictures.size() - count), examples.mirror_order};
  TextureLevel level = TextureLevel::fit({model, TextureFeatures::gradients, kJudgeScale}, rest, kModes);
  const std::vector<Example> trials = held.draw(std::min(held.size(), kMostTrials));
  std::vector<double> right(trials.size());
  std::vector<double> wrong(trials.size());
  parallel_for(trials.size(), [&](std::size_t i) {
    const Example& example = trials[i];
    right[i] = level.cost(example.cutout, example.shape);
    const Affine pose = model.pose_of(example.shape);
    Landmarks shape = (pose * Affine::similarity(-1))(model.mean());
    for (const Regression& step : cascade) shape = step.improve(model, example.cutout, shape);
    wrong[i] = level.cost(example.cutout, shape);
  });
  // An object that looks the same upside down has no wrong fits here.
  const double between = quantile(right, 0.5) + 0.6 * (quantile(wrong, 0.5) - quantile(right, 0.5));
  return {std::move(level), std::min(0.95, std::max(between, quantile(right, 0.95) + 0.05))};
}

}  // namespace
}  // namespace appearance

AppearanceModel AppearanceModel::train(std::span<const Entry> entries, const AppearanceOptions& options) {
  using namespace appearance;
  options.validate();
  if (entries.size() < kFewestPictures) {
    throw DataError(std::format("an appearance model takes at least {} pictures, not {}; add more", kFewestPictures,
                                entries.size()));
  }
  const Annotations marked = read_annotations(entries);
  const ShapeModel shape = ShapeModel::fit(marked.shapes, options.shape_modes);
  Frame frame = Frame::around(shape, static_cast<double>(options.face_size));
  std::vector<cv::Mat> textures(entries.size());
  std::vector<Example> pictures(entries.size());
  for_each_entry("Reading pictures", entries.size(), [&](std::size_t i) {
    const Image picture = whole_picture(entries[i], true);
    pictures[i] = {Cutout(picture, bounds_of(marked.shapes[i]), 0.45), marked.shapes[i]};
    textures[i] = frame.pull(picture, marked.shapes[i], picture.shape.channels, Interpolation::linear);
  });

  const Stage stage("Learning textures");
  Portrait portrait = Portrait::fit(shape, std::move(frame), marked.shapes, std::move(textures), options.texture_modes);
  Starts starts = Starts::learn(shape, pictures, marked.sizes);
  const Examples examples = Examples::of(shape, pictures);
  std::vector<Compositional> levels;
  for (const double scale : {40.0, 80.0}) {
    levels.emplace_back(shape, TextureLevel::fit({shape, options.features, scale}, examples, options.texture_modes));
  }
  std::vector<Regression> cascade = train_cascade(shape, examples);
  Judge judge = train_judge(shape, cascade, examples);
  return AppearanceModel(
      std::make_shared<Parts>(Parts{options, entries.size(), shape, std::move(portrait), std::move(starts),
                                    std::move(cascade), std::move(levels), std::move(judge)}));
}

}  // namespace facespace
