#include <algorithm>
#include <functional>

#include "facespace/evaluate/tables.hpp"
#include "facespace/report/plot.hpp"
#include "facespace/report/sections.hpp"

namespace facespace::report {
namespace {

using Points = std::vector<Point>;

constexpr const char* kDetCaption =
    "The same on normal-deviate axes, where lower is better. A curve meets the diagonal at its equal error rate; "
    "one that stays under 0.1% is out of sight.";

/// A series for each featured result that has points, in the same colour in every plot.
std::vector<Series> series_of(const Evaluation& evaluation, Mark mark,
                              const std::function<Points(const Result&, std::size_t)>& points_of) {
  std::vector<Series> series;
  std::size_t colour = 0;
  for (const std::size_t position : featured_results(evaluation)) {
    const Result& result = evaluation.results[position];
    series.push_back({result.title(), colour++, mark, points_of(result, position)});
  }
  std::erase_if(series, [](const Series& one) { return one.points.empty(); });
  return series;
}

std::string figure_if_any(const Plot& plot) { return plot.series.empty() ? "" : figure_html(plot); }

Points curve_points(const Roc& roc, bool as_rejects) {
  Points points;
  for (const OperatingPoint& point : roc.points) {
    points.push_back({point.false_accept, as_rejects ? 1 - point.true_accept : point.true_accept});
  }
  return points;
}

std::string cmc_figure(const Evaluation& evaluation) {
  constexpr std::size_t kMostRanks = 20;
  std::size_t ranks = 2;
  for (const Result& result : evaluation.results) ranks = std::clamp(result.cmc.size(), ranks, kMostRanks);
  const auto points_of = [&](const Result& result, std::size_t /*position*/) {
    Points points;
    for (std::size_t rank = 1; rank <= ranks; ++rank)
      points.push_back({static_cast<double>(rank), result.within_rank(rank)});
    return points;
  };
  return figure_html({"Cumulative match (CMC)",
                      "How often the right person is among the first so many who are named.",
                      {"Rank", Scale::whole, false, 1, static_cast<double>(ranks)},
                      {.label = "Identification rate", .percent = true, .high = 1},
                      series_of(evaluation, Mark::line_and_dots, points_of)});
}

std::vector<Series> open_set_series(const Evaluation& evaluation, bool as_rejects) {
  return series_of(evaluation, Mark::line, [&](const Result& result, std::size_t /*position*/) {
    return result.open_set ? curve_points(result.open_set->curve, as_rejects) : Points();
  });
}

std::vector<Series> distance_series(const Evaluation& evaluation, bool as_rejects) {
  return series_of(evaluation, Mark::line, [&](const Result& result, std::size_t /*position*/) {
    return curve_points(result.verification, as_rejects);
  });
}

Axis deviate_axis(std::string label) { return {std::move(label), Scale::normal, true, 0.001, 0.95}; }

/// Rank-1 against one swept field, with a series for each value of `name_of`. Two values need no plot.
std::string sweep_figure(const Evaluation& evaluation, Plot plot, std::optional<std::size_t> Result::* swept,
                         const std::function<std::string(const Result&)>& name_of) {
  for (const Result& result : evaluation.results) {
    if (!(result.*swept)) continue;
    const std::string name = name_of(result);
    if (std::ranges::count(plot.series, name, &Series::name) == 0)
      plot.series.push_back({name, plot.series.size(), Mark::line_and_dots});
    std::ranges::find(plot.series, name, &Series::name)
        ->points.push_back({static_cast<double>(*(result.*swept)), result.rank1.value()});
  }
  plot.y = {.label = "Rank-1", .percent = true};
  return std::ranges::any_of(plot.series, [](const Series& series) { return series.points.size() > 2; })
             ? figure_html(plot)
             : "";
}

}  // namespace

std::vector<std::size_t> featured_results(const Evaluation& evaluation) {
  constexpr std::size_t kFew = 6;
  const std::vector<Result>& results = evaluation.results;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results.size() <= kFew || i + 1 == results.size() || results[i + 1].method != results[i].method)
      positions.push_back(i);
  }
  return positions;
}

std::string group_figure(const Evaluation& evaluation) {
  constexpr std::size_t kMostDots = 100;
  const std::vector<evaluation::GroupErrors> groups = evaluation::errors_by_group(evaluation);
  if (groups.size() < 2) return {};
  Plot plot{"Error by group",
            "The share of each group's images that were taken for another person.",
            {"Group"},
            {.label = "Error rate", .percent = true, .low = 0}};
  for (const evaluation::GroupErrors& group : groups) plot.x.categories.push_back(group.name);
  plot.series = series_of(evaluation, groups.size() <= kMostDots ? Mark::line_and_dots : Mark::line,
                          [&](const Result& /*result*/, std::size_t position) {
                            Points points;
                            for (std::size_t i = 0; i < groups.size(); ++i) {
                              const Rate& errors = groups[i].errors[position];
                              if (errors.total != 0) points.push_back({static_cast<double>(i), errors.value()});
                            }
                            return points;
                          });
  return figure_html(plot);
}

std::string sweep_figures(const Evaluation& evaluation) {
  const bool several_components = evaluation.options.components.size() > 1;
  const auto by_axes = [&](const Result& result) { return several_components ? result.name : to_text(result.method); };
  return sweep_figure(evaluation,
                      {"Rank-1 by components",
                       "Each model keeps the first axes of one decomposition.",
                       {.label = "Components", .scale = Scale::whole, .low = 0}},
                      &Result::components, &Result::method_title) +
         sweep_figure(evaluation,
                      {"Rank-1 by training images",
                       "The mean over all draws; each draw holds the smaller ones.",
                       {"Training images per person", Scale::whole}},
                      &Result::per_person, by_axes);
}

std::string open_set_figures(const Evaluation& evaluation) {
  return figure_if_any(
             {"Open-set identification (ROC)",
              "How many images of enrolled people get the right name, as the threshold lets more strangers pass.",
              {"Strangers passed", Scale::log, true, 0.001, 1},
              {"Enrolled named", Scale::linear, true, 0, 1},
              open_set_series(evaluation, false)}) +
         figure_if_any({"Open-set identification (DET)", kDetCaption, deviate_axis("Strangers passed"),
                        deviate_axis("Enrolled not named"), open_set_series(evaluation, true)});
}

std::string curve_figures(const Evaluation& evaluation) {
  return cmc_figure(evaluation) +
         figure_if_any({"Raw distance (ROC)",
                        "Each test image claims to be each enrolled person, and one threshold on the distance decides.",
                        {"False accept rate", Scale::log, true, 0.001, 1},
                        {"True accept rate", Scale::linear, true, 0, 1},
                        distance_series(evaluation, false)}) +
         figure_if_any({"Raw distance (DET)", kDetCaption, deviate_axis("False accept rate"),
                        deviate_axis("False reject rate"), distance_series(evaluation, true)});
}

}  // namespace facespace::report
