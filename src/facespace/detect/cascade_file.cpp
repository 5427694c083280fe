#include "facespace/detect/cascade.hpp"

#include <format>

namespace facespace::detection {
namespace {

constexpr std::size_t kMostCells = 64;
constexpr std::size_t kMostJudges = 16;

std::string judge_name(std::size_t index) { return std::format("detector.judge{}", index + 1); }

void put_look(Archive& archive, const std::string& name, const Look& look) {
  archive.put_numbers(name + ".cells", std::vector<double>{1.0 * look.cells.width, 1.0 * look.cells.height});
  look.bank.put(archive, name);
}

Look get_look(const Archive& archive, const std::string& name, std::size_t outputs) {
  const std::vector<double> sides = archive.numbers(name + ".cells");
  Archive::expect(
      sides.size() == 2 && std::ranges::all_of(sides, [](double side) { return side >= 1 && side <= kMostCells; }),
      name);
  const Size cells{static_cast<std::size_t>(sides[0]), static_cast<std::size_t>(sides[1])};
  return {cells, Bank(archive, name, cells.area() * kDirections, outputs)};
}

}  // namespace

Archive to_archive(const Cascade& cascade) {
  Archive archive;
  archive.put_numbers("detector.settings", std::vector<double>{cascade.aspect, cascade.zero});
  archive.put("detector.views", Samples(cascade.view_axes, nullptr));
  archive.put_numbers("detector.offsets",
                      std::vector<double>(cascade.view_offsets.begin(), cascade.view_offsets.end()));
  std::vector<double> thresholds;
  for (const Judge& judge : cascade.judges) {
    put_look(archive, judge_name(thresholds.size()), judge.look);
    thresholds.push_back(judge.threshold);
  }
  archive.put_numbers("detector.thresholds", thresholds);
  if (cascade.eye_finder) {
    put_look(archive, "detector.marks", cascade.eye_finder->face);
    put_look(archive, "detector.pupil", cascade.eye_finder->eye);
  }
  return archive;
}

Cascade cascade_from(const Archive& archive) {
  if (!archive.has("detector.settings")) {
    throw ModelError(
        "is not a detector; make one with `facespace detect train`, or search with an eigenfaces model by "
        "--method dffs");
  }
  const std::vector<double> settings = archive.numbers("detector.settings");
  const std::vector<double> offsets = archive.numbers("detector.offsets");
  const std::vector<double> thresholds = archive.numbers("detector.thresholds");
  Archive::expect(settings.size() == 2 && settings[0] >= 0.1 && settings[0] <= 10 && offsets.size() == kViews &&
                      !thresholds.empty() && thresholds.size() <= kMostJudges,
                  "detector.settings");
  Cascade cascade{.aspect = static_cast<float>(settings[0]),
                  .view_offsets = {offsets.begin(), offsets.end()},
                  .zero = static_cast<float>(settings[1])};
  for (const double threshold : thresholds) {
    cascade.judges.push_back(
        {get_look(archive, judge_name(cascade.judges.size()), Judge::kOutputs), static_cast<float>(threshold)});
  }
  cascade.window = cascade.judges[0].look.cells;
  cascade.view_axes =
      Matrix<float>::copy_of(archive.view<float>("detector.views", kViews, cascade.window.area() * kDirections));
  Archive::expect(first_unusable_row(cascade.view_axes) == kViews, "detector.views");
  if (archive.has("detector.marks.cells")) {
    cascade.eye_finder = EyeFinder{get_look(archive, "detector.marks", 6), get_look(archive, "detector.pupil", 2)};
  }
  return cascade;
}

}  // namespace facespace::detection
