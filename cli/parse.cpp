#include "parse.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "facespace/base/names.hpp"
#include "help.hpp"

namespace facespace::cli {
namespace {

// CLI11 would split a name such as [a,b]. A final zero byte, which no argument can hold, prevents that.
std::string shielded(const std::string& word) { return word.ends_with(']') ? word + '\0' : word; }
std::string unshielded(const std::string& word) { return word.substr(0, word.find('\0')); }

void declare(CLI::App& app, const Option& option) {
  if (option.is_switch()) {
    app.add_flag_callback(flag_of(option), [option] { option.set("true"); });
  } else {
    app.add_option_function<std::string>(flag_of(option),
                                         [option](const std::string& text) { option.set(unshielded(text)); });
  }
}

void declare(CLI::App& app, const Argument& argument) {
  CLI::Option* option = app.add_option(argument.name)->required(argument.need == Need::required);
  if (argument.takes_many())
    option->expected(1, 1 << 24)->allow_extra_args()->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  option->each([&argument](const std::string& text) {
    if (text.empty()) throw OptionError(split(argument.name, ',').back(), "is empty; give it a value");
    if (argument.takes_many()) return std::get<1>(argument.target)->push_back(unshielded(text));
    *std::get<0>(argument.target) = unshielded(text);
  });
}

/// A mistyped option is the likeliest cause of any other complaint, since its value is taken for a path.
void refuse_unknown_flag(const Usage& usage, const std::vector<std::string>& words) {
  const std::map<std::string, std::string> known = flags_of(usage);
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const auto& [flag, help] : known) names.push_back(flag.substr(2));
  for (const std::string& word : words) {
    if (word == "--") return;
    const std::string flag = word.substr(0, word.find('='));
    if (!flag.starts_with("--") || known.contains(flag)) continue;
    const std::optional<std::string> meant = nearest_name(flag.substr(2), names);
    throw OptionError(usage.name + " has no option " + flag + "; " +
                      (meant ? "did you mean --" + *meant + "?" : "`facespace " + usage.name + " --help` lists them"));
  }
}

}  // namespace

void parse(const Usage& usage, const std::vector<std::string>& words) {
  CLI::App app;
  for (const Argument& argument : usage.arguments) declare(app, argument);
  for (const Option& option : all_options(usage)) declare(app, option);
  std::vector<std::string> reversed;
  std::transform(words.rbegin(), words.rend(), std::back_inserter(reversed), shielded);
  try {
    app.parse(reversed);

  } catch (const CLI::ArgumentMismatch& error) {
    refuse_unknown_flag(usage, words);
    throw OptionError(split(error.what(), ':').front(), "give it once, with a value");
  } catch (const CLI::ParseError& error) {
    refuse_unknown_flag(usage, words);
    throw OptionError(error.what() + ("\n\n" + short_help(usage)) + "\nFor more: facespace " + usage.name + " --help");
  }
}

}  // namespace facespace::cli
