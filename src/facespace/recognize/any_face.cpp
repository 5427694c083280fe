#include "facespace/recognize/any_face.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

#include "facespace/features/edge_field.hpp"

namespace facespace {
namespace {

constexpr std::size_t kFieldLength = 968;
constexpr std::size_t kRatioAxes = 192;

/// The log likelihood ratio of an edge field x is constant + linear . x + sum(weight * (axis . x)^2).
struct LikelihoodRatio {
  float constant;
  std::array<float, kFieldLength> linear;
  std::array<float, kRatioAxes> weights;
  std::array<std::array<std::int8_t, kFieldLength>, kRatioAxes> axes;
};

// From scripts/rebuild_any_face.py.
constexpr unsigned char kAnyFaceFile[] = {
#embed "any_face.bin"
};
static_assert(std::endian::native == std::endian::little);
const auto kAnyFace = std::bit_cast<LikelihoodRatio>(kAnyFaceFile);

/// The space was learned from levels up to 255, and other types of pixel may have any range.
Matrix<float> field_at_byte_levels(SamplesView crop, Shape shape) {
  return crop.visit([&](auto view) {
    if (sizeof *view.data() == 1) return edge_fields(crop, shape);
    std::vector<float> levels(view.row(0).begin(), view.row(0).end());
    const float factor = 255 / std::max(std::ranges::max(levels), 1e-20F);
    for (float& level : levels) level = std::max(level, 0.0F) * factor;
    return edge_fields(as_row(levels), shape);
  });
}

}  // namespace

bool looks_like_any_face(SamplesView crop, Shape shape) {
  if (edge_field_length(shape.size) != kFieldLength) return false;
  const Matrix<float> fields = field_at_byte_levels(crop, shape);
  const std::span<const float> field = fields.row(0);
  // In integers the products are vectorised. The field has unit length, so their sums cannot overflow.
  constexpr float kUnit = 16384;
  std::array<std::int16_t, kFieldLength> whole{};
  std::ranges::transform(field, whole.begin(), [](float value) { return static_cast<std::int16_t>(value * kUnit); });
  float ratio = std::inner_product(field.begin(), field.end(), kAnyFace.linear.begin(), kAnyFace.constant);
  for (std::size_t axis = 0; axis < kRatioAxes; ++axis) {
    const int sum = std::inner_product(whole.begin(), whole.end(), kAnyFace.axes[axis].begin(), 0);
    const float along = static_cast<float>(sum) / kUnit;
    ratio += kAnyFace.weights[axis] * along * along;
  }
  return ratio > 0;
}

}  // namespace facespace
