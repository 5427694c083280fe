#include "facespace/detect/training.hpp"

#include <format>

#include "facespace/base/limits.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/cascade_training.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

using detection::Place;
using detection::Scene;

constexpr std::size_t kLeastBoxSide = 8;
constexpr float kMostAspect = 4;
// Pictures are kept no larger than training can use.
constexpr double kMostObjectSide = 96;
constexpr double kMostBackgroundSide = 1024;

std::optional<std::size_t> box_column(const Entry& entry, const std::string& name, const std::string& short_name) {
  auto found = entry.columns.find(name);
  if (found == entry.columns.end()) found = entry.columns.find(short_name);
  if (found == entry.columns.end()) return std::nullopt;
  double value = -1;
  try {
    parse_text(found->second, value);
  } catch (const OptionError&) {
    value = -1;
  }
  if (!(value >= 0 && value <= limits::kImageSide)) {
    throw DataError(entry.source,
                    std::format("has the {} '{}'; give a number of pixels, 0 or more", name, found->second));
  }
  return std::lround(value);
}

std::optional<Box> listed_box(const Entry& entry) {
  const std::array parts{box_column(entry, "x", "left"), box_column(entry, "y", "top"), box_column(entry, "width", "w"),
                         box_column(entry, "height", "h")};
  const auto missing = std::ranges::count(parts, std::optional<std::size_t>());
  if (missing == std::ssize(parts)) return std::nullopt;
  if (missing > 0) throw DataError(entry.source, "has only part of a box; give the columns x, y, width and height");
  return Box{*parts[0], *parts[1], *parts[2], *parts[3]};
}

void check_box(const Box& box, Size picture, const std::string& source) {
  const std::string text = std::format("the box {}x{} at {},{}", box.width, box.height, box.x, box.y);
  if (std::min(box.width, box.height) < kLeastBoxSide) {
    throw DataError(source, std::format("{} is too small; each side needs {} pixels", text, kLeastBoxSide));
  }
  if (box.x >= picture.width || box.y >= picture.height || box.width / 2 >= picture.width - box.x ||
      box.height / 2 >= picture.height - box.y) {
    throw DataError(source,
                    std::format("{} lies mostly outside the picture of {}; give x, y, width and height in pixels", text,
                                to_text(picture)));
  }
}

/// The part `region` of a picture, shrunk by `factor` if that is below 1.
Scene scene_in(const Image& image, const Box& region, double factor, std::span<const Box> boxes) {
  const std::size_t channels = image.shape.channels;
  const SamplesView pixels = image.pixels.visit([&](auto all) {
    return SamplesView(
        all.middle_rows(region.y, region.height).middle_cols(region.x * channels, region.width * channels));
  });
  const auto shrunk = [&](std::size_t side) {
    return static_cast<std::size_t>(std::ceil(side * std::min(factor, 1.0)));
  };
  const Size size{shrunk(region.width), shrunk(region.height)};
  Scene scene{detection::Pyramid(conform({{{region.width, region.height}, channels}, {pixels, nullptr}}, {size}))};
  const float across = static_cast<float>(size.width) / region.width;
  const float down = static_cast<float>(size.height) / region.height;
  for (const Box& box : boxes) {
    const Place centre((box.x + box.width / 2.0F - region.x) * across - 0.5F,
                       (box.y + box.height / 2.0F - region.y) * down - 0.5F);
    // For now as wide as a square of the same area.
    scene.objects.push_back({{centre, std::sqrt(box.width * across * box.height * down)}});
  }
  return scene;
}

Box whole_box(const Image& image) { return {0, 0, image.shape.size.width, image.shape.size.height}; }

Scene background_scene(const Image& image, std::span<const Box> boxes) {
  return scene_in(image, whole_box(image),
                  kMostBackgroundSide / std::max(image.shape.size.width, image.shape.size.height), boxes);
}

Scene object_scene(const Image& image, const Box& box) {
  const std::size_t x = box.x - std::min(box.x, box.width / 2);
  const std::size_t y = box.y - std::min(box.y, box.height / 2);
  const Box region{x, y, std::min(image.shape.size.width, box.x + box.width * 3 / 2) - x,
                   std::min(image.shape.size.height, box.y + box.height * 3 / 2) - y};
  return scene_in(image, region, kMostObjectSide / std::sqrt(box.width * box.height), {&box, 1});
}

/// What one picture adds to the material.
struct Contribution {
  detection::Material material;
  std::vector<float> aspects;
};

Contribution contribution_of(const DetectorExample& example) {
  const Image image = whole_picture(example.picture);
  Contribution part;
  for (const Box& box : example.boxes.empty() ? std::vector{whole_box(image)} : example.boxes) {
    check_box(box, image.shape.size, example.picture.source);
    part.material.examples.push_back(object_scene(image, box));
    part.aspects.push_back(static_cast<float>(box.height) / box.width);
  }
  if (!example.boxes.empty()) part.material.backgrounds.push_back(background_scene(image, example.boxes));
  return part;
}

detection::Material gather_material(std::span<const DetectorExample> examples, std::span<const Entry> backgrounds) {
  std::vector<Contribution> parts(examples.size() + backgrounds.size());
  Stage stage("Reading the pictures", parts.size());
  parallel_for(parts.size(), [&](std::size_t i) {
    if (i < examples.size()) {
      parts[i] = contribution_of(examples[i]);
    } else {
      parts[i].material.backgrounds.push_back(background_scene(whole_picture(backgrounds[i - examples.size()]), {}));
    }
    stage.advance();
  });
  detection::Material material;
  std::vector<float> aspects;
  for (Contribution& part : parts) {
    std::ranges::move(part.material.examples, std::back_inserter(material.examples));
    std::ranges::move(part.material.backgrounds, std::back_inserter(material.backgrounds));
    aspects.append_range(part.aspects);
  }
  std::ranges::sort(aspects);
  material.aspect = aspects[aspects.size() / 2];
  if (std::max(material.aspect, 1 / material.aspect) > kMostAspect) {
    throw DataError(
        std::format("the boxes are typically {:.3g} times as high as wide; give boxes whose long side is at "
                    "most {} times the short one",
                    material.aspect, kMostAspect));
  }
  for (std::vector<Scene>* scenes : {&material.examples, &material.backgrounds}) {
    for (Scene& scene : *scenes) {
      for (detection::Object& object : scene.objects) object.frame.axis /= std::sqrt(material.aspect);
    }
  }
  return material;
}

}  // namespace

std::vector<DetectorExample> detector_examples(std::span<const Entry> entries) {
  std::vector<DetectorExample> examples;
  std::map<std::string, std::size_t> with_boxes;
  for (const Entry& entry : entries) {
    const std::optional<Box> box = listed_box(entry);
    const std::size_t index =
        box ? with_boxes.try_emplace(entry.source, examples.size()).first->second : examples.size();
    if (index == examples.size()) examples.push_back({entry});
    if (box) examples[index].boxes.push_back(*box);
  }
  return examples;
}

void DetectorTrainOptions::validate() const {
  if (!(effort >= 0.01 && effort <= 4)) throw OptionError(std::format("effort is {}; use 0.01 to 4", to_text(effort)));
  if (!(false_rate >= 0 && false_rate <= 1000))
    throw OptionError(std::format("false-rate is {}; use 0 to 1000", to_text(false_rate)));
}

std::vector<Option> options_of(DetectorTrainOptions& options) {
  return {{"effort", "E", options.effort,
           "How long to learn, from 0.01 to 4. The built-in detector had 1, which takes minutes"},
          {"false-rate", "R", options.false_rate,
           "Set the threshold to pass at most R false boxes in a megapixel of the backgrounds"},
          {"seed", "N", options.seed, "Starts the random variations of the pictures"}};
}

Detector train_detector(std::span<const DetectorExample> examples, std::span<const Entry> backgrounds,
                        const DetectorTrainOptions& options) {
  options.validate();
  if (examples.empty()) throw DataError("there are no examples; give patches of the object, or a list of boxes");
  detection::Material material = gather_material(examples, backgrounds);
  Random random(options.seed);
  // The user's own backgrounds, if there are any, stay the greater part.
  const std::size_t given = material.backgrounds.size();
  const auto made_up =
      given > 0 ? std::min<std::size_t>((given + 1) / 2, 100) : static_cast<std::size_t>(4 + 100 * options.effort);
  for (std::size_t i = 0; i < made_up; ++i)
    material.backgrounds.push_back({detection::Pyramid(detection::draw_clutter(random))});
  return Detector(
      std::make_shared<detection::Cascade>(train_cascade(material, options.effort, options.false_rate, random.bits())));
}

}  // namespace facespace
