#include "facespace/recognize/lighting/encoder.hpp"

#include <format>

#include "facespace/base/join.hpp"
#include "facespace/base/lazy.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/lighting/cone.hpp"
#include "facespace/shape/lambert.hpp"

namespace facespace {
namespace {

/// About a hundred tiles, in the proportions of the pictures.
Size cone_tiles_for(Size size) {
  const double ratio = std::sqrt(static_cast<double>(size.width) / static_cast<double>(size.height));
  const auto count = [](double tiles) { return static_cast<std::size_t>(std::clamp(std::round(tiles), 1.0, 100.0)); };
  return {count(10 * ratio), count(10 / ratio)};
}

class LightingEncoder final : public Encoder {
 public:
  explicit LightingEncoder(Shape shape)
      : shape_(shape),
        tiles_(cone_tiles_for(shape.size)),
        padded_tiles_((tiles_.area() + kLambertLanes - 1) / kLambertLanes * kLambertLanes) {}

  [[nodiscard]] Samples encode(const Samples& samples) const override {
    Matrix<float> vectors(samples.rows(), padded_tiles_ * kConeTileArea);
    parallel_ranges(samples.rows(), grain_for(samples.cols()), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) tile(samples.middle_rows(i, 1), vectors.row(i));
    });
    return vectors;
  }
  [[nodiscard]] std::unique_ptr<Index> index(const Samples& vectors) const override;
  void save(Archive& /*archive*/) const override {}

 private:
  /// Also brings the brightest level to 1, so that neither the exposure nor the range matters.
  void tile(SamplesView sample, std::span<float> vector) const {
    const Shape reduced{{tiles_.width * kConeTileSide, tiles_.height * kConeTileSide}};
    std::vector<float> levels(reduced.values());
    conform_into(as_image(sample, shape_), reduced, std::span(levels));
    const auto gain = static_cast<float>(1 / std::max(std::abs(peak(levels)), 1e-30));
    for (std::size_t y = 0; y < reduced.size.height; ++y) {
      for (std::size_t x = 0; x < reduced.size.width; ++x) {
        const std::size_t place = y % kConeTileSide * kConeTileSide + x % kConeTileSide;
        vector[place * padded_tiles_ + y / kConeTileSide * tiles_.width + x / kConeTileSide] =
            gain * levels[y * reduced.size.width + x];
      }
    }
  }

  Shape shape_;
  Size tiles_;
  std::size_t padded_tiles_;
};

struct PersonCone {
  Cone cone;
  std::vector<Vec3> lamps;  ///< Of their pictures, at unit length.

  PersonCone() = default;
  explicit PersonCone(ConstView<float> pictures) {
    Matrix<float> rows(4, pictures.cols());
    const LambertFactors factors = factorize_lambert(pictures);
    std::ranges::copy(factors.facets.values(), rows.data());
    std::ranges::copy(column_sums(pictures), rows.row(3).begin());
    for (float& glow : rows.row(3)) glow /= static_cast<float>(pictures.rows());
    cone = Cone(std::move(rows));
    for (const Vec3 lamp : factors.lamps) lamps.push_back(normalized(lamp));
  }

  /// Which of their pictures is lit most alike.
  [[nodiscard]] std::size_t picture_lit_by(Vec3 lamp) const {
    return std::ranges::max_element(lamps, {}, [&](Vec3 own) { return dot(own, lamp); }) - lamps.begin();
  }
};

class LightingIndex final : public Index {
 public:
  LightingIndex(const Encoder& encoder, Samples vectors) : encoder_(encoder), vectors_(std::move(vectors)) {}

  /// One picture spans no cone, so pairs are compared tile by tile as they are.
  void compare(SamplesView queries, MatrixView<float> distances) const override {
    const Samples pictures = encoder_.encode({queries, nullptr});
    for (std::size_t i = 0; i < queries.rows(); ++i) {
      for (std::size_t row = 0; row < vectors_.rows(); ++row)
        distances(i, row) = tiled_misfit(pictures.as<float>()->row(i), vectors_.as<float>()->row(row));
    }
  }

  void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
              std::span<double> /*residuals*/) const override {
    const std::vector<PersonCone>& cones = cones_of(starts);
    const Samples pictures = encoder_.encode({queries, nullptr});
    Matrix<float> distances(queries.rows(), cones.size());
    Matrix<Vec3> lamps(queries.rows(), cones.size());
    std::vector<float> nearest(vectors_.cols());
    for (std::size_t person = 0; person < cones.size(); ++person) {
      for (std::size_t i = 0; i < queries.rows(); ++i) {
        const std::span<const float> picture = pictures.as<float>()->row(i);
        lamps(i, person) = cones[person].cone.fit(picture, nearest);
        distances(i, person) = tiled_misfit(picture, nearest);
      }
    }
    const std::vector<std::size_t> one_each = one_row_each(cones.size());
    for (std::size_t i = 0; i < queries.rows(); ++i) {
      rank_people(distances.row(i), one_each, hits.row(i));
      for (Hit& hit : hits.row(i))
        hit.row = starts[hit.person] + cones[hit.person].picture_lit_by(lamps(i, hit.person));
    }
  }

  void prepare(std::span<const std::size_t> starts) const override { std::ignore = cones_of(starts); }

 private:
  [[nodiscard]] const std::vector<PersonCone>& cones_of(std::span<const std::size_t> starts) const {
    return cones_.get([&] {
      std::vector<PersonCone> cones(starts.size() - 1);
      parallel_for(cones.size(), [&](std::size_t person) {
        cones[person] =
            PersonCone(vectors_.as<float>()->middle_rows(starts[person], starts[person + 1] - starts[person]));
      });
      return cones;
    });
  }

  const Encoder& encoder_;
  Samples vectors_;
  Lazy<std::vector<PersonCone>> cones_;  ///< The people are known only at the first search, and are the same in all.
};

std::unique_ptr<Index> LightingEncoder::index(const Samples& vectors) const {
  Archive::expect(vectors.as<float>() != nullptr && vectors.cols() == padded_tiles_ * kConeTileArea &&
                      first_unusable_row(vectors) == vectors.rows(),
                  "vectors");
  return std::make_unique<LightingIndex>(*this, vectors);
}

}  // namespace

std::unique_ptr<Encoder> train_lighting_encoder(const TrainingSet& gallery, const TrainOptions& options,
                                                std::vector<std::string>& /*notes*/) {
  return load_lighting_encoder({}, gallery.layout, options);
}

std::unique_ptr<Encoder> load_lighting_encoder(const Archive& /*archive*/, const Layout& layout,
                                               const TrainOptions& /*options*/) {
  Archive::expect(layout.shape.has_value(), "layout");
  return std::make_unique<LightingEncoder>(*layout.shape);
}

void note_few_lights(const Gallery& gallery, const Samples& vectors, std::vector<std::string>& notes) {
  constexpr std::size_t kListed = 20;
  const std::span<const std::size_t> starts = gallery.starts();
  std::vector<std::string> names;
  for (std::size_t person = 0; person < gallery.people().size(); ++person) {
    if (count_lights(vectors.as<float>()->middle_rows(starts[person], starts[person + 1] - starts[person])) < 3)
      names.push_back(gallery.people()[person]);
  }
  if (names.empty()) return;
  if (names.size() > kListed) {
    names[kListed] = std::format("and {} more", names.size() - kListed);
    names.resize(kListed + 1);
  }
  notes.push_back(
      std::format("Fewer than three different lights for {}, who will be missed more often; add pictures lit "
                  "from other sides",
                  join(names, ", ")));
}

}  // namespace facespace
