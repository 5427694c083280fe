#include "facespace/evaluate/tables.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/join.hpp"
#include "facespace/base/text_table.hpp"
#include "facespace/dataset/csv_writer.hpp"

namespace facespace {
namespace evaluation {
namespace {

std::string out_of(const Rate& rate) { return std::format("{}/{}", rate.count, rate.total); }
std::string with_count(const Rate& rate) { return std::format("{} ({})", percent(rate.value()), out_of(rate)); }
std::string equal_error(const Roc& roc) { return roc.points.empty() ? "-" : percent(roc.equal_error_rate); }

Cells transposed(const Cells& cells) {
  Cells turned(cells.front().size());
  for (const std::vector<std::string>& row : cells) {
    for (std::size_t i = 0; i < row.size(); ++i) turned[i].push_back(row[i]);
  }
  return turned;
}

Cells confusion_cells(const Evaluation& evaluation) {
  constexpr std::size_t kListed = 3;
  Cells cells{{"Commonest confusions", ""}};
  for (const Result& result : evaluation.results) {
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(kListed, result.confusions.size()); ++i) {
      const Confusion& confusion = result.confusions[i];
      parts.push_back(std::format("{} as {} ({})", confusion.label, confusion.taken_for, confusion.count));
    }
    if (!parts.empty()) cells.push_back({result.title(), join(parts, ", ")});
  }
  return cells.size() > 1 ? cells : Cells();
}

}  // namespace

std::string percent(double share) { return std::format("{:.1f}%", 100 * share); }

Cells results_cells(const Evaluation& evaluation) {
  Cells cells{{"Method", "Rank-1", "95% interval", "Errors", "Rank-5", "Open-set EER", "Distance EER"}};
  for (const Result& result : evaluation.results) {
    cells.push_back({result.title(), percent(result.rank1.value()),
                     std::format("{:.1f}-{}", 100 * result.interval.low, percent(result.interval.high)),
                     out_of(result.rank1.complement()), percent(result.within_rank(5)),
                     equal_error(result.open_set ? result.open_set->curve : Roc()), equal_error(result.verification)});
  }
  return cells;
}

Cells open_set_cells(const Evaluation& evaluation) {
  Cells cells{{"Open set", "Enrolled named", "Strangers passed",
               std::format("Named if {:g}% pass", 100 * evaluation.options.training.false_accept)}};
  for (const Result& result : evaluation.results) {
    if (const std::optional<OpenSet>& open = result.open_set) {
      cells.push_back({result.title(), with_count(open->named), with_count(open->strangers_passed),
                       percent(open->curve.true_accept_at_rate)});
    }
  }
  return cells.size() > 1 ? cells : Cells();
}

std::vector<GroupErrors> errors_by_group(const Evaluation& evaluation) {
  std::vector<GroupErrors> groups;
  const auto add = [&](std::string name, const auto& errors_of) {
    GroupErrors group{std::move(name)};
    for (const Result& result : evaluation.results) group.errors.push_back(errors_of(result));
    if (std::ranges::any_of(group.errors, &Rate::total)) groups.push_back(std::move(group));
  };
  if (evaluation.groups.empty()) add("training", [](const Result& result) { return result.training_errors; });
  for (std::size_t i = 0; i < evaluation.groups.size(); ++i) {
    add(evaluation.groups[i] + " (trained)", [&](const Result& result) { return result.group_training_errors[i]; });
    add(evaluation.groups[i], [&](const Result& result) { return result.group_errors[i]; });
  }
  return groups;
}

Cells group_cells(const Evaluation& evaluation) {
  constexpr std::size_t kMostColumns = 8;
  Cells cells{{"Errors by group"}};
  for (const Result& result : evaluation.results) cells.front().push_back(result.title());
  for (const GroupErrors& group : errors_by_group(evaluation)) {
    cells.push_back({group.name});
    for (const Rate& errors : group.errors) cells.back().push_back(out_of(errors));
  }
  if (cells.size() == 1) return {};
  return cells.size() - 1 <= kMostColumns ? transposed(cells) : cells;
}

}  // namespace evaluation

std::string evaluation_table(const Evaluation& evaluation) {
  using namespace facespace::evaluation;
  std::string text = evaluation.protocol + ".\n";
  const auto add = [&](const Cells& cells) {
    if (!cells.empty()) text += '\n' + format_table(cells);
  };
  add(results_cells(evaluation));
  text += std::format("{}\n", kEqualErrorLegend);
  add(group_cells(evaluation));
  add(open_set_cells(evaluation));
  if (!evaluation.open_set_protocol.empty()) text += evaluation.open_set_protocol + ".\n";
  add(confusion_cells(evaluation));
  return text;
}

std::string evaluation_csv(const Evaluation& evaluation) {
  CsvWriter csv;
  csv.row({"method", "split", "path", "label", "group", "taken_for", "nearest", "distance", "rank", "own_distance"});
  for (const Result& result : evaluation.results) {
    const std::string title = result.title();
    for (const Outcome& outcome : result.outcomes) {
      const LabelledImage& image = evaluation.images[outcome.image];
      const LabelledImage& nearest = evaluation.images[outcome.nearest];
      csv.text(title).text(to_text(outcome.split + 1)).text(image.source).text(image.label);
      csv.text(image.group ? evaluation.groups[*image.group] : "").text(nearest.label).text(nearest.source);
      csv.number(static_cast<float>(outcome.distance)).text(to_text(outcome.rank));
      outcome.rank ? csv.number(static_cast<float>(outcome.own_distance)) : csv.text("");
      csv.end_row();
    }
  }
  return csv.str();
}

}  // namespace facespace
