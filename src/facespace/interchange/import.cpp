#include <cfloat>
#include <format>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/interchange/interchange.hpp"
#include "facespace/interchange/opencv_file.hpp"
#include "facespace/recognize/lbph/encoder.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

Layout layout_of(const OpenCvModel& file, std::optional<Size> size) {
  const bool lbph = file.kind == OpenCvKind::lbph;
  if (!size) return {.values = lbph ? file.lbp.bins() : file.mean.size()};
  if (!lbph && size->area() != file.mean.size()) {
    throw OptionError(
        std::format("size {} has {} pixels but the model's pictures have {}; give the size that it was trained on",
                    to_text(*size), size->area(), file.mean.size()));
  }
  if (lbph) (void)lbp_counts(Matrix<std::uint8_t>(0, size->area()), *size, file.lbp);  // Refuses too small a size.
  return {Shape{*size}, size->area()};
}

/// With `by_name` the name is the label and the number its alias, and else the other way round.
std::vector<Record> records_of(const OpenCvModel& file, const std::string& source, bool by_name) {
  std::multiset<std::string> taken;
  for (const std::int32_t label : std::set(file.labels.begin(), file.labels.end())) {
    const auto name = file.names.find(label);
    taken.insert(name != file.names.end() && !is_blank(name->second) ? composed(name->second) : std::to_string(label));
  }
  std::vector<Record> records;
  for (const std::int32_t label : file.labels) {
    Record record{.label = std::to_string(label), .source = std::format("{}[{}]", source, records.size())};
    if (const auto name = file.names.find(label); name != file.names.end()) record.alias = name->second;
    if (by_name && !is_blank(record.alias)) {
      record.alias = composed(record.alias);
      // Two people with one name stay two.
      if (taken.count(record.alias) > 1) record.alias += std::format(" ({})", label);
      std::swap(record.label, record.alias);
    }
    records.push_back(std::move(record));
  }
  return records;
}

void take_lbph(OpenCvModel& file, Model& model) {
  model.options.method = Method::lbph;
  model.options.radius = file.lbp.radius;
  model.options.neighbors = file.lbp.neighbors;
  model.options.grid = file.lbp.grid;
  model.encoder = load_lbph_encoder({}, model.gallery.layout(), model.options);
  model.vectors = model.gallery.in_row_order(std::move(file.histograms));
}

void take_subspace(OpenCvModel& file, Model& model) {
  const bool eigen = file.kind == OpenCvKind::eigen;
  const auto images = static_cast<double>(file.labels.size());
  if (eigen && images > 1) {
    for (double& value : file.eigenvalues) value *= images / (images - 1);
  }
  model.options.method = eigen ? Method::eigenfaces : Method::fisherfaces;
  model.options.metric = Metric::euclidean;
  model.encoder = std::make_shared<SubspaceEncoder>(SubspaceEncoder::Parts{
      .subspace = Subspace<float>(file.mean, SamplesView(file.axes).to<float>(), file.eigenvalues),
      // With as many axes as images, OpenCV's last one is rounding noise.
      .orthonormal = eigen && file.axes.rows() < file.labels.size(),
      .dimensions = file.mean.size()});
  model.vectors = model.gallery.in_row_order(SamplesView(file.projections).to<float>());
}

/// OpenCV reads a threshold of 0 as none.
double threshold_of(const OpenCvModel& file, const ImportOptions& options) {
  if (options.threshold && !(*options.threshold > 0)) {
    throw OptionError(std::format("threshold is {}; use a distance above 0", *options.threshold));
  }
  const double threshold = options.threshold.value_or(file.threshold.value_or(0));
  return threshold == 0 ? DBL_MAX : std::clamp(threshold, 0.0, DBL_MAX);
}

}  // namespace

std::vector<Option> options_of(ImportOptions& options) {
  return {{"size", "WxH", options.size, "The pictures' size, which OpenCV does not store. Queries are resized to it"},
          {"names", options.names, "Label people by the names in labelsInfo instead of their numbers"},
          {"threshold", "D", options.threshold, "A match needs a distance below this. By default the file's"}};
}

Recognizer import_model(const std::filesystem::path& path, const ImportOptions& options) {
  OpenCvModel file = read_opencv_model(path);
  const bool by_name = !file.names.empty() && (options.names || file.numbers_made_up);
  const auto model = std::make_shared<Model>();
  model->options.size = options.size;
  model->gallery = {records_of(file, path.filename().string(), by_name),
                    by_name ? LabelKind::text : LabelKind::integer,
                    layout_of(file, options.size),
                    {}};
  model->calibration.greatest_distance = threshold_of(file, options);
  model->options.closed_set = !model->calibration.has_threshold();
  (file.kind == OpenCvKind::lbph ? take_lbph : take_subspace)(file, *model);

  if (!options.size && file.kind != OpenCvKind::lbph) {
    model->notes.push_back(std::format(
        "The file gives no picture size, so queries must have {} pixels; with --size WxH others are resized",
        file.mean.size()));
  }
  if (model->options.closed_set) {
    model->notes.emplace_back("The file has no threshold, so the nearest person is always named; --threshold sets one");
  }
  if (!by_name && !file.names.empty()) {
    model->notes.emplace_back("The file also has names, which are kept; with --names they become the labels");
  }
  model->complete();
  return Recognizer(model);
}

}  // namespace facespace
