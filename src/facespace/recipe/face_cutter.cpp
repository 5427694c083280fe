#include "facespace/recipe/face_cutter.hpp"

#include <format>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

Samples crop_as_row(const Image& crop, Shape shape) {
  return crop.pixels.visit([&]<class T>(ConstView<T>) {
    auto row = Matrix<T>::uninitialized(1, shape.values());
    conform_into(crop, shape, row.values());
    return Samples(std::move(row));
  });
}

Face filling_face(Size size) { return {.box = {0, 0, size.width, size.height}}; }

}  // namespace

Image picture_for(const Entry& entry, Shape shape) {
  const Image picture = whole_picture(entry, shape.channels == 3);
  return conform(picture, {picture.shape.size, shape.channels});
}

FaceDataset join_faces(std::span<const FaceDataset> parts, Shape shape) {
  FaceDataset all{{.layout = {shape, shape.values()}}};
  std::vector<SamplesView> rows;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto& [dataset, faces] = parts[i];
    for (const Failure& failure : dataset.failures) all.dataset.failures.emplace_back(failure).entry = i;
    all.dataset.entries.insert(all.dataset.entries.end(), faces.size(), i);
    all.faces.append_range(faces);
    rows.push_back(dataset.samples);
  }
  all.dataset.samples = stack_rows(rows);
  return all;
}

FaceDataset FaceCutter::rows_of(const Entry& entry, std::size_t position, const Image& picture,
                                const std::vector<Face>& faces, const FaceChoice& choice) const {
  const std::vector<Face> chosen = choice.among(faces, position);
  if (chosen.empty()) {
    const std::optional<std::string> problem = choice.why_none(faces.size(), position);
    if (!problem) return {{.samples = crop_as_row(picture, shape_)}, {std::nullopt}};
    return {{.failures = {{.message = std::format("{}: {}", entry.source, *problem), .faces = faces.size()}}}};
  }
  FaceDataset result;
  std::vector<Samples> rows;
  for (const Face& face : chosen) {
    result.faces.emplace_back(face);
    rows.push_back(crop_as_row(aligner_->crop(picture, face, shape_.size), shape_));
  }
  result.dataset.samples = stack_rows(std::vector<SamplesView>(rows.begin(), rows.end()));
  return result;
}

FaceDataset FaceCutter::load_entry(const Entry& entry, std::size_t position, const FaceChoice& choice) const try {
  if (std::holds_alternative<Samples>(entry.content)) {
    FaceDataset vector{load_dataset(std::span(&entry, 1), Layout{shape_, shape_.values()}, false)};
    vector.faces.resize(vector.dataset.entries.size(), filling_face(shape_.size));
    return vector;
  }
  const Image picture = picture_for(entry, shape_);
  const std::vector<Face> faces = find_faces(picture, choice.min_size);
  const Size size = picture.shape.size;
  if (size == shape_.size && (faces.empty() || 3 * box_area(faces[0]) > size.area())) {
    return {{.samples = crop_as_row(picture, shape_)}, {filling_face(size)}};
  }
  return rows_of(entry, position, picture, faces, choice);
} catch (...) {
  return {{.failures = {{.message = failure_message(entry)}}}};
}

FaceDataset FaceCutter::load(std::span<const Entry> entries, const FaceChoice& choice) const {
  std::vector<FaceDataset> parts(entries.size());
  Stage stage(entries.size() > 1 ? "Finding faces" : "", entries.size());  // No bar for each frame of a video.
  parallel_for(entries.size(), [&](std::size_t i) {
    parts[i] = load_entry(entries[i], i, choice);
    stage.advance();
  });
  return join_faces(parts, shape_);
}

}  // namespace facespace
