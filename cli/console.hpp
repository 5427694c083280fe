#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/counted.hpp"
#include "facespace/base/progress.hpp"

// What people see. Results go to standard output and everything else to standard error. All is made printable(),
// so that a file name can neither steer the terminal nor begin a line.
namespace facespace::cli {

void print_line(std::string_view text);
/// Each of `lines` ends in a line break already.
void print_text(std::string_view lines);
/// For JSON and CSV, which programs read.
void print_verbatim(std::string_view text);
void print_message(std::string_view text);
/// For help and summaries of several lines, which hold no names.
void print_paragraphs(std::string_view text);
/// Further lines are indented.
void print_error(std::string_view text);
void print_notes(std::span<const std::string> notes);

/// Passes over empty paths.
void print_written(const std::vector<std::string>& paths);

/// Whoever read standard output has gone.
struct OutputClosed {};

/// Printing never fails, so that a verb still writes its files. This throws OutputClosed or FileError if any of
/// standard output was lost.
void finish_output();

using TableRow = std::vector<std::string>;
/// In aligned columns.
void print_table(std::span<const TableRow> rows);

/// The signal that asked the program to stop, or 0.
[[nodiscard]] int stop_signal();

/// While it lives, long work draws a bar if standard error is a terminal, and Ctrl-C makes it throw
/// Cancelled.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

 private:
  Observer observer_;
};

}  // namespace facespace::cli
