#include "facespace/subspace/pca.hpp"

#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/decomposition.hpp"

namespace facespace {
namespace {

/// The largest eigenvalue of the scatter that rounding the samples to their type could cause.
double rounding_floor(const Totals& totals) {
  const double step = totals.type.as<float>() ? 0x1p-25 : totals.type.as<double>() ? 0x1p-52 : 0;
  const auto n = static_cast<double>(totals.count);
  const auto d = static_cast<double>(totals.mean.size());
  const double mean_square = (dot(totals.mean, totals.mean) + totals.scatter / n) / d;
  return step * step * mean_square * std::pow(std::sqrt(n) + std::sqrt(d), 2);
}

}  // namespace

void PcaOptions::validate() const {
  if (components == 0U) throw OptionError("components is 0; use 1 or more, or leave it unset");
  if (variance && !(*variance > 0 && *variance <= 1)) {
    throw OptionError(std::format("variance is {}; give a share above 0 and up to 1, such as 0.95", *variance));
  }
}

Totals totals_of(const Moments& moments, SamplesView type) {
  return {moments.count, moments.mean, trace(moments.matrix), type};
}

void require_two_samples(std::size_t count) {
  if (count >= 2) return;
  throw DataError(std::format(
      "finding axes takes at least 2 samples, but there is {}; add more, or use the method nearest", count));
}

void require_usable(SamplesView batch, std::size_t first) {
  if (const std::size_t row = first_unusable_row(batch); row < batch.rows()) {
    throw DataError(
        std::format("sample {} holds a NaN, an infinity or a huge value; correct it or leave it out", first + row));
  }
}

void require_variance(const Totals& totals) {
  require_two_samples(totals.count);
  if (totals.scatter <= rounding_floor(totals)) {
    throw DataError("all samples are identical, so there is no variance to learn from; add different ones");
  }
}

Moments checked_moments(SamplesView samples) {
  require_two_samples(samples.cols() == 0 ? 0 : samples.rows());
  Moments moments = centred_moments(samples);
  const Totals totals = totals_of(moments, samples);
  if (!std::isfinite(totals.scatter)) require_usable(samples, 0);
  require_variance(totals);
  return moments;
}

EigenRequest principal_request(const Totals& totals, const PcaOptions& options, double tolerance) {
  EigenRequest request{.count = std::min(options.components.value_or(totals.count), totals.count - 1),
                       .floor = rounding_floor(totals),
                       .tolerance = tolerance};
  // The margin lets a share that is met exactly count as met.
  if (options.variance && *options.variance < 1) request.sum = (*options.variance - 1e-12) * totals.scatter;
  return request;
}

Eigenpairs principal_pairs(const Moments& moments, SamplesView type, const PcaOptions& options, double tolerance) {
  Eigenpairs pairs =
      leading_eigenpairs(moments.matrix, principal_request(totals_of(moments, type), options, tolerance));
  if (pairs.values.empty()) throw DataError("the samples differ by rounding alone, so there is no variance");
  return pairs;
}

template <class Real>
Matrix<Real> combine_samples(ConstView<double> weights, const RowSource& samples, std::span<const double> mean,
                             bool precise) {
  if (precise && std::is_same_v<Real, float>) {
    return Matrix<Real>::copy_of(combine_samples<double>(weights, samples, mean, true).view());
  }
  const Stage stage("Forming axes");
  auto axes = Matrix<Real>::uninitialized(weights.rows(), samples.cols());
  samples.for_each([&](std::size_t first, SamplesView batch) {
    multiply(weights.middle_cols(first, batch.rows()), Factor(batch, mean), axes.view(),
             first == 0 ? Update::assign : Update::add);
  });
  return axes;
}

template <class Real>
void apply_sign_rule(MatrixView<Real> axes) {
  parallel_ranges(axes.rows(), grain_for(axes.cols()), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (peak(std::span<const Real>(axes.row(i))) >= 0) continue;
      for (Real& value : axes.row(i)) value = -value;
    }
  });
}

template <class Real>
Pca<Real> finish_pca(const Totals& totals, Matrix<Real> basis, std::vector<double> eigenvalues) {
  apply_sign_rule(basis.view());
  const double per_sample = 1 / static_cast<double>(totals.count - 1);
  scale(eigenvalues, per_sample);
  return {{totals.mean, std::move(basis), std::move(eigenvalues)}, totals.scatter * per_sample};
}

template <class Real>
Pca<Real> fit_pca(const Moments& moments, const RowSource& samples, const PcaOptions& options) {
  Eigenpairs pairs = principal_pairs(moments, samples.type(), options, kResidualFor<Real>);
  Matrix<Real> basis;
  if (moments.is_gram) {
    for (std::size_t i = 0; i < pairs.values.size(); ++i) scale(pairs.vectors.row(i), 1 / std::sqrt(pairs.values[i]));
    // A weak axis is a small difference of large samples, which float cannot resolve.
    const bool precise = pairs.values.back() < 1e-6 * pairs.values.front();
    basis = combine_samples<Real>(pairs.vectors, samples, moments.mean, precise);
  } else {
    basis = Matrix<Real>::copy_of(pairs.vectors.view());
  }
  return finish_pca(totals_of(moments, samples.type()), std::move(basis), std::move(pairs.values));
}

template <class Real>
Pca<Real> fit_pca(SamplesView samples, const PcaOptions& options) {
  options.validate();
  return fit_pca<Real>(checked_moments(samples), samples, options);
}

template Matrix<float> combine_samples(ConstView<double>, const RowSource&, std::span<const double>, bool);
template Matrix<double> combine_samples(ConstView<double>, const RowSource&, std::span<const double>, bool);
template void apply_sign_rule(MatrixView<float>);
template void apply_sign_rule(MatrixView<double>);
template Pca<float> finish_pca(const Totals&, Matrix<float>, std::vector<double>);
template Pca<double> finish_pca(const Totals&, Matrix<double>, std::vector<double>);
template Pca<float> fit_pca(const Moments&, const RowSource&, const PcaOptions&);
template Pca<double> fit_pca(const Moments&, const RowSource&, const PcaOptions&);
template Pca<float> fit_pca(SamplesView, const PcaOptions&);
template Pca<double> fit_pca(SamplesView, const PcaOptions&);

}  // namespace facespace
