#include "facespace/subspace/lda.hpp"

#include <array>
#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/discriminant.hpp"
#include "facespace/subspace/feature_scales.hpp"

namespace facespace {
namespace {

Discriminant solve_by_scatter(Matrix<double> scatter, ConstView<double> offsets, std::span<const double> counts,
                              const LdaOptions& options) {
  auto weighted = Matrix<double>::copy_of(offsets);
  for (std::size_t c = 0; c < counts.size(); ++c) scale(weighted.row(c), counts[c]);
  multiply(transposed(weighted), offsets, scatter.view(), Update::subtract, Part::lower);
  return discriminant_from_scatter(std::move(scatter), offsets, counts, options);
}

/// Belhumeur's form, solved on the principal coordinates so that the N - C principal axes are never formed.
/// With a Gram matrix, `offsets` are the class means of its rows.
Discriminant solve_textbook(const Moments& moments, SamplesView type, ConstView<double> offsets,
                            std::span<const double> counts, LdaOptions options) {
  const std::size_t spare = moments.count - counts.size();
  Eigenpairs pairs = principal_pairs(moments, type, {.components = spare == 0 ? moments.count : spare}, 1e-10);
  const std::size_t kept = pairs.values.size();
  Matrix<double> scatter(kept, kept);
  for (std::size_t i = 0; i < kept; ++i) {
    scatter(i, i) = pairs.values[i];
    if (moments.is_gram) scale(pairs.vectors.row(i), 1 / std::sqrt(pairs.values[i]));
  }
  options.shrinkage = 0;
  Discriminant found =
      solve_by_scatter(std::move(scatter), product(offsets, transposed(pairs.vectors)), counts, options);
  for (std::size_t i = 0; i < found.axes.rows(); ++i) normalize(found.axes.row(i));
  found.axes = product(found.axes, pairs.vectors);
  return found;
}

/// The centred Gram matrix of the rescaled samples, summed over slabs of columns.
Matrix<double> rescaled_gram(const RowSource& samples, std::span<const double> mean, std::span<const double> scales) {
  const std::size_t width = std::max<std::size_t>(samples.rows() / 2, 256);
  Matrix<double> gram(samples.rows(), samples.rows());
  for (std::size_t first = 0; first < samples.cols(); first += width) {
    const std::size_t count = std::min(width, samples.cols() - first);
    Matrix<double> slab = less_mean(samples.columns(first, count).to<double>(), mean.subspan(first, count));
    scale_columns(slab.view(), scales.subspan(first, count));
    multiply<double>(slab, transposed(slab), gram, Update::add);
  }
  return gram;
}

}  // namespace

std::span<const std::string_view> names_of(ClassWeights /*unused*/) {
  static constexpr std::array<std::string_view, 2> kNames{"size", "equal"};
  return kNames;
}

void LdaOptions::validate() const {
  PcaOptions{.components = components}.validate();
  if (shrinkage && !(*shrinkage >= 0 && *shrinkage < 1)) {
    throw OptionError(std::format("shrinkage is {}; use a value from 0 to below 1, such as 0.05", *shrinkage));
  }
}

std::vector<double> class_sizes(std::span<const std::uint32_t> classes, std::size_t samples) {
  if (classes.size() != samples) {
    throw DataError(std::format("there are {} samples but {} labels; give one for each", samples, classes.size()));
  }
  std::vector<double> counts(samples == 0 ? 0 : std::min<std::size_t>(std::ranges::max(classes), samples) + 1);
  for (const std::uint32_t c : classes) ++counts[std::min<std::size_t>(c, samples)];
  if (counts.size() > samples || std::ranges::count(counts, 0.0) != 0) {
    throw DataError("classes must be numbered from 0 without gaps");
  }
  return counts;
}

void require_two_classes(std::size_t classes) {
  if (classes < 2) {
    throw DataError(
        "Fisherfaces tell two or more people apart, but there is only one; add another person, or use "
        "eigenfaces and verify");
  }
}

Discriminant discriminant_from_total(const Moments& moments, SamplesView type, ConstView<double> offsets,
                                     std::span<const double> counts, const LdaOptions& options) {
  if (options.textbook) return solve_textbook(moments, type, offsets, counts, options);
  std::vector<double> scales;
  if (may_rescale(options, type, moments.count)) {
    std::vector<double> scatters(moments.mean.size());
    for (std::size_t j = 0; j < scatters.size(); ++j) scatters[j] = moments.matrix(j, j);
    scales = feature_scales(scatters, moments.mean, offsets, counts);
  }
  if (scales.empty()) return solve_by_scatter(Matrix<double>::copy_of(moments.matrix.view()), offsets, counts, options);
  Matrix<double> scatter = rescaled(moments.matrix, scales);
  for (std::size_t j = 0; j < scales.size(); ++j) scale(scatter.row(j), scales[j]);
  Discriminant found = solve_by_scatter(std::move(scatter), rescaled(offsets, scales), counts, options);
  scale_columns(found.axes.view(), scales);
  return found;
}

template <class Real>
Lda<Real> finish_lda(std::vector<double> mean, Discriminant found) {
  auto basis = Matrix<Real>::copy_of(found.axes.view());
  apply_sign_rule(basis.view());
  return {{std::move(mean), std::move(basis), std::move(found.ratios)}, found.within_class_variation};
}

template <class Real>
Lda<Real> fit_lda(const Moments& moments, const RowSource& samples, std::span<const std::uint32_t> classes,
                  const LdaOptions& options) {
  const std::vector<double> counts = class_sizes(classes, moments.count);
  require_two_classes(counts.size());
  const Stage stage("Finding discriminants");
  if (!moments.is_gram) {
    const Matrix<double> offsets = less_mean(class_means(samples, classes, counts), moments.mean);
    return finish_lda<Real>(moments.mean, discriminant_from_total(moments, samples.type(), offsets, counts, options));
  }
  std::vector<double> scales;
  if (may_rescale(options, samples.type(), moments.count))
    scales = feature_scales(samples, moments.mean, classes, counts);
  const Matrix<double> other_gram = scales.empty() ? Matrix<double>() : rescaled_gram(samples, moments.mean, scales);
  Discriminant found = options.textbook ? solve_textbook(moments, samples.type(),
                                                         class_means(moments.matrix, classes, counts), counts, options)
                                        : discriminant_from_gram(scales.empty() ? moments.matrix : other_gram,
                                                                 samples.cols(), classes, counts, options);
  // With little shrinkage the weights are large and cancel.
  const bool precise = options.textbook || options.shrinkage.value_or(kUsualShrinkage) < 1e-3 || !scales.empty();
  Matrix<Real> basis = combine_samples<Real>(found.axes, samples, moments.mean, precise);
  // Once for the samples that were combined, and once for those that will be projected.
  for (double& factor : scales) factor *= factor;
  scale_columns(basis.view(), scales);
  apply_sign_rule(basis.view());
  return {{moments.mean, std::move(basis), std::move(found.ratios)}, found.within_class_variation};
}

template <class Real>
Lda<Real> fit_lda(SamplesView samples, std::span<const std::uint32_t> classes, const LdaOptions& options) {
  options.validate();
  require_two_classes(class_sizes(classes, samples.rows()).size());  // Refuses bad labels before the long work.
  return fit_lda<Real>(checked_moments(samples), samples, classes, options);
}

template Lda<float> finish_lda(std::vector<double>, Discriminant);
template Lda<double> finish_lda(std::vector<double>, Discriminant);
template Lda<float> fit_lda(const Moments&, const RowSource&, std::span<const std::uint32_t>, const LdaOptions&);
template Lda<double> fit_lda(const Moments&, const RowSource&, std::span<const std::uint32_t>, const LdaOptions&);
template Lda<float> fit_lda(SamplesView, std::span<const std::uint32_t>, const LdaOptions&);
template Lda<double> fit_lda(SamplesView, std::span<const std::uint32_t>, const LdaOptions&);

}  // namespace facespace
