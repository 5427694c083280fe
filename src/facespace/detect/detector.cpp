#include "facespace/detect/detector.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "facespace/base/parallel.hpp"
#include "facespace/detect/cascade.hpp"
#include "facespace/store/model_file.hpp"

namespace facespace {
namespace {

constexpr std::size_t kLeastMinSize = 12;

constexpr unsigned char kFrontalFile[] = {
#embed "frontal.fsd"
};

detection::Widths widths_for(Size picture, const DetectOptions& options) {
  const std::size_t most = options.max_size.value_or(picture.width * 2);
  const std::size_t usual = std::max<std::size_t>(20, std::min(picture.width, picture.height) / 40);
  return {static_cast<float>(options.min_size.value_or(std::min(usual, std::max(kLeastMinSize, most / 2)))),
          static_cast<float>(most)};
}

/// Whether a large picture is worth a finer search: it shows nothing, or something near the limit.
bool may_have_smaller(std::span<const detection::Candidate> found, float least) {
  constexpr float kFineEnough = 40;
  const auto is_small = [&](const detection::Candidate& one) { return one.frame.width() < 1.5F * least; };
  return least > kFineEnough && (found.empty() || std::ranges::any_of(found, is_small));
}

Point as_point(detection::Place place) { return {place.real(), place.imag()}; }

}  // namespace

void DetectOptions::validate() const {
  if (min_size && *min_size < kLeastMinSize) {
    throw OptionError(std::format("min-size is {}; use {} or more", *min_size, kLeastMinSize));
  }
  if (max_size && *max_size < min_size.value_or(kLeastMinSize)) {
    throw OptionError(std::format("max-size is {}; use {} or more", *max_size, min_size.value_or(kLeastMinSize)));
  }
  if (top == 0) throw OptionError("top is 0; use 1 or more, or leave it unset");
  if (std::isnan(threshold)) throw OptionError("threshold is not a number; 0 is the calibrated one");
}

std::vector<Option> options_of(DetectOptions& options) {
  return {{"min-size", "PIXELS", options.min_size,
           "The narrowest face to look for. By default 20, or in a large picture a 40th of its shorter side, "
           "and less if small faces or none turn up"},
          {"max-size", "PIXELS", options.max_size, "The widest face to look for"},
          {"threshold", "SCORE", options.threshold, "The least score. Lower finds more faces, and more false ones"},
          {"top", "K", options.top, "Keep only the K best in each picture"}};
}

Detector Detector::built_in() {
  static const Detector frontal = from_bytes({reinterpret_cast<const char*>(kFrontalFile), sizeof kFrontalFile});
  return frontal;
}

Detector Detector::load(const std::filesystem::path& path) {
  const Archive archive = load_archive(path);
  try {
    return Detector(std::make_shared<detection::Cascade>(detection::cascade_from(archive)));
  } catch (const ModelError& error) {
    throw ModelError(path.string(), error.what());
  }
}

Detector Detector::from_bytes(std::string_view bytes) {
  return Detector(std::make_shared<detection::Cascade>(detection::cascade_from(archive_from_bytes(bytes))));
}

void Detector::save(const std::filesystem::path& path) const { save_archive(to_archive(*cascade_), path); }

std::string Detector::to_bytes() const { return archive_to_bytes(to_archive(*cascade_)); }

std::vector<Face> Detector::detect(const Image& image, const DetectOptions& options) const {
  options.validate();
  if (image.shape.values() == 0) return {};
  const detection::Pyramid picture(image);
  std::vector<detection::Candidate> found;
  for (detection::Widths widths = widths_for(picture.size(), options);; widths.least /= 2) {
    found = cascade_->objects(picture, widths);
    std::erase_if(found, [&](const detection::Candidate& one) { return one.score < options.threshold; });
    if (options.min_size || !may_have_smaller(found, widths.least)) break;
  }
  std::vector<Face> faces(std::min(found.size(), options.top.value_or(found.size())));
  parallel_for(faces.size(), [&](std::size_t i) {
    faces[i] = {box_inside(found[i].frame, cascade_->aspect, picture.size()), found[i].score};
    if (!cascade_->eye_finder) return;
    const detection::Marks marks = cascade_->eye_finder->find(picture, found[i].frame);
    faces[i].eyes = {as_point(marks[0]), as_point(marks[1])};
    faces[i].mouth = as_point(marks[2]);
  });
  return faces;
}

}  // namespace facespace
