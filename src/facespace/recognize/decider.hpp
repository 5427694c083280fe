#pragma once

#include "facespace/recognize/answer.hpp"
#include "facespace/recognize/instalments.hpp"

namespace facespace {

/// The strangeness that is set in place of a rate, by the query or else by the model, if any is.
[[nodiscard]] std::optional<double> outright_threshold(const Model& model, const QueryOptions& options);

/// The standout that a match must exceed: minus infinity in a closed set. Throws OptionError, and ModelError if a rate
/// is asked of a model without a threshold.
[[nodiscard]] double needed_standout(const Model& model, const QueryOptions& options);

/// Scores the crop that `found` has as its query `index`.
[[nodiscard]] Score score_query(const Instalments& all, SamplesView crop, const Findings& found, std::size_t index,
                                double residual);

/// Notes those of the `newcomers` whom the model, which does not know their labels, takes for somebody.
void note_twins(const Instalments& all, const Gallery& newcomers, std::vector<std::string>& notes);

/// For a score that is no match: what would help, if it is evidence that is lacking.
[[nodiscard]] std::optional<std::string> advice_for(const Calibration& calibration, Score score, double needed);

}  // namespace facespace
