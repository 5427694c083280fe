#include "facespace/base/json.hpp"
#include "facespace/evaluate/evaluate.hpp"

namespace facespace {
namespace {

Json curve_json(const Roc& roc) {
  Json curve{{"threshold", Json::array()}, {"false_accept", Json::array()}, {"true_accept", Json::array()}};
  for (const OperatingPoint& point : roc.points) {
    curve["threshold"].push_back(point.threshold);
    curve["false_accept"].push_back(point.false_accept);
    curve["true_accept"].push_back(point.true_accept);
  }
  return curve;
}

Json errors_json(const Rate& errors) { return {{"images", errors.total}, {"errors", errors.count}}; }

Json groups_json(const Evaluation& evaluation, std::span<const Rate> errors) {
  Json groups = Json::array();
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (errors[i].total == 0) continue;
    groups.push_back({{"group", evaluation.groups[i]}});
    groups.back().update(errors_json(errors[i]));
  }
  return groups;
}

Json training_json(const Evaluation& evaluation, const Result& result) {
  if (result.training_errors.total == 0) return {};
  Json training = errors_json(result.training_errors);
  training["groups"] = groups_json(evaluation, result.group_training_errors);
  return training;
}

Json open_set_json(const Evaluation& evaluation, const Result& result) {
  if (!result.open_set) return {};
  const OpenSet& open = *result.open_set;
  return {{"protocol", evaluation.open_set_protocol},
          {"false_accept", evaluation.options.training.false_accept},
          {"rate", open.curve.true_accept_at_rate},
          {"equal_error_rate", open.curve.equal_error_rate},
          {"enrolled", open.named.total},
          {"named", open.named.count},
          {"strangers", open.strangers_passed.total},
          {"strangers_passed", open.strangers_passed.count},
          {"curve", curve_json(open.curve)}};
}

Json result_json(const Evaluation& evaluation, const Result& result) {
  const Roc& roc = result.verification;
  Json line{{"name", result.title()},
            {"method", to_text(result.method)},
            {"components", or_null(result.components)},
            {"per_person", or_null(result.per_person)},
            {"protocol", evaluation.protocol},
            {"splits", evaluation.splits}};
  line.update(errors_json(result.rank1.complement()));
  line["rank1"] = result.rank1.value();
  line["interval"] = {result.interval.low, result.interval.high};
  line["equal_error_rate"] = roc.points.empty() ? Json() : Json(roc.equal_error_rate);
  line["auc"] = roc.points.empty() ? Json() : Json(roc.area);
  line["groups"] = groups_json(evaluation, result.group_errors);
  line["training"] = training_json(evaluation, result);
  line["duplicates"] = Json::array();
  for (const Duplicate& copy : evaluation.duplicates) {
    line["duplicates"].push_back(
        {{"test", evaluation.images[copy.test].source}, {"training", evaluation.images[copy.training].source}});
  }
  line["confusions"] = Json::array();
  for (const Confusion& confusion : result.confusions) {
    line["confusions"].push_back(
        {{"label", confusion.label}, {"taken_for", confusion.taken_for}, {"count", confusion.count}});
  }
  line["open_set"] = open_set_json(evaluation, result);
  line["cmc"] = result.cmc;
  line["roc"] = curve_json(roc);
  return line;
}

}  // namespace

std::string evaluation_json(const Evaluation& evaluation) {
  std::string lines;
  for (const Result& result : evaluation.results) lines += json_line(result_json(evaluation, result));
  return lines;
}

}  // namespace facespace
