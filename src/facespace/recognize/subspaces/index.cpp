#include "facespace/recognize/subspaces/index.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/recognize/subspaces/point_search.hpp"

namespace facespace {
namespace {

Norm norm_for(Metric metric) {
  return metric == Metric::cosine ? Norm::squared_l2 : metric == Metric::l1 ? Norm::l1 : Norm::l2;
}

/// What is subtracted from double vectors, so that float keeps their differences; empty for others.
std::vector<double> origin_for(const Samples& vectors, Metric metric) {
  if (vectors.as<double>() == nullptr || metric == Metric::cosine) return {};
  std::vector<double> origin = column_sums(vectors);
  scale(origin, 1 / static_cast<double>(vectors.rows()));
  return origin;
}

class NearestImageIndex : public Index {
 public:
  NearestImageIndex(const SubspaceEncoder& encoder, const Samples& vectors)
      : encoder_(encoder), vectors_(vectors), origin_(origin_for(vectors, encoder.parts().metric)) {}

  void compare(SamplesView queries, MatrixView<float> distances) const override {
    images().measure(*place_queries(queries, {}).as<float>(), distances);
  }

  void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
              std::span<double> residuals) const override {
    rank(*place_queries(queries, residuals).as<float>(), starts, hits);
  }

  void prepare(std::span<const std::size_t> /*starts*/) const override {
    if (encoder_.parts().subspace) std::ignore = encoder_.projector();
    std::ignore = images();
  }

 protected:
  virtual void rank(ConstView<float> points, std::span<const std::size_t> starts, MatrixView<Hit> hits) const {
    images().rank(points, starts, hits);
  }

  [[nodiscard]] const PointSearch& images() const {
    return images_.get([&] { return search_among(vectors_); });
  }
  [[nodiscard]] const Samples& vectors() const { return vectors_; }

  [[nodiscard]] PointSearch search_among(const Samples& vectors) const {
    return {vectors.rows(), vectors.cols(), norm_for(encoder_.parts().metric),
            [this, vectors](std::size_t first, std::size_t count) {
              return place({vectors.middle_rows(first, count), nullptr});
            }};
  }

 private:
  /// Vectors as float points between which the metric is a plain norm. At length sqrt(1/2), a squared
  /// distance is 1 - cos.
  [[nodiscard]] Samples place(const Samples& vectors) const {
    const SubspaceEncoder::Parts& parts = encoder_.parts();
    const bool by_angle = parts.metric == Metric::cosine;
    if (vectors.as<float>() != nullptr && !by_angle && parts.scales.empty() && origin_.empty()) return vectors;
    auto points = Matrix<float>::uninitialized(vectors.rows(), vectors.cols());
    parallel_ranges(vectors.rows(), grain_for(vectors.cols()), [&](std::size_t begin, std::size_t end) {
      std::vector<double> row(vectors.cols());
      for (std::size_t i = begin; i < end; ++i) {
        vectors.visit([&](auto view) { std::ranges::copy(view.row(i), row.begin()); });
        if (!origin_.empty()) add_scaled(origin_, -1, row);
        for (std::size_t k = 0; k < parts.scales.size(); ++k) row[k] *= parts.scales[k];
        if (by_angle && normalize(row) > 0) scale(row, std::sqrt(0.5));
        std::ranges::copy(row, points.row(i).begin());
      }
    });
    return points;
  }

  [[nodiscard]] Samples place_queries(SamplesView queries, std::span<double> residuals) const {
    return place(encoder_.parts().subspace ? encoder_.project(queries, residuals) : Samples(queries, nullptr));
  }

  const SubspaceEncoder& encoder_;
  Samples vectors_;
  std::vector<double> origin_;
  Lazy<PointSearch> images_;
};

class ClassMeanIndex final : public NearestImageIndex {
 public:
  using NearestImageIndex::NearestImageIndex;

 private:
  struct Means {
    PointSearch points;
    std::vector<std::size_t> starts;
  };

  void rank(ConstView<float> points, std::span<const std::size_t> starts, MatrixView<Hit> hits) const override {
    const Means& means = means_.get([&] { return find_means(starts); });
    means.points.rank(points, means.starts, hits);
    images().find_nearest_rows(points, starts, hits);
  }

  [[nodiscard]] Means find_means(std::span<const std::size_t> starts) const {
    Matrix<double> means(starts.size() - 1, vectors().cols());
    for (std::size_t person = 0; person < means.rows(); ++person) {
      const std::size_t count = starts[person + 1] - starts[person];
      add_rows(vectors().middle_rows(starts[person], count), means.row(person));
      scale(means.row(person), 1 / static_cast<double>(count));
    }
    return {search_among(std::move(means)), one_row_each(starts.size() - 1)};
  }

  Lazy<Means> means_;  ///< The people are known only at the first search, and are the same in all.
};

}  // namespace

std::unique_ptr<Index> make_subspace_index(const SubspaceEncoder& encoder, const Samples& vectors) {
  if (encoder.parts().classifier == Classifier::class_mean) return std::make_unique<ClassMeanIndex>(encoder, vectors);
  return std::make_unique<NearestImageIndex>(encoder, vectors);
}

}  // namespace facespace
