#include "completion.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <map>

#include "console.hpp"
#include "facespace/base/names.hpp"

namespace facespace::cli {
namespace {

/// Words and their descriptions.
using Offers = std::map<std::string, std::string>;

constexpr std::array<std::string_view, 3> kShells{"bash", "fish", "zsh"};
constexpr char kBashScript[] = {
#embed "completions/facespace.bash" suffix(, 0)
};
constexpr char kFishScript[] = {
#embed "completions/facespace.fish" suffix(, 0)
};
constexpr char kZshScript[] = {
#embed "completions/facespace.zsh" suffix(, 0)
};

class Completion final : public Verb {
 public:
  Usage usage() override {
    return {"completion",
            "Print a script that makes the Tab key complete commands and options",
            "source <(facespace completion bash)    # in ~/.bashrc\n"
            "source <(facespace completion zsh)     # in ~/.zshrc, after compinit\n"
            "facespace completion fish | source     # in config.fish",
            {{"SHELL", &shell_, "bash, fish or zsh", Role::name}}};
  }

  int run() override {
    print_verbatim(std::array{kBashScript, kFishScript, kZshScript}[find_name(shell_, kShells)]);
    return 0;
  }

 private:
  std::string shell_;
};

/// The names that the option's own parser lists when it refuses a word.
std::vector<std::string> choices_of(const Option& option) {
  try {
    option.set("?");
  } catch (const UnknownName& refusal) {
    return refusal.names;
  } catch (const OptionError&) {
    return {};
  }
  return {};
}

/// The words that can follow `start` in a command's name.
Offers command_offers(const Commands& commands, const std::string& start) {
  Offers offers;
  for (const Command& command : commands.all()) {
    if (!command.usage.name.starts_with(start)) continue;
    offers.emplace(split(command.usage.name.substr(start.size()), ' ').front(), command.usage.summary);
  }
  return offers;
}

Offers value_offers(const Usage& usage, const std::string& flag, const std::string& kept) {
  Offers offers;
  for (const Option& option : all_options(usage)) {
    if (option.is_switch() || flag != flag_of(option)) continue;
    for (const std::string& choice : choices_of(option)) offers[kept + choice];
  }
  return offers;
}

/// `words` are those between the command's name and `current`.
Offers offers_within(const Commands& commands, const Usage& usage, const std::vector<std::string>& words,
                     const std::string& current) {
  const std::string kept = current.substr(0, current.find_last_of("=,") + 1);
  if (current.starts_with('-')) {
    return kept.empty() ? flags_of(usage) : value_offers(usage, current.substr(0, current.find('=')), kept);
  }
  if (!words.empty()) return value_offers(usage, words.back(), kept);
  Offers offers;
  if (usage.name == "completion") {
    for (const std::string_view shell : kShells) offers[std::string(shell)];
  }
  // A second word, as in `detect train`, must not hide the files that could stand there.
  return offers.empty() && !current.empty() ? command_offers(commands, usage.name + " ") : offers;
}

}  // namespace

std::string completions(const Commands& commands, std::vector<std::string> words) {
  if (words.empty()) return "";
  // Bash gives the = of --method=lbph as a word.
  if (words.back() == "=") words.emplace_back();
  std::erase(words, "=");
  const std::string current = words.back();
  words.pop_back();
  if (!words.empty() && words.front() == "help") words.erase(words.begin());
  const Command* command = commands.take(words);
  const Offers offers = command != nullptr ? offers_within(commands, command->usage, words, current)
                                           : command_offers(commands, words.empty() ? "" : words.front() + " ");
  std::string lines;
  for (const auto& [word, description] : offers) {
    if (word.starts_with(current)) lines += std::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
  }
  return lines;
}

void add_completion_verb(Verbs& verbs) { verbs.push_back(std::make_unique<Completion>()); }

}  // namespace facespace::cli
