#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/recipe/recipe.hpp"
#include "facespace/recipe/shape_aligner.hpp"
#include "facespace/subspace/lda.hpp"

namespace facespace {

enum class Method { eigenfilters, eigenfaces, fisherfaces, lbph, eigenfeatures, nearest, lighting };
[[nodiscard]] std::span<const std::string_view> names_of(Method);

/// `cosine` is 1 - cos; `mahalanobis` is Euclidean after scaling each axis to unit variance over the gallery.
enum class Metric { euclidean, cosine, mahalanobis, l1 };
[[nodiscard]] std::span<const std::string_view> names_of(Metric);

/// What a person's distance is measured to.
enum class Classifier { nearest_image, class_mean };
[[nodiscard]] std::span<const std::string_view> names_of(Classifier);

/// Whether pictures are searched for faces, or used as they are.
enum class TreatAs { photos, crops };
[[nodiscard]] std::span<const std::string_view> names_of(TreatAs);

/// Everything that decides a model, besides its images. options_of() describes each field.
struct TrainOptions {
  std::optional<Method> method;

  std::optional<TreatAs> treat_as;
  std::optional<AppearanceChoice> appearance;
  std::optional<Size> size;
  bool colour = false;
  bool strict_size = false;
  bool skip_bad = false;
  Recipe preprocess;

  std::optional<std::size_t> components;
  std::optional<double> variance;
  std::size_t drop = 0;
  bool whiten = false;
  std::optional<Metric> metric;
  Classifier classifier = Classifier::nearest_image;

  double shrinkage = kUsualShrinkage;
  bool textbook = false;
  ClassWeights class_weights = ClassWeights::size;

  std::size_t radius = 1;
  std::size_t neighbors = 8;
  Size grid{8, 8};

  double false_accept = 0.01;
  std::optional<double> threshold;
  bool closed_set = false;

  /// Throws OptionError for a value out of range, or an option that the method does not use.
  void validate() const;
};
[[nodiscard]] std::vector<Option> options_of(TrainOptions& options);

/// `options` with every field that `method` does not use at its default, for running several methods side by
/// side.
[[nodiscard]] TrainOptions for_method(TrainOptions options, Method method);

/// How pictures are decoded for these options.
[[nodiscard]] LoadOptions load_options(const TrainOptions& options);

}  // namespace facespace
