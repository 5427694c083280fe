#include "facespace/interchange/export.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/interchange/interchange.hpp"
#include "facespace/interchange/opencv_text.hpp"

namespace facespace {
namespace {

std::vector<std::string> export_opencv(const Model& model, const std::filesystem::path& path) {
  const OpenCvModel file = to_opencv_model(model);
  write_opencv_model(file, path);
  std::vector<std::string> notes;
  if (const std::optional<Shape>& shape = model.gallery.layout().shape) {
    const bool photos = model.options.treat_as == TreatAs::photos;
    notes.push_back(std::format("Give OpenCV grey pictures of {}{}", to_text(shape->size),
                                photos ? ", cut out by `facespace align`" : ""));
  }
  if (!file.threshold && !model.options.closed_set) {
    notes.emplace_back(
        "OpenCV cannot use the calibrated threshold, so it will name the nearest person even for a stranger");
  }
  if (file.threshold)
    notes.push_back(std::format("OpenCV will answer -1 at a distance of {:g} or more", *file.threshold));
  if (file.numbers_made_up) notes.emplace_back("OpenCV's labels are numbers; getLabelInfo(number) gives the name");
  return notes;
}

}  // namespace

std::vector<Option> options_of(ExportOptions& options) {
  return {{"basis-only", options.basis_only, "Leave out the crops, labels, paths and people's vectors (.npz only)"}};
}

std::vector<std::string> export_model(const Recognizer& recognizer, const std::filesystem::path& path,
                                      const ExportOptions& options) {
  const std::string extension = format_extension(path);
  if (extension == ".yml" || extension == ".yaml" || extension == ".xml" || extension == ".json") {
    if (options.basis_only) {
      throw OptionError(path.string(),
                        "OpenCV cannot use a model without its gallery; with basis-only, name a .npz file");
    }
    return export_opencv(recognizer.model(), path);
  }
  if (extension != ".npz" || is_gzip_name(path)) {
    throw OptionError(
        path.string(),
        "names no format; end it in .yml, .xml or .json (or these and .gz) for OpenCV, or .npz for NumPy");
  }
  write_npz(recognizer.model(), path, options.basis_only);
  if (!options.basis_only) return {};
  return {
      "A basis still tells something about the faces that it was learned from, the more so the more axes it "
      "has"};
}

}  // namespace facespace
