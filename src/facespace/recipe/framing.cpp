#include "facespace/recipe/framing.hpp"

#include <algorithm>
#include <cmath>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/detector.hpp"
#include "facespace/image/affine.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace {
namespace {

/// Smaller pictures pass as crops without a look, which would take longer than the query.
constexpr std::size_t kSmallestPhoto = std::size_t{192} * 192;

/// The face in the mean of some of the crops, if there surely is one.
std::optional<Face> usual_face(SamplesView crops, Shape shape) {
  const std::size_t count = std::min<std::size_t>(crops.rows(), 64);
  std::vector<double> mean(crops.cols());
  for (std::size_t i = 0; i < count; ++i) add_rows(crops.middle_rows(i * crops.rows() / count, 1), mean);
  scale(mean, 1 / static_cast<double>(count));
  const std::vector<Face> faces = find_close_up(as_image(as_row(mean), shape));
  return best_score(faces) >= kSureFace ? std::optional(faces.front()) : std::nullopt;
}

/// The distance between the eyes, as a share of the picture's side.
double relative_width(const Face& face, Size picture) {
  const Point apart = face.eyes.value()[1] - face.eyes.value()[0];
  return std::sqrt(inner(apart, apart) / static_cast<double>(picture.area()));
}

class Framing {
 public:
  Framing(const Face& usual, Shape shape)
      : shape_(shape),
        least_width_(0.75 * relative_width(usual, shape.size)),
        cutter_(shape, std::make_shared<EyeAligner>(
                           std::array{usual.eyes.value()[0], usual.eyes.value()[1], usual.mouth.value()})) {}

  /// Nothing if the entry, which has `size` and which `row` shows whole, is a crop.
  [[nodiscard]] std::optional<FaceDataset> cut(const Entry& entry, std::size_t position, SamplesView row, Size size,
                                               const FaceChoice& choice) const try {
    if (is_plainly_a_crop(as_image(row, shape_), size)) return std::nullopt;
    const Image picture = picture_for(entry, shape_);
    const std::vector<Face> faces = find_faces(picture, choice.min_size);
    if (best_score(faces) < kSureFace || !is_small(without_doubtful(faces).front(), picture.shape.size)) {
      return std::nullopt;
    }
    return cutter_.rows_of(entry, position, picture, faces, choice);
  } catch (...) {
    return FaceDataset{{.failures = {{.message = failure_message(entry)}}}};
  }

 private:
  /// A quick look at a picture of `size` that has been brought to the crops' shape.
  [[nodiscard]] bool is_plainly_a_crop(const Image& whole, Size size) const {
    constexpr std::size_t kModest = std::size_t{320} * 320, kClearSide = 48, kSmallestFace = 12;
    const std::size_t side = std::min(shape_.size.width, shape_.size.height);
    const double stretch =
        static_cast<double>(size.width * shape_.size.height) / static_cast<double>(size.height * shape_.size.width);
    if (size.area() <= kModest && side >= kClearSide && std::abs(stretch - 1) < 0.05) {
      const DetectOptions small_faces{
          .min_size = std::max(kSmallestFace, side / 4), .max_size = side * 3 / 4, .top = 1};
      return Detector::built_in().detect(whole, small_faces).empty();
    }
    const std::vector<Face> close = find_close_up(whole);
    return best_score(close) >= kSureFace && !is_small(close.front(), shape_.size);
  }

  [[nodiscard]] bool is_small(const Face& face, Size picture) const {
    return relative_width(face, picture) < least_width_;
  }

  Shape shape_;
  double least_width_;
  FaceCutter cutter_;
};

}  // namespace

FaceDataset with_photos_cut(std::span<const Entry> entries, Dataset decoded, SamplesView examples,
                            const FaceChoice& choice) {
  if (!decoded.layout.shape || decoded.sizes.empty() || examples.rows() == 0) return {std::move(decoded)};
  const Shape shape = *decoded.layout.shape;
  std::vector<std::size_t> large_rows;
  for (std::size_t row = 0; row < decoded.entries.size(); ++row) {
    const Size size = decoded.sizes[decoded.entries[row]];
    if (size != shape.size && size.area() >= kSmallestPhoto) large_rows.push_back(row);
  }
  const std::optional<Face> usual = large_rows.empty() ? std::nullopt : usual_face(examples, shape);
  if (!usual) return {std::move(decoded)};

  const Framing framing(*usual, shape);
  std::vector<std::optional<FaceDataset>> photos(entries.size());
  Stage stage(large_rows.size() > 1 ? "Finding faces" : "", large_rows.size());
  parallel_for(large_rows.size(), [&](std::size_t i) {
    const std::size_t position = decoded.entries[large_rows[i]];
    photos[position] = framing.cut(entries[position], position, decoded.samples.middle_rows(large_rows[i], 1),
                                   decoded.sizes[position], choice);
    stage.advance();
  });
  const auto cut = static_cast<std::size_t>(std::ranges::count(photos, true, &std::optional<FaceDataset>::has_value));
  if (cut == 0) return {std::move(decoded)};

  std::vector<FaceDataset> parts(entries.size());
  for (const Failure& failure : decoded.failures) parts[failure.entry].dataset.failures = {failure};
  for (std::size_t row = 0; row < decoded.entries.size(); ++row) {
    const std::size_t position = decoded.entries[row];
    const FaceDataset whole{{.samples = {decoded.samples.middle_rows(row, 1), nullptr}}, {std::nullopt}};
    parts[position] = std::move(photos[position]).value_or(whole);
  }
  FaceDataset all = join_faces(parts, shape);
  all.dataset.resized = decoded.resized - std::min(decoded.resized, cut);
  return all;
}

}  // namespace facespace
