#include "facespace/recognize/train_options.hpp"

#include <array>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/join.hpp"
#include "facespace/recognize/answer.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace {

std::span<const std::string_view> names_of(Metric /*unused*/) {
  static constexpr std::array<std::string_view, 4> kNames{"euclidean", "cosine", "mahalanobis", "l1"};
  return kNames;
}

std::span<const std::string_view> names_of(Classifier /*unused*/) {
  static constexpr std::array<std::string_view, 2> kNames{"nearest-image", "class-mean"};
  return kNames;
}

std::span<const std::string_view> names_of(TreatAs /*unused*/) {
  static constexpr std::array<std::string_view, 2> kNames{"photos", "crops"};
  return kNames;
}

std::vector<Option> options_of(TrainOptions& o) {
  static const std::string kMethodHelp =
      std::format("{}. By default eigenfilters for pictures and nearest for vectors", join(names_of(Method{}), ", "));
  return {
      {"method", "M", o.method, kMethodHelp},
      {"treat-as", "KIND", o.treat_as,
       "photos: find and align faces; crops: use pictures as they are. By default chosen by looking"},
      {"appearance", "MODEL", o.appearance, "Warp each face to the mean shape of this model from `appearance train`"},
      {"size", "WxH", o.size, "Resize pictures to this. By default the commonest size, or 96x112 for found faces"},
      {"colour", o.colour, "Use red, green and blue instead of grey"},
      {"strict-size", o.strict_size, "Refuse a picture of another size instead of resizing it"},
      {"skip-bad", o.skip_bad, "Leave out files that cannot be read instead of stopping"},
      {"preprocess", "STEPS", o.preprocess, "Steps before the method, such as log,dog:0.5:1.5,normalize"},
      {"components", "K", o.components, "How many axes to keep. By default all"},
      {"variance", "SHARE", o.variance, "Keep the fewest eigenfaces that hold this share of the variance"},
      {"drop", "N", o.drop, "Leave out the first N eigenfaces, which mostly hold lighting"},
      {"whiten", o.whiten, "Scale each axis to unit variance"},
      {"metric", "M", o.metric,
       "euclidean, cosine, mahalanobis or l1. By default cosine for fisherfaces and else euclidean"},
      {"classifier", "C", o.classifier, "Measure to a person's nearest-image or class-mean"},
      {"shrinkage", "S", o.shrinkage, "How far Fisher's within-class scatter shrinks towards a sphere, 0 to 1"},
      {"textbook", o.textbook, "Fisherfaces as published: PCA to N - C, no shrinkage, Euclidean distance"},
      {"class-weights", "W", o.class_weights, "Weigh people in Fisher's between-class scatter by size, or equal"},
      {"radius", "R", o.radius, "The radius of lbph's circle, in pixels"},
      {"neighbors", "P", o.neighbors, "The points on lbph's circle"},
      {"grid", "WxH", o.grid, "The cells of lbph's histograms"},
      {"false-accept", "RATE", o.false_accept, "The share of strangers that may be taken for somebody"},
      {"threshold", "T", o.threshold, "A match needs a strangeness below this, whatever --false-accept would give"},
      {"closed-set", o.closed_set, "Always name the nearest person"},
  };
}

void TrainOptions::validate() const {
  PcaOptions{.components = components, .variance = variance}.validate();
  LdaOptions{.shrinkage = shrinkage}.validate();
  QueryOptions{.false_accept = false_accept, .threshold = threshold}.validate();
  if (appearance && !appearance->model) {
    throw OptionError("appearance names a stored model; give a file that holds it, such as the saved recogniser");
  }
  if (appearance && treat_as == TreatAs::crops) {
    throw OptionError("appearance finds and warps faces in photos; leave out treat-as crops");
  }
  if (!method) return;
  TrainOptions given = *this;
  TrainOptions used = for_method(given, *method);
  const std::vector<Option> given_options = options_of(given);
  const std::vector<Option> used_options = options_of(used);
  for (std::size_t i = 0; i < given_options.size(); ++i) {
    if (given_options[i].get() == used_options[i].get()) continue;
    throw OptionError(std::format("{} does not use the option {}; leave it out, or choose the method {}",
                                  to_text(*method), given_options[i].name,
                                  join(methods_using(given_options[i].name), " or ")));
  }
}

TrainOptions for_method(TrainOptions options, Method method) {
  TrainOptions defaults;
  const std::vector<Option> usual = options_of(defaults);
  const std::vector<Option> given = options_of(options);
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::vector<std::string_view> users = methods_using(given[i].name);
    if (!users.empty() && std::ranges::count(users, to_text(method)) == 0) given[i].set(usual[i].get());
  }
  options.method = method;
  return options;
}

LoadOptions load_options(const TrainOptions& options) {
  return {.size = options.size,
          .most_pixels = method_row(options.method.value_or(Method::eigenfilters)).most_pixels,
          .colour = options.colour || options.preprocess.needs_colour(),
          .strict_size = options.strict_size};
}

}  // namespace facespace
