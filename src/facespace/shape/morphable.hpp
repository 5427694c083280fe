#pragma once

#include <memory>
#include <string_view>

#include "facespace/render/render.hpp"
#include "facespace/shape/stereo.hpp"
#include "facespace/subspace/subspace.hpp"

namespace facespace {

class Archive;

struct MorphableOptions {
  std::size_t components = 30;
};
[[nodiscard]] std::vector<Option> options_of(MorphableOptions& options);

struct SurfaceFitOptions {
  bool colour = false;
};
[[nodiscard]] std::vector<Option> options_of(SurfaceFitOptions& options);

/// What one photograph shows.
struct SurfaceFit {
  /// In the photograph's own pose and pixels. The albedo is the photograph with the shading taken out.
  Surface surface;
  Pose pose;  ///< Of the face, compared with the model's.
  Lamp lamp;
  double ambient = 0;
  std::vector<double> shape;   ///< The weights of the depth's axes, in standard deviations.
  std::vector<double> albedo;  ///< The same for the albedo's.
  double misfit = 0;           ///< The share of the light on the face that the model does not explain.
};

/// The principal components of many people's depth and albedo. Immutable; copies share their content.
class MorphableModel {
 public:
  /// From two or more surfaces that are cropped alike, each with its mirror image. Throws OptionError and
  /// DataError.
  [[nodiscard]] static MorphableModel build(std::span<const Surface> surfaces, const MorphableOptions& options = {});
  /// Recovers each labelled person's surface first, and `notes` learns of doubtful ones. Errors name the
  /// person.
  [[nodiscard]] static MorphableModel train(std::span<const Entry> entries, const StereoOptions& stereo,
                                            const MorphableOptions& options, std::vector<std::string>& notes);

  /// Throw FileError and ModelError. The file is readable by its owner only.
  [[nodiscard]] static MorphableModel load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] static MorphableModel from_bytes(std::string_view bytes);
  [[nodiscard]] std::string to_bytes() const;

  [[nodiscard]] Size size() const;
  [[nodiscard]] const Subspace<float>& depth() const;
  /// Each person's albedo is scaled to a mean of 1.
  [[nodiscard]] const Subspace<float>& albedo() const;
  [[nodiscard]] Surface mean_face() const;

  /// Solves for shape, albedo, light and pose. The face fills the photograph, or at least the middle two
  /// thirds. Throws DataError.
  [[nodiscard]] SurfaceFit fit(const Image& photograph) const;
  [[nodiscard]] SurfaceFit fit(const Entry& entry, const SurfaceFitOptions& options = {}) const;

  struct Parts;

 private:
  MorphableModel(Size size, double gamma, Subspace<float> depth, Subspace<float> albedo);
  [[nodiscard]] static MorphableModel from_archive(const Archive& archive);
  [[nodiscard]] Archive to_archive() const;

  std::shared_ptr<const Parts> parts_;
};

}  // namespace facespace
