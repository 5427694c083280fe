#include <cmath>
#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/scratch.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/subspace/decomposition.hpp"
#include "facespace/subspace/streaming.hpp"

namespace facespace {
namespace {

using Kind = LearnedStep::Kind;

bool whitens(const TrainOptions& options) { return options.whiten || options.metric == Metric::mahalanobis; }

/// `drop` axes more are found, and the first `drop` then left out.
Subspace<float> fit_principal(SamplesView samples, const KeptSums* sums, PcaOptions options, std::size_t drop) {
  if (options.components) options.components = std::min(*options.components, samples.rows()) + drop;
  const Subspace<float> all = (sums != nullptr           ? fit_pca<float>(sums->moments(samples), samples, options)
                               : MemoryBudget::current() ? stream_pca(samples, options).fit
                                                         : fit_pca(samples, options))
                                  .subspace;
  if (drop >= all.components()) {
    throw OptionError(std::format("drop is {} but the images give only {}; drop fewer", drop,
                                  counted(all.components(), "axis", "axes")));
  }
  return drop == 0 ? all : all.axes(drop, all.components() - drop);
}

Subspace<float> fit_step(SamplesView samples, const KeptSums* sums, std::span<const std::uint32_t> people,
                         const LearnedStep& step, const TrainOptions& options, bool is_last, bool of_pictures,
                         std::vector<std::string>& notes) {
  if (step.kind == Kind::pca) {
    return is_last ? fit_principal(samples, sums, {step.components, options.variance}, options.drop)
                   : fit_principal(samples, sums, {step.components}, 0);
  }
  LdaOptions wanted{step.components, options.shrinkage, options.textbook, options.class_weights};
  if (!of_pictures && options.shrinkage == kUsualShrinkage) wanted.shrinkage.reset();
  if (sums != nullptr) require_two_classes(people.back() + 1);
  const Lda<float> lda = sums != nullptr           ? fit_lda<float>(sums->moments(samples), samples, people, wanted)
                         : MemoryBudget::current() ? stream_lda(samples, people, wanted).fit
                                                   : fit_lda(samples, people, wanted);
  if (!lda.within_class_variation) {
    notes.emplace_back(
        "Nobody has two different images, so Fisher's axes cannot be learned; the principal axes of the "
        "people "
        "stand in. Add a second image of some people");
  }
  return lda.subspace;
}

/// `second`, which was fitted to coefficients of `first`, as axes among the samples themselves.
Subspace<float> compose(const Subspace<float>& first, const Subspace<float>& second) {
  return {{first.mean().begin(), first.mean().end()},
          product<float>(second.basis(), first.basis()),
          {second.eigenvalues().begin(), second.eigenvalues().end()}};
}

/// One over the standard deviation of each coefficient, whose mean is 0.
std::vector<double> whitening_scales(const Matrix<float>& coefficients) {
  std::vector<double> scales(coefficients.cols());
  for (std::size_t i = 0; i < coefficients.rows(); ++i) {
    for (std::size_t k = 0; k < scales.size(); ++k) scales[k] += std::pow(double{coefficients(i, k)}, 2);
    trim_scratch();
  }
  for (double& value : scales) value = value > 0 ? std::sqrt((coefficients.rows() - 1) / value) : 0;
  return scales;
}

}  // namespace

std::vector<LearnedStep> steps_of(const TrainOptions& options) {
  const std::span<const LearnedStep> learned = options.preprocess.learned_steps();
  std::vector<LearnedStep> steps(learned.begin(), learned.end());
  if (options.method == Method::eigenfaces) steps.push_back({Kind::pca, options.components});
  if (options.method == Method::fisherfaces) steps.push_back({Kind::lda, options.components});
  if (steps.empty() && whitens(options)) steps.push_back({Kind::pca, std::nullopt});
  return steps;
}

bool fits_gallery_closely(const TrainOptions& options) {
  const std::vector<LearnedStep> steps = steps_of(options);
  return !steps.empty() && (whitens(options) || options.metric.value_or(Metric::euclidean) != Metric::euclidean ||
                            std::ranges::count(steps, Kind::lda, &LearnedStep::kind) != 0);
}

bool decides_with_residual(const TrainOptions& options) {
  return !steps_of(options).empty() && !fits_gallery_closely(options);
}

Metric metric_for(const TrainOptions& options, std::size_t components) {
  // On one or two axes a direction says too little.
  const bool by_angle = options.method == Method::fisherfaces && !options.textbook && components > 2;
  return options.metric.value_or(by_angle ? Metric::cosine : Metric::euclidean);
}

std::unique_ptr<Encoder> train_subspace_encoder(const TrainingSet& gallery, const TrainOptions& options,
                                                std::vector<std::string>& notes) {
  const std::vector<LearnedStep> steps = steps_of(options);
  SubspaceEncoder::Parts parts{
      .orthonormal = !steps.empty() && std::ranges::count(steps, Kind::lda, &LearnedStep::kind) == 0,
      .for_bytes = gallery.samples.as<std::uint8_t>() != nullptr,
      .classifier = options.classifier,
      .dimensions = gallery.layout.values};
  for (const LearnedStep& step : steps) {
    const Samples input = parts.subspace ? parts.subspace->project(gallery.samples) : gallery.samples;
    const Subspace<float> found = fit_step(input, parts.subspace ? nullptr : gallery.sums, gallery.people, step,
                                           options, &step == &steps.back(), gallery.layout.shape.has_value(), notes);
    if (step.components > found.components() && !options.variance) {
      notes.push_back(std::format("{} components were asked for, but these images give only {}", *step.components,
                                  found.components()));
    }
    parts.subspace = parts.subspace ? compose(*parts.subspace, found) : found;
  }
  if (whitens(options)) parts.scales = whitening_scales(parts.subspace->project(gallery.samples));
  parts.metric = metric_for(options, parts.subspace ? parts.subspace->components() : 0);
  return std::make_unique<SubspaceEncoder>(std::move(parts));
}

}  // namespace facespace
