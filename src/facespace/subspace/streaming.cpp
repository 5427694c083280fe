#include "facespace/subspace/streaming.hpp"

#include <cmath>

#include "facespace/base/memory.hpp"
#include "facespace/linalg/krylov.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/feature_scales.hpp"
#include "facespace/subspace/stream_plan.hpp"

namespace facespace {
namespace {

using Route = StreamPlan::Route;

FitSize size_of_fit(const RowSource& samples) {
  require_two_samples(samples.cols() == 0 ? 0 : samples.rows());
  return {samples.rows(), samples.cols(), samples.row_bytes() / samples.cols()};
}

/// Into how many slabs of columns the Gram route cuts the samples. Each is wider than it is high.
std::size_t slab_count(const RowSource& samples, const StreamPlan& plan) {
  constexpr double kLargestSlab = 256 << 20;
  const double bytes = static_cast<double>(samples.rows()) * static_cast<double>(samples.row_bytes());
  const double wanted = std::ceil(bytes / std::clamp(plan.spare_bytes, 1.0, kLargestSlab));
  return std::min(static_cast<std::size_t>(wanted), samples.cols() / (samples.rows() + 1));
}

bool statistics_fit(const RowSource& samples, const StreamPlan& plan) {
  return plan.route == Route::scatter || (plan.route == Route::gram && slab_count(samples, plan) == 1);
}

/// The centred Gram matrix is the sum of those of the slabs.
Moments gram_by_slabs(const RowSource& samples, std::size_t slabs) {
  Moments all{.count = samples.rows(), .matrix = {samples.rows(), samples.rows()}, .is_gram = true};
  for (std::size_t slab = 0; slab < slabs; ++slab) {
    const Samples columns = samples.columns(all.mean.size(), samples.cols() * (slab + 1) / slabs - all.mean.size());
    require_usable(columns, 0);
    const Moments part = centred_moments(columns);
    all.mean.append_range(part.mean);
    add_scaled(part.matrix.values(), 1, all.matrix.values());
  }
  require_variance(totals_of(all, samples.type()));
  return all;
}

/// One pass. Distances are taken from the first sample, so that an offset in the data costs no digits.
Totals totals_in_one_pass(const RowSource& samples) {
  std::vector<double> origin;
  std::vector<double> row(samples.cols());
  Totals totals{.count = samples.rows(), .mean = row, .type = samples.type()};
  samples.for_each([&](std::size_t first, SamplesView batch) {
    require_usable(batch, first);
    for (std::size_t i = 0; i < batch.rows(); ++i) {
      batch.visit([&](auto view) { std::ranges::copy(view.row(i), row.begin()); });
      if (origin.empty()) origin = row;
      add_scaled(origin, -1, row);
      add_scaled(row, 1, totals.mean);
      totals.scatter += dot(row, row);
    }
  });
  const auto count = static_cast<double>(totals.count);
  scale(totals.mean, 1 / count);
  totals.scatter -= count * dot(totals.mean, totals.mean);
  add_scaled(origin, 1, totals.mean);
  require_variance(totals);
  return totals;
}

/// rows x the scatter matrix, in one pass.
Matrix<double> times_scatter(ConstView<double> rows, const RowSource& samples, std::span<const double> mean) {
  // So few samples at a time that their coefficients take less room than `rows`.
  const std::size_t step = std::min<std::size_t>(samples.cols(), 1024);
  Matrix<double> image(rows.rows(), rows.cols());
  samples.for_each([&](std::size_t /*first*/, SamplesView batch) {
    for (std::size_t i = 0; i < batch.rows(); i += step) {
      const Factor centred(batch.middle_rows(i, std::min(step, batch.rows() - i)), mean);
      multiply<double>(product(rows, transposed(centred)), centred, image, Update::add);
    }
  });
  return image;
}

template <class Real>
Pca<Real> pca_by_krylov(const RowSource& samples, const PcaOptions& options, const StreamPlan& plan) {
  const Totals totals = totals_in_one_pass(samples);
  EigenRequest request = principal_request(totals, options, kResidualFor<Real>);
  request.count = std::min(request.count, samples.cols());
  Eigenpairs pairs =
      krylov_eigenpairs([&](ConstView<double> rows) { return times_scatter(rows, samples, totals.mean); },
                        samples.cols(), request, plan.krylov_room);
  return finish_pca(totals, Matrix<Real>::copy_of(pairs.vectors.view()), std::move(pairs.values));
}

template <class Real>
Lda<Real> lda_by_krylov(const RowSource& samples, std::span<const std::uint32_t> classes,
                        std::span<const double> counts, const LdaOptions& options) {
  const Totals totals = totals_in_one_pass(samples);
  std::vector<double> scales;
  if (may_rescale(options, samples.type(), samples.rows()))
    scales = feature_scales(samples, totals.mean, classes, counts);
  Matrix<double> offsets = less_mean(class_means(samples, classes, counts), totals.mean);
  scale_columns(offsets.view(), scales);
  const auto solve = [&](ConstView<double> targets, double ridge) {
    const auto times_within = [&](ConstView<double> rows) {
      Matrix<double> image = scales.empty() ? times_scatter(rows, samples, totals.mean)
                                            : times_scatter(rescaled(rows, scales), samples, totals.mean);
      scale_columns(image.view(), scales);
      Matrix<double> along = product(offsets, transposed(rows));
      for (std::size_t c = 0; c < counts.size(); ++c) scale(along.row(c), counts[c]);
      multiply<double>(transposed(along), offsets, image, Update::subtract);
      for (std::size_t i = 0; i < rows.rows(); ++i) add_scaled(rows.row(i), ridge, image.row(i));
      return image;
    };
    return krylov_solve(times_within, targets, kResidualFor<Real> / 10);
  };
  const auto varying = static_cast<double>(std::ssize(scales) - std::ranges::count(scales, 0.0));
  const double within = (scales.empty() ? totals.scatter : varying) - between_scatter(offsets, counts);
  Discriminant found = discriminant_from_solver(solve, within, offsets, counts, options);
  scale_columns(found.axes.view(), scales);
  return finish_lda<Real>(totals.mean, std::move(found));
}

}  // namespace

template <class Real>
Streamed<Pca<Real>> stream_pca(const RowSource& samples, const PcaOptions& options) {
  options.validate();
  FitSize size = size_of_fit(samples);
  size.wanted = options;
  const StreamPlan plan = plan_stream(size);
  const RowSource batches = samples.in_batches_of(plan.batch_bytes);
  const KeepInMemory working;
  if (statistics_fit(batches, plan)) {
    const Statistics statistics = Statistics::streamed(batches);
    return {statistics.pca<Real>(options), statistics};
  }
  if (plan.route == Route::krylov) return {pca_by_krylov<Real>(batches, options, plan)};
  return {fit_pca<Real>(gram_by_slabs(batches, slab_count(batches, plan)), batches, options)};
}

template <class Real>
Streamed<Lda<Real>> stream_lda(const RowSource& samples, std::span<const std::uint32_t> classes,
                               const LdaOptions& options, std::vector<std::string> names) {
  options.validate();
  const std::vector<double> counts = class_sizes(classes, samples.rows());
  require_two_classes(counts.size());
  FitSize size = size_of_fit(samples);
  size.classes = counts.size();
  size.textbook = options.textbook;
  const StreamPlan plan = plan_stream(size);
  const RowSource batches = samples.in_batches_of(plan.batch_bytes);
  const KeepInMemory working;
  if (statistics_fit(batches, plan)) {
    while (names.size() < counts.size()) names.push_back(std::to_string(names.size()));
    const Statistics statistics = Statistics::streamed(batches, {std::move(names), classes});
    return {statistics.lda<Real>(options), statistics};
  }
  if (plan.route == Route::krylov) return {lda_by_krylov<Real>(batches, classes, counts, options)};
  return {fit_lda<Real>(gram_by_slabs(batches, slab_count(batches, plan)), batches, classes, options)};
}

template Streamed<Pca<float>> stream_pca(const RowSource&, const PcaOptions&);
template Streamed<Pca<double>> stream_pca(const RowSource&, const PcaOptions&);
template Streamed<Lda<float>> stream_lda(const RowSource&, std::span<const std::uint32_t>, const LdaOptions&,
                                         std::vector<std::string>);
template Streamed<Lda<double>> stream_lda(const RowSource&, std::span<const std::uint32_t>, const LdaOptions&,
                                          std::vector<std::string>);

}  // namespace facespace
