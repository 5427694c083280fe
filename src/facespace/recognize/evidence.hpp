#pragma once

#include "facespace/recognize/model.hpp"

namespace facespace {

/// Whether the model's axes set the gallery's people further apart than they would set strangers. Its plain distances
/// are then those between crops.
[[nodiscard]] bool has_fitted_axes(const Model& model);

/// For a crop with these nearest people, at least one, and this distance from face space. If has_fitted_axes(), the
/// hits' rows and people are those of the model's gallery, and `own_row` is the crop's if it was held out.
[[nodiscard]] Evidence evidence_of(const Model& model, SamplesView crop, std::span<const Hit> hits, double residual,
                                   std::optional<std::size_t> own_row = {});

/// The plain cohort of all the hits, for an enrolled picture whose own person is not among them.
[[nodiscard]] Cohort plain_cohort(const Model& model, SamplesView crop, std::span<const Hit> hits, double residual);

/// The plain distance between each two crops. There are few.
[[nodiscard]] Matrix<float> plain_distances_among(const Model& model, const Samples& crops);

/// Of an enrolled picture with the level `own`, whose person is called `label`.
[[nodiscard]] PictureLevel picture_level(const Gallery& measured, const Calibration& calibration,
                                         std::string_view label, double own);

}  // namespace facespace
