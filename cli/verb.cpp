#include "verb.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"

namespace facespace::cli {

std::vector<Option> all_options(const Usage& usage) {
  std::vector<Option> options;
  for (const std::vector<Option>& group : usage.options) options.append_range(group);
  return options;
}

std::vector<Option> only_option(std::string_view name, std::vector<Option> group) {
  std::erase_if(group, [&](const Option& option) { return option.name != name; });
  return group;
}

std::string flag_of(const Option& option) { return "--" + std::string(option.name); }

std::map<std::string, std::string> flags_of(const Usage& usage) {
  std::map<std::string, std::string> flags{{"--help", "Show what the command takes, with examples"}};
  for (const Argument& argument : usage.arguments) {
    if (argument.is_named()) flags.emplace(split(argument.name, ',').back(), argument.help);
  }
  for (const Option& option : all_options(usage)) flags.emplace(flag_of(option), option.help);
  return flags;
}

Usage Verb::full_usage() {
  Usage all = usage();
  const auto takes_lists = [](const Argument& argument) {
    return argument.role == Role::input && argument.takes_many() && argument.name != "MODELS";
  };
  if (std::ranges::any_of(all.arguments, takes_lists) && !flags_of(all).contains("--encoding")) {
    all.options.push_back(only_option("encoding", options_of(plain_input_)));
  }
  all.options.push_back({{"json", json, "Print one JSON object a line"},
                         {"threads", "N", threads, "Use at most this many threads; 0 for one per core"}});
  return all;
}

Collection Verb::read(const std::vector<std::string>& paths, InputOptions options) {
  if (plain_input_.encoding) options.encoding = plain_input_.encoding;
  Collection found = collect(std::vector<std::filesystem::path>(paths.begin(), paths.end()), options);
  guard.protect(found.entries);
  return found;
}

Entry Verb::read_one(const std::string& path) {
  Collection found = read({path});
  if (found.entries.size() != 1) throw DataError(path, std::format("holds {} images; give one", found.entries.size()));
  return std::move(found.entries.front());
}

}  // namespace facespace::cli
