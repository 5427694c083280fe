#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "facespace/recognize/encoder.hpp"

namespace facespace {

/// What is known of a method whose distances mean the same on any gallery.
struct DistanceScale {
  /// Below this share of a usual distance, two pictures differ by little but noise and framing.
  double near_copy_share = 0;
  double same = 0;       ///< Nearer than this, two samples are one person with near certainty.
  double unrelated = 0;  ///< Two faces are nearer than this even under opposite lights.
  double others = 0;     ///< A face's nearest other people are seldom further than this in one place and light.
  double spread = 0;     ///< The standard deviation of the logarithms of a face's distances to other people.
};

/// Everything that the recogniser needs to know of a method.
struct MethodRow {
  std::string_view name;
  TrainEncoder* train = nullptr;
  LoadEncoder* load = nullptr;
  std::vector<std::string_view> options;  ///< Those that it uses among the ones that some method does not.
  bool needs_pictures = false;
  bool finds_faces = false;  ///< Unasked, in whole photos. Not so for methods that promise a textbook's result.
  std::optional<std::size_t> most_pixels;  ///< Larger pictures are stored at about this area.
  std::optional<DistanceScale> scale;
};

[[nodiscard]] const MethodRow& method_row(Method method);

/// The names of the methods that use an option; empty if all do.
[[nodiscard]] std::vector<std::string_view> methods_using(std::string_view option);

}  // namespace facespace
