#include <algorithm>
#include <format>
#include <map>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/evaluate/pool.hpp"
#include "facespace/evaluate/tables.hpp"
#include "facespace/image/montage.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/report/plot.hpp"
#include "facespace/report/sections.hpp"

namespace facespace::report {
namespace {

using Images = std::vector<std::size_t>;

constexpr std::size_t kMostImages = 1000;
constexpr std::size_t kMostComponents = 200;
constexpr std::size_t kPictureSide = 112;

/// The first split's training images, or a few of each of its first people if they are many.
Images shown_training(const Evaluation& evaluation) {
  if (evaluation.first_training.size() <= kMostImages) return evaluation.first_training;
  std::map<std::string_view, Images> people;
  for (const std::size_t image : evaluation.first_training) people[evaluation.images[image].label].push_back(image);
  Images chosen;
  for (const auto& [label, own] : people) {
    for (const std::size_t image : spread(own, std::max<std::size_t>(kMostImages / people.size(), 5)))
      chosen.push_back(image);
  }
  chosen.resize(std::min(chosen.size(), kMostImages));
  return chosen;
}

Images first_test(const Evaluation& evaluation) {
  Images images;
  for (const Outcome& outcome : evaluation.results.back().outcomes) {
    if (outcome.split == 0) images.push_back(outcome.image);
  }
  return images;
}

/// A model to look into, if the images allow one.
std::optional<Recognizer> fit(const Evaluation& evaluation, const Gallery& gallery, Method method) {
  TrainOptions options = evaluation.options.training;
  if (!options.preprocess.learned_steps().empty()) options.preprocess = {};
  options.components = kMostComponents;
  options.variance.reset();
  options.drop = 0;
  try {
    return Recognizer(train_model(gallery, for_method(options, method), {}, Purpose::ranking));
  } catch (const DataError&) {  // One person, or no variance.
    return std::nullopt;
  }
}

/// Levels after a recipe have any scale.
std::string address_after_recipe(const Recognizer& model, const Image& picture) {
  const bool in_levels =
      model.preprocess(select_rows(model.gallery().crops(), Images{0})).as<std::uint8_t>() != nullptr ||
      model.options().preprocess == Recipe();
  return picture_address(in_levels ? picture : stretch_contrast(picture), kPictureSide);
}

/// Each axis's share of all variance, the part that no kept axis holds included.
std::vector<double> variance_shares(const Recognizer& pca) {
  const std::span<const double> eigenvalues = pca.subspace()->eigenvalues();
  const std::vector<double> rest = pca.subspace()->distances_from(pca.preprocess(pca.gallery().crops()));
  const double total =
      std::reduce(eigenvalues.begin(), eigenvalues.end()) +
      std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0) / static_cast<double>(rest.size() - 1);
  std::vector<double> shares;
  for (const double eigenvalue : eigenvalues) shares.push_back(eigenvalue / total);
  return shares;
}

std::vector<Fields> axis_tiles(const Recognizer& model, std::size_t count, std::span<const double> shares = {}) {
  std::vector<Fields> tiles;
  if (!model.feature_layout().shape) return tiles;
  for (const Image& picture : axis_pictures(model, count)) {
    const std::size_t axis = tiles.size();
    tiles.push_back({{"address", picture_address(picture, kPictureSide)},
                     {"number", to_text(axis + 1)},
                     {"share", shares.empty() ? "" : evaluation::percent(shares[axis])}});
  }
  return tiles;
}

std::string spectrum_figures(std::span<const double> shares) {
  Series each{.mark = shares.size() <= 70 ? Mark::line_and_dots : Mark::line};
  Series sum = each;
  for (const double share : shares) {
    const auto axis = static_cast<double>(each.points.size() + 1);
    each.points.push_back({axis, share});
    sum.points.push_back({axis, share + (sum.points.empty() ? 0 : sum.points.back().y)});
  }
  return figure_html({"Spectrum",
                      "Each principal axis's eigenvalue, as a share of all variance.",
                      {.label = "Component", .scale = Scale::whole, .low = 0},
                      {"Variance", Scale::log, true},
                      {each}}) +
         figure_html({"Variance kept",
                      "The share of all variance that the first so many axes hold.",
                      {.label = "Components", .scale = Scale::whole, .low = 0},
                      {"Variance", Scale::linear, true, 0, 1},
                      {sum}});
}

std::string scatter_figure(const Evaluation& evaluation, const Recognizer& model, const Images& training,
                           const Images& test, const std::string& title, const std::string& axis) {
  constexpr std::size_t kMostPoints = 40;
  const std::span<const std::string> people = model.gallery().people();
  const bool has_two = model.subspace()->components() > 1;
  Plot plot{
      title,
      std::format("Dots are training images and rings are test images{}.",
                  people.size() > kColours ? std::format(", for {} of the {} people", kColours, people.size()) : ""),
      {"First " + axis},
      {has_two ? "Second " + axis : "Person"}};
  for (const Mark mark : {Mark::rings, Mark::dots}) {
    for (std::size_t person = 0; person < std::min(people.size(), kColours); ++person) {
      Images own = mark == Mark::dots ? training : test;
      std::erase_if(own, [&](std::size_t image) { return evaluation.images[image].label != people[person]; });
      if (own.empty()) continue;
      const Matrix<float> places = project(model, select_rows(evaluation.crops, spread(own, kMostPoints)));
      Series& series =
          plot.series.emplace_back(Series{mark == Mark::dots ? shortened(people[person], 26) : "", person, mark});
      for (std::size_t i = 0; i < places.rows(); ++i)
        series.points.push_back({places(i, 0), has_two ? places(i, 1) : static_cast<double>(person + 1)});
    }
  }
  return figure_html(plot);
}

/// Numbers of components that grow by about a half each, up to all.
std::vector<std::size_t> slider_stops(std::size_t components) {
  std::vector<std::size_t> stops;
  for (const std::size_t stop : {1, 2, 3, 4, 6, 9, 14, 20, 30, 45, 65, 100, 140}) {
    if (stop < components) stops.push_back(stop);
  }
  stops.push_back(components);
  return stops;
}

Fields rebuilt(const Evaluation& evaluation, const Recognizer& pca, std::size_t image, const char* kind) {
  const SamplesView crop = evaluation.crops.middle_rows(image, 1);
  std::vector<Fields> frames;
  for (const std::size_t stop : slider_stops(pca.subspace()->components())) {
    const Reconstruction result = reconstruct(pca, crop, stop);
    frames.push_back({{"address", address_after_recipe(pca, result.picture)},
                      {"components", to_text(stop)},
                      {"error", result.error < 0.0005 ? "0" : std::format("{:.3g}", result.error)}});
  }
  const Samples original = pca.preprocess({crop, nullptr});
  return {
      {"kind", kind},
      {"label", evaluation.images[image].label},
      {"original", address_after_recipe(pca, as_shown(as_image(original, *pca.feature_layout().shape), pca.options()))},
      {"frames", std::move(frames)}};
}

std::string slider_html(const Evaluation& evaluation, const Recognizer& pca, const Images& training,
                        const Images& test) {
  if (!pca.feature_layout().shape) return {};
  std::vector<Fields> faces{rebuilt(evaluation, pca, training.back(), "Training image")};
  for (const std::size_t image : spread(test, 2)) faces.push_back(rebuilt(evaluation, pca, image, "Test image"));
  const std::size_t stops = slider_stops(pca.subspace()->components()).size();
  return render("slider.html",
                {{"faces", std::move(faces)}, {"last", to_text(stops - 1)}, {"start", to_text(stops / 2)}});
}

}  // namespace

std::string face_space_section(const Evaluation& evaluation) {
  constexpr std::size_t kTiles = 19;
  constexpr std::size_t kMostTiles = 39;
  const Images training = shown_training(evaluation);
  const Images test = first_test(evaluation);
  const Gallery gallery = evaluation::gallery_of(evaluation.images, {evaluation.layout, evaluation.crops}, training);
  const std::optional<Recognizer> pca = fit(evaluation, gallery, Method::eigenfaces);
  if (!pca) return {};
  std::optional<Recognizer> lda;
  if (gallery.size() > gallery.people().size()) lda = fit(evaluation, gallery, Method::fisherfaces);

  const std::vector<std::size_t>& asked = evaluation.options.components;
  const std::size_t tiles = asked.empty() ? kTiles : std::clamp(std::ranges::max(asked), kTiles, kMostTiles);
  const std::vector<double> shares = variance_shares(*pca);
  std::string scatters = scatter_figure(evaluation, *pca, training, test, "PCA: the most variance", "principal axis");
  if (lda) scatters += scatter_figure(evaluation, *lda, training, test, "LDA: people furthest apart", "Fisher axis");
  std::vector<Fields> fisherfaces = lda ? axis_tiles(*lda, kTiles + 1) : std::vector<Fields>();
  return render("face_space.html",
                {{"images", to_text(training.size())},
                 {"has_splits", evaluation.splits > 1},
                 {"has_pictures", pca->feature_layout().shape.has_value()},
                 {"mean", evaluation.layout.shape ? picture_address(mean_picture(*pca), kPictureSide) : ""},
                 {"eigenfaces", axis_tiles(*pca, tiles, shares)},
                 {"has_fisherfaces", !fisherfaces.empty()},
                 {"fisherfaces", std::move(fisherfaces)},
                 {"spectrum", spectrum_figures(shares)},
                 {"slider", slider_html(evaluation, *pca, training, test)},
                 {"scatters", scatters}});
}

}  // namespace facespace::report
