#include "results.hpp"

#include <format>
#include <map>

#include "console.hpp"
#include "json.hpp"

namespace facespace::cli {
namespace {

Json json_of(const Answer& answer) {
  Json candidates = Json::array();
  for (const Candidate& candidate : answer.candidates) {
    candidates.push_back({{"label", candidate.label}, {"distance", candidate.distance}, {"image", candidate.image}});
  }
  return {{"path", answer.source},
          {"verdict", to_text(answer.verdict)},
          {"label", or_null(answer.label())},
          {"candidates", std::move(candidates)},
          {"strangeness", answer.strangeness},
          {"face_space_distance", or_null(answer.face_space_distance)},
          {"box", answer.face ? cli::json_of(answer.face->box) : Json()},
          {"advice", or_null(answer.advice)}};
}

std::string short_number(double value) {
  return value >= 1000 ? std::format("{:.0f}", value) : std::format("{:#.4g}", value);
}

std::string verdict_text(const Answer& answer) {
  return answer.verdict == Verdict::not_a_face ? "not a face" : to_text(answer.verdict);
}

std::string place_text(const Answer& answer) {
  if (!answer.face) return answer.source;
  const Box& box = answer.face->box;
  return std::format("{} ({}x{} at {},{})", answer.source, box.width, box.height, box.x, box.y);
}

void append_rows(const Answer& answer, std::vector<TableRow>& rows) {
  for (const Candidate& candidate : answer.candidates) {
    TableRow row{"", "", candidate.label, short_number(candidate.distance), "", "", candidate.image};
    if (&candidate == &answer.candidates.front()) {
      row[0] = place_text(answer);
      row[1] = verdict_text(answer);
      row[4] = std::format("{:.3f}", answer.strangeness);
      row[5] = answer.face_space_distance ? short_number(*answer.face_space_distance) : "";
    }
    rows.push_back(std::move(row));
  }
}

/// Each piece once, with the first picture that it is for.
void print_advice(std::span<const Answer> answers) {
  std::map<std::string_view, std::vector<const Answer*>> by_advice;
  for (const Answer& answer : answers) {
    if (answer.advice && answer.verdict == Verdict::unknown) by_advice[*answer.advice].push_back(&answer);
  }
  for (const auto& [advice, given] : by_advice) {
    const std::string more = given.size() > 1 ? std::format(" and {} more", given.size() - 1) : "";
    print_message(std::format("Note on {}{}: {}", given.front()->source, more, advice));
  }
}

std::vector<TableRow> facts_of(const Recognizer& model) {
  std::vector<TableRow> rows;
  for (const auto& [heading, value] : describe(model)) rows.push_back({heading, value});
  return rows;
}

}  // namespace

std::size_t print_answers(std::span<const Answer> answers, bool json) {
  std::vector<TableRow> rows{
      {"Image", "Verdict", "Nearest", "Distance", "Strangeness", "From face space", "Nearest image"}};
  for (const Answer& answer : answers) {
    if (!answer.error) json ? print_json(json_of(answer)) : append_rows(answer, rows);
  }
  if (rows.size() > 1) print_table(rows);
  if (!json) print_advice(answers);
  std::size_t failures = 0;
  for (const Answer& answer : answers) {
    if (!answer.error) continue;
    print_error(*answer.error);
    ++failures;
  }
  return failures;
}

void print_frame(std::span<const Answer> answers, std::size_t frame, bool json) {
  for (const Answer& answer : answers) {
    if (json) {
      Json line = json_of(answer);
      line["frame"] = frame;
      print_json(line);
    } else {
      print_table(std::array{TableRow{place_text(answer), verdict_text(answer), answer.label().value_or("")}});
    }
  }
}

void print_verification(const Verification& result, bool json) {
  if (json) {
    return print_json({{"same", result.same},
                       {"distance", result.distance},
                       {"strangeness", result.strangeness},
                       {"threshold", result.threshold},
                       {"advice", or_null(result.advice)}});
  }
  print_line(std::format("{}: distance {}, strangeness {:.3f} (the same person is below {:.3f})",
                         result.same ? "same" : "different", short_number(result.distance), result.strangeness,
                         result.threshold));
  if (result.advice) print_message("Note: " + *result.advice);
}

void print_model(const Recognizer& model, bool json) {
  const Gallery& gallery = model.gallery();
  const std::span<const double> eigenvalues =
      model.subspace() != nullptr ? model.subspace()->eigenvalues() : std::span<const double>();
  if (!json) {
    std::vector<TableRow> rows = facts_of(model);
    if (!eigenvalues.empty()) {
      rows.push_back(
          {"Eigenvalues", std::format("{:n:.4g}{}", eigenvalues.first(std::min<std::size_t>(eigenvalues.size(), 6)),
                                      eigenvalues.size() > 6 ? ", ..." : "")});
    }
    print_table(rows);
    rows = {{}, {"Person", "Images"}};
    for (std::size_t person = 0; person < gallery.people().size(); ++person) {
      rows.push_back({gallery.people()[person], to_text(gallery.starts()[person + 1] - gallery.starts()[person])});
    }
    return print_table(rows);
  }
  TrainOptions options = model.options();
  Json settings;
  for (const Option& option : options_of(options)) settings[std::string(option.name)] = option.get();
  const std::optional<Shape>& shape = gallery.layout().shape;
  const ThresholdInfo threshold = model.threshold();
  print_json({{"method", to_text(model.method())},
              {"images", gallery.size()},
              {"people", gallery.people()},
              {"size", shape ? Json{shape->size.width, shape->size.height} : Json()},
              {"dimensions", gallery.layout().values},
              {"components", eigenvalues.size()},
              {"eigenvalues", eigenvalues},
              {"threshold", threshold.value},
              {"calibrated", threshold.calibrated},
              {"false_reject", or_null(threshold.false_reject)},
              {"options", std::move(settings)}});
}

void print_reconstruction(const std::string& source, const Reconstruction& result, bool json) {
  if (json) {
    return print_json({{"path", source},
                       {"components", result.components},
                       {"error", result.error},
                       {"compression", result.compression}});
  }
  print_line(std::format("{}: error {} levels (root mean square), compression {:.1f} to 1",
                         counted(result.components, "component"), short_number(result.error), result.compression));
}

void print_coefficients_as_json(const std::string& source, std::span<const float> coefficients) {
  print_json({{"path", source}, {"coefficients", coefficients}});
}

void report_written(const std::string& path, bool json) { json ? print_json({{"path", path}}) : print_written({path}); }

void save_and_report(const Recognizer& model, const std::string& path, bool json) {
  model.save(path);
  report(model, path, json);
}

void report(const Recognizer& model, const std::string& path, bool json) {
  print_notes(model.notes());
  if (json) return print_model(model, true);
  std::vector<TableRow> rows = facts_of(model);
  rows.push_back({"Saved as", path});
  print_table(rows);
}

}  // namespace facespace::cli
