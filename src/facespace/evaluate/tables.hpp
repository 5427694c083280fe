#pragma once

#include <string>
#include <vector>

#include "facespace/evaluate/evaluate.hpp"

// The tables that the terminal and the report share.
namespace facespace::evaluation {

/// Rows of cells. The first row and the first column are headings.
using Cells = std::vector<std::vector<std::string>>;

[[nodiscard]] std::string percent(double share);

/// Explains the last two columns of results_cells().
inline constexpr const char* kEqualErrorLegend =
    "Open-set EER is the equal error rate of the model's decisions; distance EER is that of raw distances.";

[[nodiscard]] Cells results_cells(const Evaluation& evaluation);
/// Empty if there are no open-set figures.
[[nodiscard]] Cells open_set_cells(const Evaluation& evaluation);

/// The errors of each result on a group's test images, or on training images.
struct GroupErrors {
  std::string name;
  std::vector<Rate> errors;
};
[[nodiscard]] std::vector<GroupErrors> errors_by_group(const Evaluation& evaluation);
/// Empty if there are no groups.
[[nodiscard]] Cells group_cells(const Evaluation& evaluation);

}  // namespace facespace::evaluation
