#include "commands.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "facespace/base/join.hpp"
#include "facespace/base/names.hpp"

namespace facespace::cli {

Commands::Commands() {
  add("Recognise people", {add_demo_verb, add_train_verb, add_query_verbs, add_evaluate_verb});
  add("Change a model", {add_edit_verbs, add_interchange_verbs});
  add("Look inside a model", {add_inspect_verbs});
  add("Find faces", {add_detect_verbs, add_align_verb});
  add("Name a collection", {add_label_verbs});
  add("Landmarks and new faces", {add_appearance_verbs, add_synthesis_verbs});
  add("Light and 3D shape", {add_shape_verbs});
  add("Your shell", {add_completion_verb});
}

void Commands::add(std::string_view topic, std::initializer_list<void (*)(Verbs&)> files) {
  Verbs verbs;
  for (const auto add_verbs : files) add_verbs(verbs);
  for (std::unique_ptr<Verb>& verb : verbs) {
    Usage usage = verb->full_usage();
    commands_.push_back({topic, std::move(verb), std::move(usage)});
  }
}

const Command* Commands::take(std::vector<std::string>& words) const {
  for (auto count = std::min<std::ptrdiff_t>(std::ssize(words), 2); count > 0; --count) {
    const std::string name = join(std::span(words).first(count), " ");
    const auto found = std::ranges::find(commands_, name, [](const Command& one) { return one.usage.name; });
    if (found == commands_.end()) continue;
    words.erase(words.begin(), words.begin() + count);
    return &*found;
  }
  return nullptr;
}

std::string Commands::advice(const std::vector<std::string>& words) const {
  // What other tools call the same jobs.
  const std::map<std::string, std::string> synonyms{
      {"crop", "align"},       {"cluster", "group"},      {"compare", "verify"},     {"delete", "remove"},
      {"enrol", "add"},        {"enroll", "add"},         {"fit", "train"},          {"list", "info"},
      {"predict", "identify"}, {"recognise", "identify"}, {"recognize", "identify"}, {"test", "evaluate"},
      {"update", "add"},       {"version", "--version"}};
  const std::string& word = words.front();
  if (word.starts_with('-')) return std::format("a command must come before {}; `facespace --help` lists them", word);
  std::vector<std::string> first_words;
  for (const Command& command : commands_) {
    const std::string first = split(command.usage.name, ' ').front();
    if (first_words.empty() || first_words.back() != first) first_words.push_back(first);
  }
  const std::string meant = synonyms.contains(word) ? synonyms.at(word) : nearest_name(word, first_words).value_or("");
  if (meant.empty()) return std::format("there is no command '{}'; `facespace --help` lists them", word);
  if (meant != word) return std::format("there is no command '{}'; did you mean `facespace {}`?", word, meant);
  std::vector<std::string> names;
  for (const Command& command : commands_) {
    if (command.usage.name.starts_with(word + " ")) names.push_back("`facespace " + command.usage.name + "`");
  }
  return std::format("{} needs a second word; use {}", word, join(names, " or "));
}

}  // namespace facespace::cli
