#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "facespace/base/matrix.hpp"

// Internal. Each file in plugins/ is loaded at its first use, since their libraries take longer to load than the
// rest of the program. Each exports one Codec or Lettering as kFacespacePlugin.
namespace facespace {

[[nodiscard]] std::filesystem::path beside_library(std::string_view name);

/// Throws FileError if the plug-in is not beside the library.
[[nodiscard]] const void* load_plugin(std::string_view name);

template <class Interface>
[[nodiscard]] const Interface& plugin(std::string_view name) {
  return *static_cast<const Interface*>(load_plugin(name));
}

template <auto release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};
/// An object of a C library, with the function that frees it.
template <class T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

struct Lettering {
  /// How much ink covers each pixel of one line of text, whose font is `height` pixels high. A line wider than
  /// `width` is shortened.
  Matrix<std::uint8_t> (*ink)(std::string_view text, int height, int width);
};

}  // namespace facespace
