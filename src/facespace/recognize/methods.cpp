#include "facespace/recognize/methods.hpp"

#include <algorithm>

#include "facespace/recognize/eigenfeatures/encoder.hpp"
#include "facespace/recognize/eigenfilters/encoder.hpp"
#include "facespace/recognize/lbph/encoder.hpp"
#include "facespace/recognize/lighting/encoder.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {
namespace {

/// In the order of the enumeration.
const std::vector<MethodRow>& method_table() {
  static const std::vector<MethodRow> kTable{
      {.name = "eigenfilters",
       .train = train_eigenfilter_encoder,
       .load = load_eigenfilter_encoder,
       .needs_pictures = true,
       .finds_faces = true,
       .most_pixels = 16384,
       .scale =
           DistanceScale{.near_copy_share = 0.6, .same = 0.7, .unrelated = 0.885, .others = 0.83, .spread = 0.025}},
      {.name = "eigenfaces",
       .train = train_subspace_encoder,
       .load = load_subspace_encoder,
       .options = {"components", "variance", "drop", "whiten", "metric", "classifier"}},
      {.name = "fisherfaces",
       .train = train_subspace_encoder,
       .load = load_subspace_encoder,
       .options = {"components", "whiten", "metric", "classifier", "shrinkage", "textbook", "class-weights"},
       .finds_faces = true},
      {.name = "lbph",
       .train = train_lbph_encoder,
       .load = load_lbph_encoder,
       .options = {"radius", "neighbors", "grid"},
       .needs_pictures = true},
      {.name = "eigenfeatures",
       .train = train_eigenfeature_encoder,
       .load = load_eigenfeature_encoder,
       .needs_pictures = true,
       .finds_faces = true,
       .most_pixels = 16384},
      {.name = "nearest",
       .train = train_subspace_encoder,
       .load = load_subspace_encoder,
       .options = {"whiten", "metric", "classifier", "shrinkage", "class-weights"}},
      {.name = "lighting",
       .train = train_lighting_encoder,
       .load = load_lighting_encoder,
       .needs_pictures = true,
       .most_pixels = 16384},
  };
  return kTable;
}

}  // namespace

std::span<const std::string_view> names_of(Method /*unused*/) {
  static const std::vector<std::string_view> kNames = [] {
    std::vector<std::string_view> names;
    for (const MethodRow& row : method_table()) names.push_back(row.name);
    return names;
  }();
  return kNames;
}

const MethodRow& method_row(Method method) { return method_table()[std::to_underlying(method)]; }

std::vector<std::string_view> methods_using(std::string_view option) {
  std::vector<std::string_view> names;
  for (const MethodRow& row : method_table()) {
    if (std::ranges::count(row.options, option) != 0) names.push_back(row.name);
  }
  return names;
}

}  // namespace facespace
