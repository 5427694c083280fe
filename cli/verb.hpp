#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/dataset/output_guard.hpp"
#include "facespace/store/model_target.hpp"

namespace facespace::cli {

/// What an argument stands for. Outputs are checked, and kept off the inputs, before the verb runs.
enum class Role {
  input,     ///< A file or folder that is read.
  name,      ///< No path.
  file,      ///< An output: a table, unless it has the name of an array or a picture.
  exported,  ///< An output whose name and kind the library checks.
  picture,   ///< An output.
  report,    ///< An output.
  model,     ///< An output.
  folder,    ///< An output.
  pictures,  ///< An output: a picture if it has a picture's name, and else a folder.
};

enum class Need { required, optional };

/// A word on the command line that is not one of the library's options.
struct Argument {
  std::string name;  ///< "MODEL" for a positional one, "-o,--output" for a named one.
  std::variant<std::string*, std::vector<std::string>*> target;
  std::string help;
  Role role = Role::input;
  Need need = Need::required;
  std::optional<ModelKind> model_kind;  ///< Of a `model`, so that one of another kind is refused before the work.

  [[nodiscard]] bool is_named() const { return name.starts_with('-'); }
  [[nodiscard]] bool takes_many() const { return target.index() == 1; }
};

struct Usage {
  std::string name;
  std::string summary;
  std::string examples;  ///< A command a line.
  std::vector<Argument> arguments;
  std::vector<std::vector<Option>> options;
  std::string details;  ///< More for the end of its help.
};

[[nodiscard]] std::vector<Option> all_options(const Usage& usage);
/// For a verb that takes one option of a group.
[[nodiscard]] std::vector<Option> only_option(std::string_view name, std::vector<Option> group);
/// As it is typed: "--top".
[[nodiscard]] std::string flag_of(const Option& option);
/// Every word with two dashes that the command takes, and its help.
[[nodiscard]] std::map<std::string, std::string> flags_of(const Usage& usage);

/// One command of the program. Its fields hold what the command line gave.
class Verb {
 public:
  virtual ~Verb() = default;
  /// The targets point into this object.
  [[nodiscard]] virtual Usage usage() = 0;
  /// Returns the exit status. Errors are thrown.
  virtual int run() = 0;

  /// With the options that every verb has, and --encoding if it reads lists.
  [[nodiscard]] Usage full_usage();

  bool json = false;
  std::size_t threads = 0;
  /// Knows every path of the command line when run() starts.
  OutputGuard guard;

 protected:
  /// What `paths` hold, with its files protected.
  [[nodiscard]] Collection read(const std::vector<std::string>& paths, InputOptions options = {});
  /// The one picture or vector that `path` holds. Throws DataError if it holds several.
  [[nodiscard]] Entry read_one(const std::string& path);

 private:
  InputOptions plain_input_;  ///< Holds --encoding for a verb that takes no labels.
};

inline constexpr const char* kImagesHelp = "Folders, picture files, lists of path;label lines, .npy or CSV arrays";

// Each file of verbs appends its own.
using Verbs = std::vector<std::unique_ptr<Verb>>;
void add_demo_verb(Verbs& verbs);
void add_train_verb(Verbs& verbs);
void add_query_verbs(Verbs& verbs);
void add_detect_verbs(Verbs& verbs);
void add_align_verb(Verbs& verbs);
void add_edit_verbs(Verbs& verbs);
void add_evaluate_verb(Verbs& verbs);
void add_shape_verbs(Verbs& verbs);
void add_inspect_verbs(Verbs& verbs);
void add_label_verbs(Verbs& verbs);
void add_interchange_verbs(Verbs& verbs);
void add_appearance_verbs(Verbs& verbs);
void add_synthesis_verbs(Verbs& verbs);
void add_completion_verb(Verbs& verbs);

}  // namespace facespace::cli
