#pragma once

#include <string>
#include <vector>

#include "facespace/evaluate/evaluate.hpp"
#include "facespace/report/page.hpp"

// The parts of an evaluation's report, as HTML. A part with nothing to show is empty.
namespace facespace::report {

/// The positions of the results that get curves and misses: all if they are few, else each method's last.
[[nodiscard]] std::vector<std::size_t> featured_results(const Evaluation& evaluation);

[[nodiscard]] std::string group_figure(const Evaluation& evaluation);
[[nodiscard]] std::string sweep_figures(const Evaluation& evaluation);
[[nodiscard]] std::string open_set_figures(const Evaluation& evaluation);
[[nodiscard]] std::string curve_figures(const Evaluation& evaluation);

[[nodiscard]] std::string face_space_section(const Evaluation& evaluation);
[[nodiscard]] std::string relief_section(const Evaluation& evaluation);
[[nodiscard]] std::string misses_section(const Evaluation& evaluation, Page& page);

/// Up to `count` of `values`, evenly spaced.
template <class T>
[[nodiscard]] std::vector<T> spread(const std::vector<T>& values, std::size_t count) {
  if (values.size() <= count) return values;
  std::vector<T> chosen;
  chosen.reserve(count);
  for (std::size_t i = 0; i < count; ++i) chosen.push_back(values[i * values.size() / count]);
  return chosen;
}

}  // namespace facespace::report
