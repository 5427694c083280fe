#include "facespace/recognize/model.hpp"

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/recognize/lbph/encoder.hpp"
#include "facespace/recognize/photos.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/training_memory.hpp"

namespace facespace {

std::shared_ptr<Model> Model::copy() const {
  return std::make_shared<Model>(options, gallery, encoder, vectors, calibration, face_space);
}

void Model::complete() {
  feature_layout = options.preprocess.output_layout(gallery.layout());
  index = MemoryBudget::current() ? deferred_index(*encoder, vectors) : encoder->index(vectors);
}

bool Model::adds_residual() const { return gallery.has_crops() && decides_with_residual(options); }

void Model::require_threshold() const {
  if (calibration.has_threshold()) return;
  throw ModelError(
      "the model was imported without a threshold, so it cannot tell strangers; import it with --threshold");
}

FaceDataset Model::decode(std::span<const Entry> entries, const FaceChoice& choice) const {
  const Layout& layout = gallery.layout();
  if (!lacks_size()) return load_alike(entries, layout, options, choice, gallery.crops());
  return {load_dataset(entries, layout.values, [&](const Samples& pixels, Size size) {
    if (options.method == Method::lbph) return lbp_counts(pixels, size, lbp_options(options));
    if (size.area() == layout.values) return pixels;
    throw DataError(
        std::format("is {} but the model's pictures have {} pixels; resize it, or import the model with --size",
                    to_text(size), layout.values));
  })};
}

Samples Model::features(SamplesView crops) const {
  return options.preprocess.apply({crops, nullptr}, gallery.layout());
}

TrainingSet Model::training_set() const {
  return {options.preprocess.output_layout(gallery.layout()),
          options.preprocess.apply(gallery.crops(), gallery.layout()), gallery.person_of_row()};
}

Matrix<Hit> Model::search(SamplesView crops, std::size_t top, std::span<double> residuals) const {
  auto hits = Matrix<Hit>::uninitialized(crops.rows(), std::min(top, gallery.people().size()));
  index->search(features(crops), gallery.starts(), hits, residuals);
  return hits;
}

void refuse_failures(std::span<const Failure> failures, std::string_view cure) {
  if (failures.empty()) return;
  constexpr std::size_t kListed = 20;
  std::vector<std::string> lines;
  for (const Failure& failure : failures.first(std::min(failures.size(), kListed))) lines.push_back(failure.message);
  if (failures.size() > kListed) lines.push_back(std::format("and {} more", failures.size() - kListed));
  if (!cure.empty()) lines.emplace_back(cure);
  throw DataError(join(lines, "\n"));
}

void check_crops(SamplesView crops, const Layout& layout) {
  if (crops.rows() != 0 && crops.cols() != layout.values) {
    throw DataError(std::format("the samples have {} values but the model's have {}", crops.cols(), layout.values));
  }
  if (const std::size_t row = first_unusable_row(crops); row < crops.rows()) {
    throw DataError(std::format("sample {} holds a NaN, an infinity or a huge value", row));
  }
}

void for_each_batch(std::size_t queries, const std::function<void(std::size_t, std::size_t)>& body) {
  if (queries == 1) return body(0, 1);
  constexpr std::size_t kLargest = 48;
  const std::size_t threads = thread_count();
  const std::size_t rounds = queries / (kLargest * threads) + 1;
  Stage stage("Comparing", queries);
  parallel_ranges(queries, queries / (rounds * threads) + 1, [&](std::size_t begin, std::size_t end) {
    body(begin, end);
    stage.advance(end - begin);
  });
}

}  // namespace facespace
