#include "facespace/recognize/photos.hpp"

#include <algorithm>

#include "facespace/detect/search.hpp"
#include "facespace/image/canvas.hpp"
#include "facespace/recipe/framing.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/training_memory.hpp"

namespace facespace {
namespace {

Dataset load_as_chosen(std::span<const Entry> entries, TrainOptions options) {
  const bool photos = options.treat_as == TreatAs::photos;
  if (photos && !options.size) options.size = kFaceSize;
  require_training_memory(entries, options);
  const LoadOptions load = load_options(options);
  if (!photos) return load_dataset(entries, load);
  const Shape shape{load.size.value(), load.colour ? 3U : 1U};
  return load_alike(entries, {shape, shape.values()}, options, Faces::single).dataset;
}

/// Heads in all poses can pass for photos in a small draw.
bool too_many_without_faces(const Dataset& found) {
  constexpr std::size_t kAlwaysTolerated = 4;
  const auto without = static_cast<std::size_t>(std::ranges::count(found.failures, 0U, &Failure::faces));
  return without > std::max(kAlwaysTolerated, (found.entries.size() + found.failures.size()) / 4);
}

}  // namespace

bool may_find_faces(const TrainOptions& options) {
  if (options.appearance) return true;
  if (options.treat_as) return options.treat_as == TreatAs::photos;
  const bool projects = !options.preprocess.learned_steps().empty();
  const Method method = options.method.value_or(projects ? Method::nearest : Method::eigenfilters);
  return method_row(method).finds_faces && !options.textbook && !options.strict_size;
}

Dataset load_for_training(std::span<const Entry> entries, TrainOptions& options, std::vector<std::string>& notes) {
  if (options.appearance) options.treat_as = TreatAs::photos;
  const bool asked = options.treat_as.has_value();
  const bool may_look = may_find_faces(options);
  if (!asked) options.treat_as = may_look && look_like_photos(entries) ? TreatAs::photos : TreatAs::crops;
  Dataset found = load_as_chosen(entries, options);
  if (asked) return found;
  if (options.treat_as == TreatAs::crops) {
    if (!may_look || found.resized == 0) return found;
    const Samples crops = found.samples;
    return with_photos_cut(entries, std::move(found), crops, Faces::single).dataset;
  }
  if (!too_many_without_faces(found)) {
    notes.emplace_back(
        "These are whole photos, so their faces were found and aligned; to take them as they are, use "
        "--treat-as crops");
    return found;
  }
  options.treat_as = TreatAs::crops;
  notes.emplace_back(
      "Over a quarter of the pictures show no face from the front, so all are used as they are; "
      "to take the faces that can be found, use --treat-as photos");
  return load_as_chosen(entries, options);
}

Gallery gallery_for_training(const Collection& images, TrainOptions& options, std::vector<std::string>& notes) {
  return enrol(images, load_for_training(images.entries, options, notes), {}, options.skip_bad, notes);
}

FaceDataset load_alike(std::span<const Entry> entries, const Layout& layout, const TrainOptions& options,
                       const FaceChoice& choice, SamplesView examples) {
  choice.validate();
  if (options.treat_as != TreatAs::photos || !layout.shape) {
    return with_photos_cut(entries, load_dataset(entries, layout, options.strict_size), examples, choice);
  }
  std::shared_ptr<const Aligner> aligner = std::make_shared<EyeAligner>();
  if (options.appearance) aligner = std::make_shared<ShapeAligner>(options.appearance->model.value());
  return FaceCutter(*layout.shape, std::move(aligner)).load(entries, choice);
}

Image annotate(const Image& picture, std::span<const Answer> answers) {
  Canvas canvas(picture);
  const auto colour = [](const Answer& answer) { return answer.label() ? Canvas::kGreen : Canvas::kRed; };
  for (const Answer& answer : answers) {
    if (answer.face) canvas.outline(answer.face->box, colour(answer));
  }
  // Names come last, so that no outline crosses one.
  for (const Answer& answer : answers) {
    const Box box = answer.face ? answer.face->box : Box{0, 0, picture.shape.size.width, picture.shape.size.height};
    canvas.caption(answer.label().value_or(answer.verdict == Verdict::unknown ? "unknown" : "not a face"), box,
                   colour(answer));
  }
  return std::move(canvas).finish();
}

}  // namespace facespace
