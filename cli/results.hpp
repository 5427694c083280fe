#pragma once

#include <span>
#include <string>

#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/recognizer.hpp"

// The recogniser's results, as tables for people or as one JSON object a line.
namespace facespace::cli {

/// Entries that could not be read go to standard error. Returns their number.
std::size_t print_answers(std::span<const Answer> answers, bool json);
/// The answers for one frame of a video, a line each.
void print_frame(std::span<const Answer> answers, std::size_t frame, bool json);
void print_verification(const Verification& result, bool json);
void print_model(const Recognizer& model, bool json);
void print_reconstruction(const std::string& source, const Reconstruction& result, bool json);
void print_coefficients_as_json(const std::string& source, std::span<const float> coefficients);

/// For a verb whose only result is this file.
void report_written(const std::string& path, bool json);

/// Prints the notes of a model that was saved as `path`, and what it is.
void report(const Recognizer& model, const std::string& path, bool json);
void save_and_report(const Recognizer& model, const std::string& path, bool json);

}  // namespace facespace::cli
