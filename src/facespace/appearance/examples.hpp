#pragma once

#include "facespace/appearance/cutout.hpp"
#include "facespace/appearance/shape_model.hpp"

namespace facespace::appearance {

/// A training picture.
struct Example {
  Cutout cutout;
  Landmarks shape;
  bool is_mirror_image = false;

  /// The same picture and points, moved by `map`.
  [[nodiscard]] Example moved(const Affine& map) const {
    return {cutout.seen_through(map.inverse()), map(shape), is_mirror_image};
  }
};

/// The training pictures and, if the object is symmetric, their mirror images.
struct Examples {
  /// `pictures` must outlive the result.
  [[nodiscard]] static Examples of(const ShapeModel& model, std::span<const Example> pictures);

  /// How many different examples there are.
  [[nodiscard]] std::size_t size() const { return pictures.size() * (mirror_order.empty() ? 1 : 2); }
  /// `count` examples, evenly spread. No picture comes again before all have come, and every second one is
  /// mirrored.
  [[nodiscard]] std::vector<Example> draw(std::size_t count) const;

  std::span<const Example> pictures;
  std::vector<std::size_t> mirror_order;  ///< As ShapeModel gives it, or empty.
};

}  // namespace facespace::appearance
