#include "facespace/subspace/subspace.hpp"

#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace {

template <class Real>
struct Subspace<Real>::Parts {
  std::vector<double> mean;
  Samples basis;
  std::vector<double> eigenvalues;
};

template <class Real>
Subspace<Real>::Subspace(std::vector<double> mean, Samples basis, std::vector<double> eigenvalues) {
  if (!basis.as<Real>() || basis.cols() != mean.size() || basis.rows() != eigenvalues.size()) {
    throw DataError(std::format("a basis of {} x {} does not fit a mean of {} values and {} eigenvalues", basis.rows(),
                                basis.cols(), mean.size(), eigenvalues.size()));
  }
  if (!basis.owner()) basis = basis.to<Real>();
  parts_ = std::make_shared<Parts>(Parts{std::move(mean), std::move(basis), std::move(eigenvalues)});
}

template <class Real>
std::span<const double> Subspace<Real>::mean() const {
  return parts_ ? parts_->mean : std::span<const double>();
}

template <class Real>
ConstView<Real> Subspace<Real>::basis() const {
  return parts_ ? *parts_->basis.template as<Real>() : ConstView<Real>();
}

template <class Real>
std::span<const double> Subspace<Real>::eigenvalues() const {
  return parts_ ? parts_->eigenvalues : std::span<const double>();
}

template <class Real>
Subspace<Real> Subspace<Real>::axes(std::size_t first, std::size_t count) const {
  if (first > components() || count > components() - first) {
    throw OptionError(
        std::format("{} axes from number {} on were asked for, but there are {}", count, first + 1, components()));
  }
  const auto values = eigenvalues().subspan(first, count);
  return {parts_->mean, Samples(basis().middle_rows(first, count), parts_->basis.owner()),
          std::vector(values.begin(), values.end())};
}

template <class Real>
Matrix<Real> Subspace<Real>::project(SamplesView samples) const {
  if (samples.cols() != dimensions()) {
    throw DataError(std::format("the samples have {} values but the subspace has {}", samples.cols(), dimensions()));
  }
  return product<Real>(Factor(samples, mean()), transposed(basis()));
}

template <class Real>
Matrix<Real> Subspace<Real>::reconstruct(ConstView<Real> coefficients) const {
  if (coefficients.cols() != components()) {
    throw DataError(
        std::format("there are {} coefficients but the subspace has {} axes", coefficients.cols(), components()));
  }
  auto result = Matrix<Real>::uninitialized(coefficients.rows(), dimensions());
  for (std::size_t i = 0; i < result.rows(); ++i) std::ranges::copy(mean(), result.row(i).begin());
  multiply(coefficients, basis(), result.view(), Update::add);
  return result;
}

template <class Real>
std::vector<double> Subspace<Real>::distances_from(SamplesView samples) const {
  std::vector<double> distances(samples.rows());
  parallel_ranges(samples.rows(), 64, [&](std::size_t begin, std::size_t end) {
    const SamplesView part = samples.middle_rows(begin, end - begin);
    const Matrix<Real> coefficients = project(part);
    Matrix<double> residuals = part.to<double>();
    multiply(coefficients, basis(), residuals.view(), Update::subtract);
    for (std::size_t i = 0; i < residuals.rows(); ++i) {
      add_scaled(mean(), -1, residuals.row(i));
      distances[begin + i] = std::sqrt(dot(residuals.row(i), residuals.row(i)));
    }
  });
  return distances;
}

template class Subspace<float>;
template class Subspace<double>;

}  // namespace facespace
