#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "verb.hpp"

namespace facespace::cli {

struct Command {
  std::string_view topic;  ///< Its heading in the overview.
  std::unique_ptr<Verb> verb;
  Usage usage;
};

/// Every verb, in the overview's order.
class Commands {
 public:
  Commands();

  [[nodiscard]] const std::vector<Command>& all() const { return commands_; }
  /// The command that the first one or two of `words` name, which are then removed; or null.
  const Command* take(std::vector<std::string>& words) const;
  /// Says what was probably meant by `words`, which name no command.
  [[nodiscard]] std::string advice(const std::vector<std::string>& words) const;

 private:
  void add(std::string_view topic, std::initializer_list<void (*)(Verbs&)> files);

  std::vector<Command> commands_;
};

}  // namespace facespace::cli
