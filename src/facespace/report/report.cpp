#include "facespace/report/report.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/evaluate/tables.hpp"
#include "facespace/report/plot.hpp"
#include "facespace/report/sections.hpp"

namespace facespace {
namespace report {
namespace {

template <class T>
std::span<const T> at_most(const std::vector<T>& values, std::size_t count) {
  return std::span(values).first(std::min(values.size(), count));
}

std::string results_section(const Evaluation& evaluation) {
  constexpr std::size_t kMostNotes = 20;
  std::vector<Fields> bars;
  for (const std::size_t position : featured_results(evaluation)) {
    const Result& result = evaluation.results[position];
    bars.push_back({{"name", result.title()},
                    {"rate", evaluation::percent(result.rank1.value())},
                    {"low", evaluation::percent(result.interval.low)},
                    {"width", evaluation::percent(result.interval.high - result.interval.low)},
                    {"colour", colour_of(bars.size())}});
  }
  return render("results.html", {{"bars", std::move(bars)},
                                 {"table", table_html(evaluation::results_cells(evaluation))},
                                 {"legend", evaluation::kEqualErrorLegend},
                                 {"notes", text_items(at_most(evaluation.notes, kMostNotes))},
                                 {"figures", sweep_figures(evaluation)}});
}

std::string figures_section(std::string text, std::string figures, std::string table = {}) {
  if (figures.empty() && table.empty()) return {};
  return render("figures.html",
                {{"text", std::move(text)}, {"figures", std::move(figures)}, {"table", std::move(table)}});
}

std::string groups_section(const Evaluation& evaluation) {
  constexpr std::size_t kMostRows = 200;
  const evaluation::Cells cells = evaluation::group_cells(evaluation);
  std::string text = "Errors out of the images tested.";
  if (evaluation.options.test_training) text += " The images that were trained on count in no other figure.";
  if (cells.size() > kMostRows + 1) text += std::format(" The table stops at {} groups; --json gives all.", kMostRows);
  return figures_section(text, group_figure(evaluation), table_html(at_most(cells, kMostRows + 1)));
}

/// The options that differ from their defaults.
std::string settings_section(const Evaluation& evaluation) {
  const Layout& layout = evaluation.layout;
  evaluation::Cells rows{{"Setting", "Value"},
                         {"Input", layout.shape ? to_text(layout.shape->size) + " pictures"
                                                : std::format("vectors of {} values", layout.values)}};
  EvaluateOptions given = evaluation.options;
  EvaluateOptions defaults;
  const std::vector<Option> options = options_of(given);
  const std::vector<Option> usual = options_of(defaults);
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i].get() != usual[i].get()) rows.push_back({std::format("--{}", options[i].name), options[i].get()});
  }
  return table_html(rows);
}

}  // namespace
}  // namespace report

std::string report_html(const Evaluation& evaluation) {
  using namespace report;
  const Stage stage("Drawing the report", 0, Stage::Inner::hidden);
  Page page("Recognition report", evaluation.protocol + ".");
  page.add_section("results", "Results", results_section(evaluation));
  page.add_section("groups", "Groups", groups_section(evaluation));
  page.add_section(
      "strangers", "Strangers",
      figures_section(evaluation.open_set_protocol +
                          ". The first two columns use each model's own threshold, which saw no test image; the last "
                          "uses the best threshold in hindsight.",
                      open_set_figures(evaluation), table_html(evaluation::open_set_cells(evaluation))));
  page.add_section(
      "curves", "Curves",
      figures_section(
          "These rank people, or put one threshold on the raw distance, which new light moves. For a model's own "
          "decisions, see Strangers.",
          curve_figures(evaluation)));
  page.add_section("face-space", "Face space", face_space_section(evaluation));
  page.add_section("shape", "Shape", relief_section(evaluation));
  page.add_section("misses", "Misses", misses_section(evaluation, page));
  page.add_section("settings", "Settings", settings_section(evaluation));
  return page.html();
}

void check_report_name(const std::filesystem::path& path) {
  if (path.extension() != ".html" && path.extension() != ".htm") {
    throw OptionError(path.string(), "is not a page's name; call the report NAME.html");
  }
}

void write_report(const Evaluation& evaluation, const std::filesystem::path& path) {
  check_report_name(path);
  report::write_page(path, report_html(evaluation));
}

}  // namespace facespace
