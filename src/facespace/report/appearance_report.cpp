#include "facespace/report/appearance_report.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "facespace/appearance/portrait.hpp"
#include "facespace/base/error.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/report/page.hpp"
#include "facespace/report/plot.hpp"
#include "facespace/report/report.hpp"
#include "facespace/synthesis/synthesis.hpp"

namespace facespace {
namespace report {
namespace {

constexpr std::size_t kModeSide = 200;

/// The part of the picture around `points`.
Image close_up(const Image& picture, std::span<const facespace::Point> points, double margin) {
  const appearance::Bounds bounds = appearance::bounds_of(points);
  return appearance::image_of(appearance::Patch(picture, bounds.grown(margin * bounds.extent()), 1).pixels);
}

/// `first` is the place of the space's first mode among the coordinates.
std::string modes_html(const Synthesizer& maker, const Subspace<float>& space, std::size_t first,
                       const std::string& text) {
  constexpr std::size_t kShown = 6;
  const Landmarks mean = maker.face_at({}).landmarks;
  const double total = std::accumulate(space.eigenvalues().begin(), space.eigenvalues().end(), 0.0);
  std::vector<Fields> modes;
  for (std::size_t k = 0; k < std::min(kShown, space.components()); ++k) {
    std::vector<Fields> frames;
    std::vector<double> coordinates(first + k + 1);
    for (int deviations = -3; deviations <= 3; ++deviations) {
      coordinates.back() = deviations;
      frames.push_back(
          {{"deviations", std::to_string(deviations)},
           {"address", picture_address(close_up(maker.face_at(coordinates).picture, mean, 0.18), kModeSide)}});
    }
    modes.push_back({{"number", std::to_string(k + 1)},
                     {"share", std::format("{:.0f}%", 100 * space.eigenvalues()[k] / total)},
                     {"frames", std::move(frames)}});
  }
  return render("modes.html", {{"text", text}, {"modes", std::move(modes)}});
}

Plot cost_plot(const AppearanceModel& model, const std::vector<const Fit*>& fits) {
  constexpr std::size_t kMostCurves = 30;
  Plot plot{"Cost by update",
            std::format("The share of the edges that the model cannot explain, for up to {} fits from the worst to "
                        "the best. A fit that ends above {:.2f} has failed.",
                        kMostCurves, model.cost_limit()),
            {.label = "Update", .scale = Scale::whole},
            {.label = "Cost", .low = 0, .high = 1}};
  std::array<std::string, 2> names{"Converged", "Failed"};
  for (const Fit* fit : spread(fits, kMostCurves)) {
    const std::size_t kind = fit->converged ? 0 : 1;
    Series& series = plot.series.emplace_back(Series{std::exchange(names[kind], ""), kind});
    for (const double cost : fit->costs) series.points.push_back({static_cast<double>(series.points.size()), cost});
  }
  return plot;
}

std::string error_figure(std::span<const Entry> entries, std::span<const Fit> fits) {
  std::vector<double> errors;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    const auto marked = fits[i].error.empty() ? landmarks_of(entries[i], fits[i].picture) : std::nullopt;
    if (!marked || marked->size() != fits[i].landmarks.size()) continue;
    errors.push_back(appearance::mean_distance(*marked, fits[i].landmarks) /
                     std::max(1.0, appearance::bounds_of(*marked).extent()));
  }
  if (errors.empty()) return "";
  std::ranges::sort(errors);
  const auto count = static_cast<double>(errors.size());
  Series curve{.points = {{0, 0}}};
  for (const double error : errors) curve.points.push_back({error, static_cast<double>(curve.points.size()) / count});
  return figure_html({"Error against the landmark files",
                      std::format("The mean distance of the points, over the mean of the shape's width and height. It "
                                  "averages {:.4f} on {} pictures.",
                                  std::accumulate(errors.begin(), errors.end(), 0.0) / count, errors.size()),
                      {.label = "Error", .low = 0},
                      {.label = "Pictures with no more", .percent = true, .low = 0, .high = 1},
                      {curve}});
}

std::string fits_html(const AppearanceModel& model, std::span<const Entry> entries, std::span<const Fit> fits) {
  constexpr std::size_t kWorst = 12;
  std::vector<const Fit*> ranked;
  for (const Fit& fit : fits) {
    if (fit.error.empty()) ranked.push_back(&fit);
  }
  if (ranked.empty()) return "";
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Fit* fit) { return std::pair(!fit->converged, fit->costs.back()); });
  std::vector<Fields> worst;
  for (const Fit* fit : std::span(ranked).first(std::min(kWorst, ranked.size()))) {
    const Image drawn = draw_fit(model, whole_picture(entries[fit - fits.data()], true), *fit);
    worst.push_back({{"address", picture_address(close_up(drawn, fit->landmarks, 0.25), kModeSide)},
                     {"source", fit->source},
                     {"name", shortened(std::filesystem::path(fit->source).filename().string(), 24)},
                     {"cost", std::format("{:.2f}", fit->costs.back())}});
  }
  return render("fits.html", {{"converged", std::to_string(std::ranges::count_if(fits, &Fit::converged))},
                              {"count", std::to_string(fits.size())},
                              {"figures", figure_html(cost_plot(model, ranked)) + error_figure(entries, fits)},
                              {"worst", std::move(worst)}});
}

}  // namespace
}  // namespace report

void write_appearance_report(const std::filesystem::path& path, const AppearanceModel& model,
                             std::span<const Entry> entries, std::span<const Fit> fits) {
  check_report_name(path);
  if (entries.size() != fits.size())
    throw DataError("the pictures and the fits differ in number; give one fit for each");
  report::Page page("Appearance model",
                    std::format("{} points, learned from {} pictures.", model.points(), model.images()));
  page.add_section("fits", "Fits", report::fits_html(model, entries, fits));
  const Synthesizer maker(model, {.face_size = 128});
  page.add_section(
      "shape", "Shape",
      report::modes_html(maker, model.shape_space(), 0, "The mean texture, on a shape that moves along one mode."));
  page.add_section("texture", "Texture",
                   report::modes_html(maker, model.texture_space(), model.shape_space().components(),
                                      "The mean shape, with a texture that moves along one mode."));
  report::write_page(path, page.html());
}

}  // namespace facespace
