#include "facespace/recognize/eigenfeatures/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/linalg/point_set.hpp"
#include "facespace/linalg/projector.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recipe/face_cutter.hpp"
#include "facespace/recognize/eigenfeatures/parts.hpp"
#include "facespace/recognize/memo.hpp"
#include "facespace/subspace/pca.hpp"
#include "facespace/subspace/stored.hpp"

namespace facespace {
namespace {
using namespace eigenfeature;

constexpr std::size_t kPartAxes = 32;
constexpr std::size_t kLearnedPictures = 256;
constexpr std::size_t kFewestViews = 100;
/// A part's vote is exp(-kFalloff x its squared distance), so a covered part gives almost none to anybody.
constexpr float kFalloff = 4;
/// The measurements' vote at its best, against a part's.
constexpr float kMeasurementVote = 0.1F;

struct FacePart {
  Box cells;
  Subspace<float> subspace;

  [[nodiscard]] Projector projector() const { return {subspace.mean(), subspace.basis(), false}; }
};

/// Cells depend on nothing that is learned, so a refit goes on with the same memo.
class CellReader {
 public:
  explicit CellReader(Shape shape) : shape_(shape) {}
  explicit CellReader(const TrainingSet& gallery) : shape_(gallery.layout.shape.value()) {
    if (!gallery.memo) gallery.memo = std::make_shared<Memo<Cells>>();
    memo_ = std::static_pointer_cast<Memo<Cells>>(gallery.memo);
  }

  [[nodiscard]] Image picture(SamplesView samples, std::size_t row) const {
    return as_image(samples.middle_rows(row, 1), shape_);
  }
  [[nodiscard]] std::shared_ptr<const Cells> cells(SamplesView samples, std::size_t row) const {
    return Memo<Cells>::get(memo_, samples, row, [&](SamplesView sample) { return Cells(picture(sample, 0)); });
  }

 private:
  Shape shape_;
  std::weak_ptr<Memo<Cells>> memo_;
};

using Measurements = std::array<float, kMeasurements>;

float squared_length(std::span<const float> values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0F);
}

/// The distance between each two features.
Measurements measure(std::span<const FacePart> parts, const Cells& cells) {
  std::vector<Point> places;
  Measurements lengths{};
  float* next = lengths.data();
  for (const FacePart& part : parts.first(kFeatures)) {
    const Point place = locate(part.cells, cells.read_all(part.cells), part.subspace.mean());
    for (const Point& other : places) *next++ = static_cast<float>(std::hypot(place.x - other.x, place.y - other.y));
    places.push_back(place);
  }
  return lengths;
}

/// Those that a ShapeAligner left in the picture, or else those of its parts.
Measurements measure(std::span<const FacePart> parts, const Cells& cells, const Image& picture, bool shape_free) {
  static_assert(kShapeMeasurements == kMeasurements);
  if (!shape_free) return measure(parts, cells);
  const Matrix<float> row = picture.pixels.middle_rows(picture.shape.size.height - 1, 1).to<float>();
  Measurements levels{};
  for (std::size_t m = 0; m < std::min(kMeasurements, picture.shape.size.width); ++m)
    levels[m] = row(0, m * picture.shape.channels);
  return levels;
}

/// A stored vector has each part's coefficients at its usual place, then the measurements if there are any.
class EigenfeatureEncoder final : public Encoder {
 public:
  EigenfeatureEncoder(CellReader reader, std::vector<FacePart> parts, std::vector<double> spreads, bool shape_free)
      : reader_(std::move(reader)), parts_(std::move(parts)), spreads_(std::move(spreads)), shape_free_(shape_free) {}

  [[nodiscard]] Samples encode(const Samples& samples) const override {
    auto vectors = Matrix<float>::uninitialized(samples.rows(), vector_size());
    Stage stage("Describing", samples.rows());
    parallel_for(samples.rows(), [&](std::size_t row) {
      const std::shared_ptr<const Cells> cells = reader_.cells(samples, row);
      float* next = vectors.row(row).data();
      for (const FacePart& part : parts_) {
        Matrix<float> view(1, values_in(part.cells));
        cells->read(part.cells, kUsualPlace, view.values());
        part.projector().project(view, {next, 1, part.subspace.components()});
        next += part.subspace.components();
      }
      std::ranges::copy(standard_measurements(*cells, reader_.picture(samples, row)), next);
      stage.advance();
    });
    return vectors;
  }

  [[nodiscard]] std::unique_ptr<Index> index(const Samples& vectors) const override;

  void save(Archive& archive) const override {
    std::vector<double> corners;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Box& box = parts_[i].cells;
      for (const std::size_t value : {box.x, box.y, box.width, box.height})
        corners.push_back(static_cast<double>(value));
      put_subspace(archive, std::format("encoder.part{}", i), parts_[i].subspace);
    }
    archive.put_numbers("encoder.parts", corners);
    archive.put_numbers("encoder.spreads", spreads_);
  }

  [[nodiscard]] bool fits_closely() const override { return true; }

 private:
  class Votes;

  [[nodiscard]] std::size_t vector_size() const {
    std::size_t size = spreads_.size();
    for (const FacePart& part : parts_) size += part.subspace.components();
    return size;
  }

  [[nodiscard]] std::vector<float> standard_measurements(const Cells& cells, const Image& picture) const {
    if (spreads_.empty()) return {};
    const Measurements lengths = measure(parts_, cells, picture, shape_free_);
    std::vector<float> scaled(lengths.size());
    std::ranges::transform(lengths, spreads_, scaled.begin(), std::divides());
    return scaled;
  }

  CellReader reader_;
  std::vector<FacePart> parts_;
  std::vector<double> spreads_;  ///< Of each measurement over the gallery; empty if no face was found in it.
  bool shape_free_;
};

class EigenfeatureEncoder::Votes final : public Index {
 public:
  Votes(const EigenfeatureEncoder& encoder, const Samples& vectors)
      : encoder_(encoder),
        measurements_(Matrix<float>::copy_of(
            vectors.as<float>()->middle_cols(vectors.cols() - encoder.spreads_.size(), encoder.spreads_.size()))) {
    for (std::size_t first = 0; const FacePart& part : encoder.parts_) {
      stored_.emplace_back(vectors.as<float>()->middle_cols(first, part.subspace.components()));
      first += part.subspace.components();
    }
  }

  void compare(SamplesView queries, MatrixView<float> distances) const override {
    for (std::size_t i = 0; i < queries.rows(); ++i) {
      const std::shared_ptr<const Cells> cells = encoder_.reader_.cells(queries, i);
      const std::span<float> votes = distances.row(i);
      std::ranges::fill(votes, 0);
      for (std::size_t part = 0; part < stored_.size(); ++part) add_part_votes(*cells, part, votes);
      add_measurement_votes(encoder_.standard_measurements(*cells, encoder_.reader_.picture(queries, i)), votes);
      const float most = static_cast<float>(stored_.size()) + kMeasurementVote;
      for (float& vote : votes) vote = std::max(0.0F, -std::log(vote / most + 1e-30F) / kFalloff);
    }
  }

 private:
  /// By the distance from the query's part, wherever it fits best, to each stored one as its subspace
  /// rebuilds it.
  void add_part_votes(const Cells& cells, std::size_t number, std::span<float> votes) const {
    const FacePart& part = encoder_.parts_[number];
    auto coefficients = Matrix<float>::uninitialized(kPlaces, part.subspace.components());
    std::array<double, kPlaces> from_mean{};
    part.projector().project(cells.read_all(part.cells), coefficients, from_mean);
    auto within = Matrix<float>::uninitialized(kPlaces, votes.size());
    stored_[number].measure(coefficients, Norm::squared_l2, within);
    std::vector<float> least(votes.size(), HUGE_VALF);
    for (std::size_t place = 0; place < kPlaces; ++place) {
      const float outside = static_cast<float>(from_mean[place]) - squared_length(coefficients.row(place));
      for (std::size_t row = 0; row < least.size(); ++row)
        least[row] = std::min(least[row], outside + within(place, row));
    }
    for (std::size_t row = 0; row < least.size(); ++row) votes[row] += std::exp(-kFalloff * std::max(0.0F, least[row]));
  }

  void add_measurement_votes(std::span<const float> own, std::span<float> votes) const {
    std::vector<float> gaps(own.size());
    for (std::size_t row = 0; row < votes.size() && !own.empty(); ++row) {
      std::ranges::transform(own, measurements_.row(row), gaps.begin(), std::minus());
      votes[row] += kMeasurementVote * std::exp(-squared_length(gaps) / kMeasurements);
    }
  }

  const EigenfeatureEncoder& encoder_;
  std::vector<PointSet> stored_;  ///< Each part's coefficients.
  Matrix<float> measurements_;
};

std::unique_ptr<Index> EigenfeatureEncoder::index(const Samples& vectors) const {
  Archive::expect(vectors.as<float>() != nullptr && vectors.cols() == vector_size(), "gallery.vectors");
  return std::make_unique<Votes>(*this, vectors);
}

/// A small gallery also shows each part at other places. A part that never varies gets one idle axis.
Subspace<float> learn_part(std::span<const std::shared_ptr<const Cells>> pictures, const Box& part) {
  const std::size_t places = std::min(kPlaces, kFewestViews / pictures.size() + 1);
  auto views = Matrix<float>::uninitialized(pictures.size() * places, values_in(part));
  constexpr std::array<std::size_t, 9> kNearestPlaces{12, 11, 13, 7, 17, 6, 18, 8, 16};
  std::size_t rows = 0;
  for (const auto& cells : pictures) {
    for (const std::size_t place : std::span(kNearestPlaces).first(std::min(places, kNearestPlaces.size()))) {
      cells->read(part, place, views.row(rows++));
    }
  }
  views.keep_rows(rows);
  try {
    return fit_pca(views, {.components = kPartAxes}).subspace;
  } catch (const DataError&) {
    return {{views.row(0).begin(), views.row(0).end()}, Matrix<float>(1, views.cols()), {0}};
  }
}

std::vector<double> measurement_spreads(std::size_t pictures, const std::function<Measurements(std::size_t)>& of) {
  constexpr double kLeastVariance = 0.01;
  Matrix<float> lengths(pictures, kMeasurements);
  parallel_for(pictures, [&](std::size_t i) { std::ranges::copy(of(i), lengths.row(i).begin()); });
  const auto count = static_cast<double>(pictures);
  std::vector<double> spreads = column_sums(lengths);
  for (std::size_t m = 0; m < kMeasurements; ++m) {
    double squares = 0;
    for (std::size_t i = 0; i < pictures; ++i) squares += std::pow(lengths(i, m) - spreads[m] / count, 2);
    spreads[m] = std::sqrt(squares / count + kLeastVariance);
  }
  return spreads;
}

/// The eyes and mouth of the mean picture, if it is a face.
std::optional<std::array<Point, 3>> usual_marks(SamplesView pictures, Shape shape) {
  std::vector<double> mean = column_sums(pictures);
  scale(mean, 1 / static_cast<double>(pictures.rows()));
  const std::vector<Face> faces = find_faces(as_image(as_row(mean), shape));
  if (faces.empty()) return std::nullopt;
  return std::array{faces[0].eyes.value()[0], faces[0].eyes.value()[1], faces[0].mouth.value()};
}

}  // namespace

std::unique_ptr<Encoder> train_eigenfeature_encoder(const TrainingSet& gallery, const TrainOptions& options,
                                                    std::vector<std::string>& notes) {
  const Stage stage("Learning parts");
  const Shape shape = gallery.layout.shape.value();
  const Samples drawn = select_rows(gallery.samples, draw_rows(fingerprints(gallery.samples), kLearnedPictures));
  const CellReader reader(gallery);
  std::vector<std::shared_ptr<const Cells>> pictures(drawn.rows());
  parallel_for(drawn.rows(), [&](std::size_t i) { pictures[i] = reader.cells(drawn, i); });
  const std::optional<std::array<Point, 3>> marks = usual_marks(drawn, shape);
  if (!marks && !options.appearance)
    notes.emplace_back("The mean picture shows no face, so the parts lie at fixed places and nothing is measured");
  const std::vector<Box> boxes = parts_around(marks.value_or(standard_places(shape.size)), shape.size);
  std::vector<FacePart> parts(boxes.size());
  parallel_for(boxes.size(), [&](std::size_t i) { parts[i] = {boxes[i], learn_part(pictures, boxes[i])}; });
  const auto measurements_of = [&](std::size_t i) {
    return measure(parts, *pictures[i], reader.picture(drawn, i), options.appearance.has_value());
  };
  std::vector<double> spreads =
      marks || options.appearance ? measurement_spreads(pictures.size(), measurements_of) : std::vector<double>();
  return std::make_unique<EigenfeatureEncoder>(reader, std::move(parts), std::move(spreads),
                                               options.appearance.has_value());
}

std::unique_ptr<Encoder> load_eigenfeature_encoder(const Archive& archive, const Layout& layout,
                                                   const TrainOptions& options) {
  const std::vector<double> numbers = archive.numbers("encoder.parts");
  Archive::expect(layout.shape && numbers.size() % 4 == 0 && numbers.size() >= 4 * kFeatures, "encoder.parts");
  std::vector<FacePart> parts;
  for (std::size_t i = 0; i < numbers.size(); i += 4) {
    const auto at = [&](std::size_t j) { return static_cast<std::size_t>(std::clamp(numbers[i + j], 0.0, 1e3)); };
    const Box box{at(0), at(1), at(2), at(3)};
    Archive::expect(values_in(box) != 0 && box.x + box.width <= kGrid.width && box.y + box.height <= kGrid.height,
                    "encoder.parts");
    parts.push_back({box, get_subspace(archive, std::format("encoder.part{}", i / 4), values_in(box))});
  }
  std::vector<double> spreads = archive.numbers("encoder.spreads");
  Archive::expect(spreads.empty() || (spreads.size() == kMeasurements && std::ranges::min(spreads) > 1e-3),
                  "encoder.spreads");
  return std::make_unique<EigenfeatureEncoder>(CellReader(layout.shape.value()), std::move(parts), std::move(spreads),
                                               options.appearance.has_value());
}

}  // namespace facespace
