#pragma once

#include <span>
#include <string>
#include <vector>

#include "facespace/recipe/face_cutter.hpp"
#include "facespace/recognize/answer.hpp"
#include "facespace/recognize/gallery.hpp"
#include "facespace/recognize/train_options.hpp"

// The one rule by which pictures become crops, for training, queries and everything built on them.
namespace facespace {

/// Whether these options ask for faces to be found, or leave that to look_like_photos().
[[nodiscard]] bool may_find_faces(const TrainOptions& options);

/// Decodes entries as training does. Sets `options.treat_as` if it is unset, and tells `notes` if it looked
/// for faces unasked. A photo without a dominant face is among the failures.
[[nodiscard]] Dataset load_for_training(std::span<const Entry> entries, TrainOptions& options,
                                        std::vector<std::string>& notes);

/// The same as a gallery, for Recognizer::train(). Throws DataError as that does.
[[nodiscard]] Gallery gallery_for_training(const Collection& images, TrainOptions& options,
                                           std::vector<std::string>& notes);

/// Decodes further entries to match what load_for_training() gave for these options. Crops have no `faces`.
/// For a model of crops, the faces in whole photos are framed as in its `examples`.
[[nodiscard]] FaceDataset load_alike(std::span<const Entry> entries, const Layout& layout, const TrainOptions& options,
                                     const FaceChoice& choice, SamplesView examples = {});

/// An RGB copy of the picture with the box and the name of each of its answers.
[[nodiscard]] Image annotate(const Image& picture, std::span<const Answer> answers);

}  // namespace facespace
