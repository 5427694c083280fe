#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/detect/face.hpp"
#include "facespace/image/image.hpp"

namespace facespace {

namespace detection {
struct Cascade;
}

struct DetectOptions {
  /// The narrowest box to look for. Unset is 20 pixels, or a 40th of the picture's shorter side if that is
  /// more; above 40 pixels it is halved for as long as small faces or none turn up.
  std::optional<std::size_t> min_size;
  std::optional<std::size_t> max_size;
  double threshold = 0;            ///< The least score. Lower finds more faces, and more false ones.
  std::optional<std::size_t> top;  ///< Keep only this many of the best.
  void validate() const;
};
[[nodiscard]] std::vector<Option> options_of(DetectOptions& options);

/// Finds faces, or the object that it was trained on. It is immutable: copies are cheap, and any number of
/// threads may use one.
class Detector {
 public:
  /// For roughly frontal, roughly upright faces, with an eye finder. Unpacked by the first call.
  [[nodiscard]] static Detector built_in();

  /// Throw FileError and ModelError.
  [[nodiscard]] static Detector load(const std::filesystem::path& path);
  [[nodiscard]] static Detector from_bytes(std::string_view bytes);
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] std::string to_bytes() const;

  /// One entry for each face in a grey or colour picture, best first. The result does not depend on the
  /// number of threads. Throws OptionError.
  [[nodiscard]] std::vector<Face> detect(const Image& image, const DetectOptions& options = {}) const;

  /// For the library's own layers.
  explicit Detector(std::shared_ptr<const detection::Cascade> cascade) : cascade_(std::move(cascade)) {}

 private:
  std::shared_ptr<const detection::Cascade> cascade_;
};

}  // namespace facespace
