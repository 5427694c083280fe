#include "facespace/recognize/pair_distances.hpp"

#include <cmath>

#include "facespace/linalg/product.hpp"
#include "facespace/recognize/model.hpp"

namespace facespace {
namespace {

/// The rows' products with each other, from an origin that keeps the digits of their differences.
Matrix<double> mutual_products(SamplesView samples) {
  if (const auto* bytes = samples.as<std::uint8_t>()) return exact_products(*bytes, *bytes);
  const Matrix<double> origin = samples.middle_rows(0, 1).to<double>();
  const Factor moved(samples, origin.values());
  return product(moved, transposed(moved));
}

}  // namespace

Matrix<float> distances_among(const Encoder& encoder, const Samples& samples, decltype(&Index::compare) compare) {
  const std::unique_ptr<Index> index = encoder.index(encoder.encode(samples));
  auto distances = Matrix<float>::uninitialized(samples.rows(), samples.rows());
  for_each_batch(samples.rows(), [&](std::size_t begin, std::size_t end) {
    (*index.*compare)(samples.middle_rows(begin, end - begin), distances.view().middle_rows(begin, end - begin));
  });
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) distances(i, j) = distances(j, i) = (distances(i, j) + distances(j, i)) / 2;
  }
  return distances;
}

Matrix<float> euclidean_distances_among(SamplesView samples) {
  const Matrix<double> products = mutual_products(samples);
  Matrix<float> distances(samples.rows(), samples.rows());
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double square = products(i, i) + products(j, j) - 2 * products(i, j);
      distances(i, j) = distances(j, i) = static_cast<float>(std::sqrt(std::max(square, 0.0)));
    }
  }
  return distances;
}

}  // namespace facespace
