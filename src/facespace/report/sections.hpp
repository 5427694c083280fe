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

}  // namespace facespace::report
