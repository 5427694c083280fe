#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/collection.hpp"

namespace facespace {

/// Keeps a job's outputs off its inputs and off each other, under any spelling and through any link. Inputs and
/// outputs may be given in any order; whichever call finds a clash throws FileError.
class OutputGuard {
 public:
  void protect(const std::filesystem::path& input);
  void protect(std::span<const Entry> entries);
  /// Also the names of landmark files that would be read in place of those beside the entries.
  void protect_landmarks(std::span<const Entry> entries);

  /// Only makes sure that `output` is none of the inputs so far, and holds no other kind of file than its name
  /// promises.
  void check(const std::filesystem::path& output);
  /// Reserves `output`, makes its folder, and returns it.
  std::filesystem::path claim(const std::filesystem::path& output);
  /// The same for an output whose name says nothing of its kind.
  std::filesystem::path claim_any_kind(const std::filesystem::path& output);

 private:
  using Identity = std::pair<std::uint64_t, std::uint64_t>;  ///< A file's device and inode.

  /// Returns whether `output` exists.
  bool check_is_no_input(const std::filesystem::path& output);
  /// Inputs are looked up only once an output is found to exist.
  void look_up_inputs();

  std::vector<std::string> waiting_inputs_;
  std::set<Identity> inputs_;
  std::map<Identity, std::filesystem::path> existing_outputs_;
  std::set<std::filesystem::path> claimed_;
  std::set<std::filesystem::path> landmark_names_;
};

}  // namespace facespace
