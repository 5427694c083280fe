#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <format>
#include <ranges>
#include <utility>

#include "facespace/base/files.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/text_table.hpp"

namespace facespace::cli {
namespace {

volatile std::sig_atomic_t received_signal = 0;
int output_errno = 0;
bool bar_is_shown = false;

void erase_bar() {
  if (std::exchange(bar_is_shown, false)) std::fputs("\r\x1b[K", stderr);
}

bool draw_bar(const Progress& progress) {
  constexpr std::size_t kWidth = 30;
  if (isatty(STDERR_FILENO) == 1 && !progress.stage.empty()) {
    std::string bar = "...";
    if (progress.total != 0) {
      const std::size_t percent = std::min<std::size_t>(100 * progress.done / progress.total, 100);
      bar = std::format(" [{:<{}}] {}%", std::string(percent * kWidth / 100, '#'), kWidth, percent);
    }
    std::fputs(std::format("\r{}{}\x1b[K", progress.stage, bar).c_str(), stderr);
    bar_is_shown = true;
  }
  return received_signal == 0;
}

void flush_output() {
  if (std::fflush(stdout) != 0) output_errno = errno;
}

void write_to_output(std::string_view text) {
  erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) output_errno = errno;
}

}  // namespace

void print_verbatim(std::string_view text) {
  static const bool kIsTerminal = isatty(STDOUT_FILENO) == 1;
  kIsTerminal ? print_text(text) : write_to_output(text);
}
void print_line(std::string_view text) { write_to_output(printable(text) + '\n'); }
void print_text(std::string_view lines) { write_to_output(printable(lines, true)); }

void print_paragraphs(std::string_view text) {
  erase_bar();
  flush_output();
  std::fputs((printable(text, true) + '\n').c_str(), stderr);
}
void print_message(std::string_view text) { print_paragraphs(printable(text)); }
void print_error(std::string_view text) {
  print_paragraphs("facespace: " + join(std::views::split(text, '\n') |
                                            std::views::transform([](auto line) { return std::string_view(line); }),
                                        "\n  "));
}

void print_notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) print_message("Note: " + note);
}

void print_written(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!path.empty()) print_message("Wrote " + path);
  }
}

void finish_output() {
  flush_output();
  if (output_errno == EPIPE) throw OutputClosed();
  errno = output_errno;
  if (errno != 0) throw_file_error("standard output", "written");
}

void print_table(std::span<const TableRow> rows) { write_to_output(format_table(rows)); }

int stop_signal() { return received_signal; }

ProgressBar::ProgressBar() : observer_(draw_bar) {
  // The first signal lets the work tidy up; a second one ends the program at once.
  struct sigaction action{};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

ProgressBar::~ProgressBar() { erase_bar(); }

}  // namespace facespace::cli
