#pragma once

#include <memory>
#include <string>
#include <vector>

#include "facespace/base/lazy.hpp"
#include "facespace/recipe/face_cutter.hpp"
#include "facespace/recognize/calibration.hpp"
#include "facespace/recognize/encoder.hpp"
#include "facespace/recognize/face_check.hpp"
#include "facespace/recognize/face_space.hpp"
#include "facespace/recognize/gallery.hpp"

namespace facespace {

/// What a Recognizer holds.
struct Model {
  TrainOptions options;
  Gallery gallery;
  std::shared_ptr<const Encoder> encoder;
  Samples vectors;  ///< One for each row of the gallery.
  Calibration calibration;
  std::shared_ptr<const FaceSpace> face_space;  ///< Null for vectors and imported models.
  std::vector<std::string> notes;
  std::shared_ptr<const KeptSums> sums;  ///< Null, or of some of the gallery's images.

  // Derived from the fields above by complete().
  Layout feature_layout;
  std::unique_ptr<Index> index;

  /// Of image_keys(), made when someone who is enrolled first gets more images on a kept basis.
  Lazy<std::vector<std::uint64_t>> sorted_keys;
  FaceCheck face_check;

  /// The same without the notes, the sums and the derived fields, to be changed and completed.
  [[nodiscard]] std::shared_ptr<Model> copy() const;
  /// Builds the derived fields. Throws ModelError if the vectors do not fit the encoder.
  void complete();
  /// See decides_with_residual(). An imported threshold is on the distance within the subspace.
  [[nodiscard]] bool adds_residual() const;
  /// Throws ModelError if it was imported without one.
  void require_threshold() const;
  [[nodiscard]] bool lacks_size() const { return gallery.form().lacks_size; }
  /// As for `nearest` without a recipe. They are then held and stored once.
  [[nodiscard]] bool vectors_are_crops() const { return vectors.owner() == gallery.crops().owner(); }
  /// Entries as crops.
  [[nodiscard]] FaceDataset decode(std::span<const Entry> entries, const FaceChoice& choice) const;
  [[nodiscard]] Dataset decode(std::span<const Entry> entries) const { return decode(entries, Faces::single).dataset; }
  /// Crops after the recipe.
  [[nodiscard]] Samples features(SamplesView crops) const;
  /// The gallery after the recipe. It needs crops.
  [[nodiscard]] TrainingSet training_set() const;
  /// Before searching on several threads; see Index::prepare.
  void prepare() const { index->prepare(gallery.starts()); }
  /// For a few dozen crops, up to `top` nearest people. See Index::search.
  [[nodiscard]] Matrix<Hit> search(SamplesView crops, std::size_t top, std::span<double> residuals = {}) const;
};

/// Fills in the method, and refuses options that do not fit it or the layout.
[[nodiscard]] TrainOptions resolve(TrainOptions options, const Layout& layout);

/// A model for `ranking` alone has no threshold and no face space, which take much of the time.
enum class Purpose { deciding, ranking };

/// Learns everything from the gallery's crops. `notes` are put before the training's own. `earlier` sums are
/// used as far as they are of the same images.
[[nodiscard]] std::shared_ptr<Model> train_model(Gallery gallery, TrainOptions options,
                                                 std::vector<std::string> notes = {},
                                                 Purpose purpose = Purpose::deciding,
                                                 const std::shared_ptr<const KeptSums>& earlier = nullptr);

/// Throws DataError, naming each failure, unless `skip_bad`; `notes` learns what was skipped, passed over or
/// resized.
void accept_decoded(const Collection& images, const Dataset& decoded, bool skip_bad, std::vector<std::string>& notes);

/// The gallery of the entries that accept_decoded() lets through. Blank pictures count as bad and blurry ones are
/// noted, by the standard of the `enrolled` crops or, with none, of these.
[[nodiscard]] Gallery enrol(const Collection& images, Dataset decoded, SamplesView enrolled, bool skip_bad,
                            std::vector<std::string>& notes);

/// Throws DataError with the first few failures' messages, and `cure` after them, if there are any.
void refuse_failures(std::span<const Failure> failures, std::string_view cure = {});

/// Throws DataError unless `crops` have the layout's length and usable values.
void check_crops(SamplesView crops, const Layout& layout);

/// Calls `body(begin, end)` on all threads, for batches of queries of the size that Index expects.
void for_each_batch(std::size_t queries, const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace facespace
