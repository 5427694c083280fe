#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace facespace::fuzz {

/// A small model of one kind, made from drawn objects.
struct ToyModel {
  std::string name;
  std::function<void(const std::filesystem::path&)> make;
  /// Loads a file as this kind, and does with it one of the things that a user can, as the number says.
  void (*use)(const std::filesystem::path&, std::size_t choice);

  /// Made when it is first asked for.
  [[nodiscard]] std::filesystem::path file() const;
};

[[nodiscard]] std::span<const ToyModel> toy_models();

}  // namespace facespace::fuzz
