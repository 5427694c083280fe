#include <algorithm>
#include <csignal>

#include "commands.hpp"
#include "completion.hpp"
#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/version.hpp"
#include "help.hpp"
#include "parse.hpp"
#include "paths.hpp"

namespace facespace::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
constexpr int kSignalled = 128;

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

int show(const std::string& text) {
  print_verbatim(text);
  return 0;
}

int fail(std::string_view message, int status) {
  status == kBadUsage ? print_paragraphs("facespace: " + std::string(message)) : print_error(message);
  return status;
}

int run_command(const Command& command, const std::vector<std::string>& words) {
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) return show(full_help(command.usage));
  parse(command.usage, words);
  set_thread_count(command.verb->threads);
  const ProgressBar progress;
  guard_paths(command.usage, command.verb->guard);
  return command.verb->run();
}

int run_words(std::vector<std::string> words) {
  const Commands commands;
  if (words.empty()) {
    print_paragraphs(overview(commands));
    return kBadUsage;
  }
  if (words[0] == "--version") return show("facespace " + std::string(version()) + "\n");
  if (words[0] == "--complete") return show(completions(commands, {words.begin() + 1, words.end()}));
  if (words[0] == "help" || asks_for_help(words[0])) {
    if (words.size() == 1) return show(overview(commands));
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const Command* command = commands.take(words);
  return command != nullptr ? run_command(*command, words) : fail(commands.advice(words), kBadUsage);
}

}  // namespace
}  // namespace facespace::cli

int main(int argc, char** argv) {
  using namespace facespace;
  // A closed pipe and a file-size limit are then errors like a full disk.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = cli::run_words({argv + 1, argv + argc});
    cli::finish_output();
    return status;
  } catch (const cli::OutputClosed&) {
    std::signal(SIGPIPE, SIG_DFL);
    return std::raise(SIGPIPE);
  } catch (const Cancelled& error) {
    return cli::fail(error.what(), cli::kSignalled + cli::stop_signal());
  } catch (const OptionError& error) {
    return cli::fail(error.what(), cli::kBadUsage);
  } catch (const std::bad_alloc&) {
    return cli::fail("out of memory; use a smaller --size, fewer --components or fewer images", cli::kFailed);
  } catch (const std::exception& error) {
    return cli::fail(error.what(), cli::kFailed);
  }
}
