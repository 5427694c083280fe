#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/collection.hpp"

namespace facespace {

/// What every sample of a model looks like: a picture of one shape, or a plain vector.
struct Layout {
  std::optional<Shape> shape;
  std::size_t values = 0;
  Headings headings;  ///< Of vectors from a table. Those of other tables are brought into this order.

  bool operator==(const Layout&) const = default;
};

/// How pictures are brought to one shape.
struct LoadOptions {
  std::optional<Size> size;  ///< Unset takes the commonest size, unless that is some people's thumbnails'.
  std::optional<std::size_t> most_pixels;  ///< With `size` unset, larger pictures shrink to about this area.
  bool colour = false;
  bool strict_size = false;  ///< A picture of another size is a failure rather than resized.
};

/// An entry that could not be used.
struct Failure {
  std::size_t entry = 0;             ///< Its position in the collection.
  std::string message;               ///< Names the source, the reason and the cure.
  std::optional<std::size_t> faces;  ///< How many it shows, if its only fault is that this is not one.
};

/// Within a handler: what is wrong with `entry`, also if it does not fit in memory. Throws the exception on
/// if the entry is not its cause.
[[nodiscard]] std::string failure_message(const Entry& entry);

/// Decoded samples of one layout.
struct Dataset {
  Layout layout;
  Samples samples;                   ///< 8-bit unless some entry needs more.
  std::vector<std::size_t> entries;  ///< For each row, its position in the collection; ascending.
  std::vector<Failure> failures;     ///< The entries that have no row.
  std::size_t resized = 0;           ///< How many pictures had another size than the commonest or asked one.
  std::vector<Size> sizes;           ///< Of each entry's picture as it came. None if no entry needed a change.
};

/// Decodes `entries` in parallel, choosing the layout by `options`.
[[nodiscard]] Dataset load_dataset(std::span<const Entry> entries, const LoadOptions& options = {});

/// Decodes `entries` to a layout that is already fixed, as queries need. A vector of the layout's length is
/// taken as it is, whether or not the layout has a shape.
[[nodiscard]] Dataset load_dataset(std::span<const Entry> entries, const Layout& layout, bool strict_size);

/// Makes a vector of a grey picture, whose pixels come as one row. Throws DataError for one that does not
/// suit it.
using PictureToVector = std::function<Samples(const Samples& pixels, Size size)>;

/// Decodes `entries` to vectors of `values` values, giving each picture to `to_vector` at its own size.
[[nodiscard]] Dataset load_dataset(std::span<const Entry> entries, std::size_t values,
                                   const PictureToVector& to_vector);

}  // namespace facespace
