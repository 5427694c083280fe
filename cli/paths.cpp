#include "paths.hpp"

#include <filesystem>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/image/format.hpp"
#include "facespace/report/report.hpp"
#include "facespace/store/model_target.hpp"

namespace facespace::cli {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> values_of(const Argument& argument) {
  if (argument.takes_many()) return *std::get<1>(argument.target);
  const std::string& value = *std::get<0>(argument.target);
  return value.empty() ? std::vector<std::string>() : std::vector{value};
}

void refuse_picture_name(const std::string& output, const std::string& cure) {
  if (format_by_extension(output)) throw OptionError(output, "is a picture's name; " + cure);
}

void check_output_folder(const std::string& folder) {
  check_folder_name(folder);
  std::error_code error;
  const fs::file_status status = fs::status(folder, error);
  if (status.type() == fs::file_type::not_found || fs::is_directory(status)) return;
  throw FileError(folder,
                  error ? "cannot be written (" + error.message() + ")" : "is not a folder; choose another output");
}

void claim_output_file(const std::string& output, const Argument& argument, OutputGuard& guard) {
  const Role role = argument.role;
  if (role == Role::picture) check_picture_name(output);
  if (role == Role::report) check_report_name(output);
  if (role == Role::model) refuse_picture_name(output, "a model needs another, such as people.fsp");
  if (!fs::path(output).has_filename()) throw OptionError(output, "is a folder's name; name a file to write");
  std::error_code error;
  if (const fs::path folder = fs::path(output).parent_path(); !folder.empty() && !fs::is_directory(folder, error))
    throw FileError(output, "cannot be written, since there is no folder " + folder.string() + "; make it first");
  const PendingFile attempt(role == Role::model ? guard.claim_any_kind(output) : guard.claim(output));
  if (role == Role::model) check_model_target(output, argument.model_kind);
  if (role == Role::file && !output.ends_with(".npy") && !format_by_extension(output))
    check_replaceable(output, kTableFile);
}

}  // namespace

void guard_paths(const Usage& usage, OutputGuard& guard) {
  for (const Option& option : all_options(usage)) {
    if (option.placeholder == "FILE" || option.placeholder == "MODEL") guard.protect(option.get());
  }
  for (const Argument& argument : usage.arguments) {
    if (argument.role == Role::name) continue;
    for (const std::string& path : values_of(argument)) {
      if (argument.role == Role::input) {
        guard.protect(path);
      } else if (argument.role == Role::folder || (argument.role == Role::pictures && !format_by_extension(path))) {
        check_output_folder(path);
      } else {
        claim_output_file(path, argument, guard);
      }
    }
  }
}

void check_picture_name(const std::string& output) {
  if (!format_by_extension(output)) throw OptionError(output, "is not a picture's name; end it in .png or .jpg");
}

void check_folder_name(const std::string& output) { refuse_picture_name(output, "give a folder"); }

}  // namespace facespace::cli
