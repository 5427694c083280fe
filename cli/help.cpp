#include "help.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <format>

#include "facespace/base/join.hpp"

namespace facespace::cli {
namespace {

std::size_t help_width() {
  winsize window{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col != 0
             ? std::clamp<std::size_t>(window.ws_col, 60, 120)
             : 100;
}

/// `start`, then `text` broken at spaces, with every further line indented.
std::string wrapped(std::string start, std::string_view text, std::size_t indent) {
  const std::size_t width = help_width();
  std::size_t line = 0;
  std::string_view gap;
  for (const std::string& word : split(text, ' ')) {
    if (!gap.empty() && start.size() - line + word.size() >= width) {
      line = start.size() + 1;
      start += '\n' + std::string(indent, ' ');
    } else {
      start += gap;
    }
    start += word;
    gap = " ";
  }
  return start + '\n';
}

std::string help_row(std::string_view term, std::string_view text, std::size_t column = 26) {
  return wrapped(std::format("  {:<{}}  ", term, column - 4), text, column);
}

/// What stands for the argument's value.
std::string placeholder_of(const Argument& argument) {
  const std::string dots = argument.takes_many() ? "..." : "";
  if (!argument.is_named()) return argument.name + dots;
  switch (argument.role) {
    case Role::folder:
      return "FOLDER";
    case Role::model:
      return "MODEL";
    case Role::input:
    case Role::pictures:
      return "PATH" + dots;
    default:
      return "FILE";
  }
}

std::string synopsis(const Usage& usage) {
  std::string text = "Usage: facespace " + usage.name;
  for (const Argument& argument : usage.arguments) {
    if (!argument.is_named()) {
      text += argument.need == Need::required ? " " + placeholder_of(argument) : " [" + placeholder_of(argument) + "]";
    } else if (argument.need == Need::required) {
      text += std::format(" {} {}", split(argument.name, ',').front(), placeholder_of(argument));
    }
  }
  return text + " [OPTIONS]\n";
}

std::string option_rows(const Usage& usage) {
  std::string text;
  for (const Option& option : all_options(usage)) {
    const std::string usual = option.is_switch() || option.get().empty() ? "" : " [" + option.get() + "]";
    text += help_row(std::format("{} {}", flag_of(option), option.placeholder), std::string(option.help) + usual);
  }
  return text;
}

}  // namespace

std::string overview(const Commands& commands) {
  std::string text =
      "Recognise faces, or any aligned objects, with subspace methods.\n\n"
      "Usage: facespace COMMAND [ARGUMENTS]\n"
      "  facespace demo                               # needs no pictures\n"
      "  facespace train faces/ -o people.fsp         # a folder for each person\n"
      "  facespace identify people.fsp visitor.jpg\n";
  std::string_view topic;
  for (const Command& command : commands.all()) {
    if (command.topic != topic) text += std::format("\n{}:\n", topic = command.topic);
    text += help_row(command.usage.name, command.usage.summary, 20);
  }
  return text + "\n" +
         wrapped("", "`facespace COMMAND --help` has its options and examples, and `facespace --version` the version.",
                 0);
}

std::string short_help(const Usage& usage) {
  return std::format("{}  {}\n", synopsis(usage), join(split(usage.examples, '\n'), "\n  "));
}

std::string full_help(const Usage& usage) {
  std::string text = wrapped("", usage.summary + ".", 0) + "\n" + short_help(usage) + "\n";
  for (const Argument& argument : usage.arguments) {
    const std::string flags = argument.is_named() ? std::format("{} ", join(split(argument.name, ','), ", ")) : "";
    text += help_row(flags + placeholder_of(argument), argument.help);
  }
  text += "\nOptions, with defaults in brackets:\n" + option_rows(usage);
  // After its first line, the details are a list.
  const std::vector<std::string> lines = split(usage.details, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i)
    text += i == 0 ? "\n" + wrapped("", lines[i], 0) : wrapped("  ", lines[i], 6);
  return text;
}

}  // namespace facespace::cli
