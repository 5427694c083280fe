#include "facespace/recipe/face_cutter.hpp"

#include <format>

#include "facespace/base/error.hpp"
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

Failure not_one_face(const Entry& entry, std::size_t faces) {
  const std::string problem = faces == 0 ? "no face was found; use a picture that shows one from the front"
                                         : std::format("shows {} faces; cut out the one that is meant", faces);
  return {.message = std::format("{}: {}", entry.source, problem), .faces = faces};
}

}  // namespace

std::vector<FaceCrop> FaceCutter::cut(const Image& picture) const {
  const std::vector<Face> faces = find_faces(picture);
  const Size size = picture.shape.size;
  if (size == shape_.size && (faces.empty() || 3 * faces[0].box.width * faces[0].box.height > size.area())) {
    return {{filling_face(size), conform(picture, shape_)}};
  }
  std::vector<FaceCrop> crops;
  crops.reserve(faces.size());
  for (const Face& face : faces) crops.push_back({face, conform(aligner_->crop(picture, face, shape_.size), shape_)});
  return crops;
}

FaceDataset FaceCutter::load_entry(const Entry& entry, Faces wanted) const try {
  if (std::holds_alternative<Samples>(entry.content)) {
    FaceDataset vector{load_dataset(std::span(&entry, 1), Layout{shape_, shape_.values()}, false)};
    vector.faces.resize(vector.dataset.entries.size(), filling_face(shape_.size));
    return vector;
  }
  const Image picture = whole_picture(entry, shape_.channels == 3);
  std::vector<FaceCrop> crops = cut(picture);
  if (wanted == Faces::largest && crops.size() > 1) crops.resize(1);
  if (wanted == Faces::single && crops.size() != 1) return {{.failures = {not_one_face(entry, crops.size())}}};
  if (crops.empty()) return {{.samples = crop_as_row(picture, shape_)}, {std::nullopt}};
  FaceDataset result;
  std::vector<Samples> rows;
  for (const auto& [face, crop] : crops) {
    result.faces.emplace_back(face);
    rows.push_back(crop_as_row(crop, shape_));
  }
  result.dataset.samples = stack_rows(std::vector<SamplesView>(rows.begin(), rows.end()));
  return result;
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  return {{.failures = {{.message = error.what()}}}};
}

FaceDataset FaceCutter::load(std::span<const Entry> entries, Faces wanted) const {
  std::vector<FaceDataset> parts(entries.size());
  Stage stage(entries.size() > 1 ? "Finding faces" : "",
              entries.size());  // No bar for each frame of a video.
  parallel_for(entries.size(), [&](std::size_t i) {
    parts[i] = load_entry(entries[i], wanted);
    stage.advance();
  });
  FaceDataset all{{.layout = {shape_, shape_.values()}}};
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

}  // namespace facespace
