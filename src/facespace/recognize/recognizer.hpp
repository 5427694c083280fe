#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/recognize/answer.hpp"
#include "facespace/recognize/gallery.hpp"
#include "facespace/recognize/train_options.hpp"
#include "facespace/subspace/subspace.hpp"

namespace facespace {

class Instalments;
struct Model;

/// Where a match ends and an unknown person begins.
struct ThresholdInfo {
  double value = 0;         ///< On Answer::strangeness; infinite for a closed set.
  bool calibrated = false;  ///< False if it was set outright, or too few strangers were tried.
  /// The share of enrolled people's images that it turns away, if the gallery allows an estimate.
  std::optional<double> false_reject;
};

struct EditOptions {
  bool keep_basis = false;
  bool skip_bad = false;
  std::optional<std::size_t> face;  ///< Which face of each photo add() enrols, from 1 and largest first.
};
[[nodiscard]] std::vector<Option> options_of(EditOptions& options);

struct CalibrateOptions {
  std::optional<double> false_accept;  ///< Unset keeps the model's.
  std::optional<double> threshold;     ///< Unset lets the rate decide, also where one was set before.
  bool skip_bad = false;
};
[[nodiscard]] std::vector<Option> options_of(CalibrateOptions& options);

/// A trained model. It is immutable: copies are cheap, any number of threads may use one, and an edit gives a
/// new one.
class Recognizer {
 public:
  /// Throws OptionError, and DataError naming every entry that cannot be used, unless `skip_bad`.
  [[nodiscard]] static Recognizer train(const Collection& images, const TrainOptions& options = {});
  /// From crops that were decoded by gallery_for_training().
  [[nodiscard]] static Recognizer train(Gallery gallery, const TrainOptions& options = {});

  /// Throw FileError and ModelError. A save replaces the file in one step, readable by its owner only.
  [[nodiscard]] static Recognizer load(const std::filesystem::path& path);
  [[nodiscard]] static Recognizer from_bytes(std::string_view bytes);
  void save(const std::filesystem::path& path) const;
  [[nodiscard]] std::string to_bytes() const;

  /// An answer for each entry, in order; if the model works on photos, for each face in it, largest first. A
  /// photo without any gets one `not_a_face`, and an entry that cannot be read an answer with `error` set.
  [[nodiscard]] std::vector<Answer> identify(std::span<const Entry> entries, const QueryOptions& options = {}) const;
  /// The same for crops, which have the gallery's layout. Throws DataError for a wrong length or an unusable
  /// value.
  [[nodiscard]] std::vector<Answer> identify(SamplesView crops, const QueryOptions& options = {}) const;
  /// Each crop's nearest person, as a position in gallery().people(), with no decision.
  [[nodiscard]] std::vector<std::uint32_t> predict(SamplesView crops) const;
  /// That person's label for each entry, by its largest face. Throws DataError naming each that cannot be read.
  [[nodiscard]] std::vector<std::string> predict(std::span<const Entry> entries) const;
  /// From each crop to each row of the gallery.
  [[nodiscard]] Matrix<float> distances(SamplesView crops) const;

  /// The result does not depend on the order of `a` and `b`. Both throw DataError for an unusable entry.
  [[nodiscard]] Verification verify(const Entry& a, const Entry& b, const QueryOptions& options = {}) const;
  /// Throws DataError if nobody has that label.
  [[nodiscard]] Verification verify_claim(const Entry& entry, std::string_view label,
                                          const QueryOptions& options = {}) const;

  /// Decodes entries as queries are decoded. Throws DataError naming each that cannot be used, such as a
  /// photo without a dominant face.
  [[nodiscard]] Samples crops_of(std::span<const Entry> entries, const FaceChoice& choice = {}) const;

  // Edits. Unless `keep_basis`, the result equals training afresh on the resulting images. An image that is
  // enrolled already, under the same label and file name, is not enrolled again. With `keep_basis`, add() shares
  // the gallery with this model instead of copying it.
  [[nodiscard]] Recognizer add(const Collection& images, const EditOptions& options = {}) const;
  /// Each name is a label, the path of an enrolled image, or a file with its picture. Throws DataError
  /// otherwise.
  [[nodiscard]] Recognizer remove(std::span<const std::string> names, const EditOptions& options = {}) const;
  /// If `to` is enrolled already, the two become one person.
  [[nodiscard]] Recognizer rename(std::string_view from, std::string_view to, const EditOptions& options = {}) const;
  /// Throws ModelError, naming the difference, if the models were not made alike.
  [[nodiscard]] static Recognizer merge(std::span<const Recognizer> parts);

  /// The model with a threshold from test pictures, of which there may be none. Those with an enrolled person's label
  /// measure how many members it turns away, and all others are strangers. Throws DataError for too few of those.
  [[nodiscard]] Recognizer calibrate(const Collection& images, const CalibrateOptions& options = {}) const;

  /// The model with only its first `count` axes, without a new decomposition. Throws ModelError if it has no
  /// axes.
  [[nodiscard]] Recognizer with_components(std::size_t count) const;

  /// As given to train(), with the method filled in.
  [[nodiscard]] const TrainOptions& options() const;
  [[nodiscard]] Method method() const { return *options().method; }
  /// After add() with `keep_basis`, the first call gathers all images in one place.
  [[nodiscard]] const Gallery& gallery() const;
  /// The gallery's.
  [[nodiscard]] const Layout& layout() const;
  [[nodiscard]] LabelKind label_kind() const;
  /// At the model's own rate, or at another.
  [[nodiscard]] ThresholdInfo threshold(std::optional<double> false_accept = {}) const;
  /// Remarks from the training or the edit that made this object; a loaded model has none.
  [[nodiscard]] std::span<const std::string> notes() const;

  /// The axes that samples are projected on, after the recipe. Null for a method without any.
  [[nodiscard]] const Subspace<float>* subspace() const;
  /// The layout after the recipe, which is that of the subspace's mean and axes.
  [[nodiscard]] Layout feature_layout() const;
  /// The crops after the recipe.
  [[nodiscard]] Samples preprocess(const Samples& crops) const;

  /// For the library's own layers.
  explicit Recognizer(const std::shared_ptr<const Model>& model);
  [[nodiscard]] const Model& model() const;
  /// As model(), but without gathering anything, and so perhaps with only a part of the gallery.
  [[nodiscard]] const Model& learned() const;
  [[nodiscard]] const Instalments& instalments() const { return *instalments_; }

 private:
  explicit Recognizer(std::shared_ptr<const Instalments> instalments) : instalments_(std::move(instalments)) {}

  std::shared_ptr<const Instalments> instalments_;
};

}  // namespace facespace
