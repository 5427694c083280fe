#include "facespace/synthesis/synthesis.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <opencv2/imgproc.hpp>

#include "facespace/appearance/entries.hpp"
#include "facespace/appearance/ranges.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/random.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/synthesis/pixels.hpp"
#include "facespace/synthesis/studio.hpp"

namespace facespace {
namespace {

using synthesis::Blend;
using synthesis::Studio;

constexpr double kMostAmount = 10;
constexpr std::size_t kMostPictures = 1000;

/// Holds a few blends at a time, and adds them in order.
Blend mean_blend(const Studio& studio, std::span<const Entry> entries) {
  if (entries.empty()) throw DataError("there are no pictures to average; give at least one");
  Stage stage("Averaging", entries.size());
  const double share = 1 / static_cast<double>(entries.size());
  std::vector<Blend> blends(4 * thread_count());
  Landmarks shape;
  cv::Mat sum;
  for (std::size_t first = 0; first < entries.size(); first += blends.size()) {
    blends.resize(std::min(blends.size(), entries.size() - first));
    parallel_for(blends.size(), [&](std::size_t i) { blends[i] = studio.blend_of(entries[first + i]); });
    if (first == 0) sum = cv::Mat::zeros(blends[0].pixels.size(), CV_32FC(blends[0].pixels.channels()));
    shape.resize(blends[0].shape.size());
    for (const Blend& blend : blends) {
      cv::accumulate(blend.pixels, sum);
      for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = shape[i] + share * blend.shape[i];
    }
    stage.advance(blends.size());
  }
  sum *= share;
  return {shape, sum};
}

Blend moved_blend(const Studio& studio, const Blend& blend, const Blend& from, const Blend& to, double amount) {
  Blend moved{blend.shape};
  for (std::size_t i = 0; i < moved.shape.size(); ++i) {
    moved.shape[i] = moved.shape[i] + amount * (to.shape[i] - from.shape[i]);
  }
  moved.pixels = studio.within_face(amount * to.pixels - amount * from.pixels);
  cv::accumulate(blend.pixels, moved.pixels);
  return moved;
}

Blend blend_between(const Blend& first, const Blend& last, double share) {
  Blend between{first.shape};
  for (std::size_t i = 0; i < between.shape.size(); ++i) {
    between.shape[i] = (1 - share) * first.shape[i] + share * last.shape[i];
  }
  cv::addWeighted(first.pixels, 1 - share, last.pixels, share, 0, between.pixels);
  return between;
}

std::vector<Synthetic> make_each(std::size_t count, const std::function<Synthetic(std::size_t)>& make) {
  std::vector<Synthetic> faces(count);
  appearance::for_each_entry("Drawing", count, [&](std::size_t i) { faces[i] = make(i); });
  return faces;
}

Synthetic drawn_face(const synthesis::ModelStudio& studio, std::vector<double> coordinates) {
  Synthetic face = studio.picture_of(studio.blend_at(coordinates));
  face.coordinates = std::move(coordinates);
  return face;
}

void append_numbered(std::vector<std::string>& names, std::string_view name, std::size_t count) {
  for (std::size_t k = 1; k <= count; ++k) names.push_back(std::format("{}{}", name, k));
}

}  // namespace

Synthesizer::Synthesizer(const SynthesisOptions& options) : options_(options) { options.validate(); }

Synthesizer::Synthesizer(AppearanceModel model, const SynthesisOptions& options) : Synthesizer(options) {
  model_ = std::move(model);
}

Synthesizer::Synthesizer(Recognizer eigenfaces) {
  if (eigenfaces.method() != Method::eigenfaces || !eigenfaces.feature_layout().shape ||
      eigenfaces.options().preprocess != Recipe()) {
    throw ModelError(
        "this model cannot make pictures; use one from `appearance train`, or from `train --method "
        "eigenfaces` on pictures without --preprocess");
  }
  model_ = std::move(eigenfaces);
}

Synthesizer Synthesizer::load(const std::filesystem::path& path, const SynthesisOptions& options) {
  const Archive archive = load_archive(path);
  return AppearanceModel::is_in(archive) ? Synthesizer(AppearanceModel::get_from(archive), options)
                                         : Synthesizer(Recognizer::load(path));
}

std::unique_ptr<Studio> Synthesizer::studio_for(std::span<const Entry> entries) const {
  if (entries.empty()) throw DataError("there are no pictures; give at least one");
  if (std::holds_alternative<std::monostate>(model_)) return synthesis::landmark_studio(entries, options_.face_size);
  return model_studio();
}

std::unique_ptr<synthesis::ModelStudio> Synthesizer::model_studio() const {
  if (const auto* model = std::get_if<AppearanceModel>(&model_))
    return synthesis::appearance_studio(*model, options_.face_size);
  if (const auto* model = std::get_if<Recognizer>(&model_)) return synthesis::eigenface_studio(*model);
  throw ModelError("this needs a model; give an appearance model or one of eigenfaces");
}

Synthetic Synthesizer::average(std::span<const Entry> entries) const {
  const auto studio = studio_for(entries);
  return studio->picture_of(mean_blend(*studio, entries));
}

std::vector<std::pair<std::string, Synthetic>> Synthesizer::average_by_label(std::span<const Entry> entries) const {
  std::vector<std::pair<std::string, Synthetic>> averages;
  std::map<std::string, std::vector<Entry>> groups;
  for (const Entry& entry : entries) {
    if (!groups.contains(label_of(entry))) averages.emplace_back(label_of(entry), Synthetic());
    groups[label_of(entry)].push_back(entry);
  }
  const auto studio = studio_for(entries);
  for (auto& [label, face] : averages) face = studio->picture_of(mean_blend(*studio, groups[label]));
  return averages;
}

std::vector<Synthetic> Synthesizer::morph(const Entry& from, const Entry& to, const MorphOptions& options) const {
  check_between<std::size_t>("steps", options.steps, 2, kMostPictures);
  const auto studio = studio_for(std::array{from, to});
  Blend first, last;
  parallel_for(2, [&](std::size_t end) { (end == 0 ? first : last) = studio->blend_of(end == 0 ? from : to); });
  return make_each(options.steps, [&](std::size_t step) {
    return studio->picture_of(
        blend_between(first, last, static_cast<double>(step) / static_cast<double>(options.steps - 1)));
  });
}

Synthetic Synthesizer::shift(const Entry& face, std::span<const Entry> from, std::span<const Entry> to,
                             const ShiftOptions& options) const {
  check_between("amount", options.amount, -kMostAmount, kMostAmount);
  std::vector<Entry> all{face};
  for (const std::span<const Entry> group : {from, to}) all.append_range(group);
  const auto studio = studio_for(all);
  return studio->picture_of(
      moved_blend(*studio, studio->blend_of(face), mean_blend(*studio, from), mean_blend(*studio, to), options.amount));
}

Synthetic Synthesizer::caricature(const Entry& face, const CaricatureOptions& options) const {
  check_between("amount", options.amount, -kMostAmount, kMostAmount);
  const auto studio = model_studio();
  return studio->picture_of(studio->exaggerated(studio->blend_of(face), options.amount));
}

std::vector<Synthetic> Synthesizer::sample(const SampleOptions& options) const {
  check_between<std::size_t>("count", options.count, 1, kMostPictures);
  check_between("spread", options.spread, 0.0, kMostAmount);
  const auto studio = model_studio();
  Random random(options.seed);
  std::vector<std::vector<double>> draws(options.count);
  for (std::vector<double>& draw : draws) draw = studio->draw([&] { return options.spread * random.normal(); });
  return make_each(options.count, [&](std::size_t i) { return drawn_face(*studio, draws[i]); });
}

Synthetic Synthesizer::face_at(std::span<const double> coordinates) const {
  const auto studio = model_studio();
  std::vector<double> all(coordinate_names().size());
  if (coordinates.size() > all.size()) {
    throw OptionError(
        std::format("there are {} coordinates but the model has {}; give no more", coordinates.size(), all.size()));
  }
  for (const double coordinate : coordinates) check_between("a coordinate", coordinate, -100.0, 100.0);
  std::ranges::copy(coordinates, all.begin());
  return drawn_face(*studio, std::move(all));
}

Synthetic Synthesizer::fill(const Entry& face, const Entry& mask) const {
  const auto studio = model_studio();
  const Image picture = whole_picture(face, true);
  const Image marks = whole_picture(mask);
  if (marks.shape.size != picture.shape.size) {
    throw DataError(mask.source, std::format("is {} but the picture is {}; give a mask of the picture's size",
                                             to_text(marks.shape.size), to_text(picture.shape.size)));
  }
  const cv::Mat hole = appearance::with_channels(synthesis::pixels_of(marks), 1) > 127;
  const auto hidden = static_cast<std::size_t>(cv::countNonZero(hole));
  if (hidden == 0 || hidden == hole.total()) {
    throw DataError(mask.source, "is all dark or all bright; paint the part to replace white, and the rest black");
  }
  return studio->fill(face, appearance::with_channels(synthesis::pixels_of(picture), 3), hole);
}

std::vector<std::string> Synthesizer::coordinate_names() const {
  std::vector<std::string> names;
  if (const auto* model = std::get_if<AppearanceModel>(&model_)) {
    append_numbered(names, "shape", model->shape_space().components());
    append_numbered(names, "texture", model->texture_space().components());
  }
  if (const auto* model = std::get_if<Recognizer>(&model_))
    append_numbered(names, "eigenface", model->subspace()->components());
  return names;
}

}  // namespace facespace
