#include "facespace/base/progress.hpp"
#include "facespace/subspace/feature_scales.hpp"
#include "facespace/subspace/statistics_parts.hpp"

namespace facespace {
namespace {

Moments checked_moments_of(const Statistics::Parts& parts) {
  const auto* rows = std::get_if<Statistics::Parts::Rows>(&parts.form);
  Moments moments =
      rows != nullptr ? centred_moments(rows->samples) : std::get<Statistics::Parts::Sums>(parts.form).total.moments();
  require_variance(totals_of(moments, parts.type));
  return moments;
}

Totals checked_totals_of(const Statistics::Parts& parts, const Factors& factors) {
  const Loss traces = factors.traces(parts.sizes);
  Totals totals{parts.count, factors.mean, traces.within + traces.between, parts.type};
  require_variance(totals);
  return totals;
}

}  // namespace

template <class Real>
Pca<Real> Statistics::pca(const PcaOptions& options) const {
  options.validate();
  require_two_samples(count());
  if (const auto* factors = std::get_if<Factors>(&parts_->form)) {
    const Totals totals = checked_totals_of(*parts_, *factors);
    Eigenpairs pairs = factors->principal_pairs(sizes(), principal_request(totals, options, kResidualFor<Real>));
    return finish_pca(totals, Matrix<Real>::copy_of(pairs.vectors.view()), std::move(pairs.values));
  }
  const auto* rows = std::get_if<Parts::Rows>(&parts_->form);
  return fit_pca<Real>(checked_moments_of(*parts_), rows != nullptr ? SamplesView(rows->samples) : parts_->type,
                       options);
}

template <class Real>
Lda<Real> Statistics::lda(const LdaOptions& options) const {
  options.validate();
  require_two_classes(names().size());
  const Stage stage("Finding discriminants");
  if (const auto* factors = std::get_if<Factors>(&parts_->form)) {
    Totals totals = checked_totals_of(*parts_, *factors);
    std::vector<double> scales;
    if (may_rescale(options, parts_->type, count())) scales = factors->scales(sizes());
    Discriminant found = scales.empty() ? factors->discriminant(sizes(), options)
                                        : factors->scaled(scales, sizes()).discriminant(sizes(), options);
    scale_columns(found.axes.view(), scales);
    return finish_lda<Real>(std::move(totals.mean), std::move(found));
  }
  const Moments moments = checked_moments_of(*parts_);
  if (const auto* rows = std::get_if<Parts::Rows>(&parts_->form)) {
    return fit_lda<Real>(moments, rows->samples, rows->classes, options);
  }
  return finish_lda<Real>(
      moments.mean, discriminant_from_total(moments, parts_->type, less_mean(means(), moments.mean), sizes(), options));
}

template Pca<float> Statistics::pca(const PcaOptions&) const;
template Pca<double> Statistics::pca(const PcaOptions&) const;
template Lda<float> Statistics::lda(const LdaOptions&) const;
template Lda<double> Statistics::lda(const LdaOptions&) const;

}  // namespace facespace
