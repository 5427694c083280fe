#include "facespace/recognize/lighting/cone.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "facespace/linalg/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "facespace/recognize/lighting/cone.cpp"
#include <hwy/foreach_target.h>

#include "facespace/shape/lambert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {

float tiled_misfit_kernel(const float* picture, const float* model, std::size_t tiles) {
  Floats misfits = all(0);
  Floats lengths = all(0);
  for (std::size_t tile = 0; tile < tiles; tile += hn::Lanes(Tag())) {
    Floats own = all(0);
    Floats shared = all(0);
    Floats modelled = all(1e-12F);
    for (std::size_t p = tile; p < tiles * kConeTileArea; p += tiles) {
      const Floats level = load(picture + p);
      const Floats expected = load(model + p);
      own = hn::MulAdd(level, level, own);
      shared = hn::MulAdd(level, expected, shared);
      modelled = hn::MulAdd(expected, expected, modelled);
    }
    // A second pass, since the difference of the sums above would leave rounding where the misfit is none.
    const Floats gain = shared / modelled;
    Floats left = all(0);
    for (std::size_t p = tile; p < tiles * kConeTileArea; p += tiles) {
      const Floats misfit = hn::NegMulAdd(gain, load(model + p), load(picture + p));
      left = hn::MulAdd(misfit, misfit, left);
    }
    misfits += hn::Sqrt(left);
    lengths += hn::Sqrt(own);
  }
  return total(lengths) > 0 ? total(misfits) / total(lengths) : 1;
}

/// The picture's products with the cone's rows.
HWY_INLINE std::array<double, 4> cone_products(const float* picture, ConstView<float> cone) {
  Triples with_facets = all(Vec3{});
  Floats with_glow = all(0);
  for (std::size_t p = 0; p < cone.cols(); p += hn::Lanes(Tag())) {
    accumulate(load(&cone(0, p), cone.stride()), load(picture + p), with_facets);
    with_glow = hn::MulAdd(load(&cone(3, p)), load(picture + p), with_glow);
  }
  return {total(with_facets.x), total(with_facets.y), total(with_facets.z), total(with_glow)};
}

/// Turns the equations for the pixels that `before` reaches into those for the pixels that `after` does. Few differ;
/// returns whether any do.
HWY_INLINE bool move_lamp(const float* picture, ConstView<float> cone, Vec3 before, Vec3 after,
                          SmallSystem<4>& system) {
  constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  constexpr std::size_t kStretch = 64 * kLanes;
  const Triples old = all(before);
  const Triples moved = all(after);
  const auto is_dark = [](const Triples& lamp, const Triples& facet) HWY_ATTR { return inner(lamp, facet) < all(0); };
  Equations sums = no_equations();
  Triples with_glow = all(Vec3{});
  bool any = false;
  for (std::size_t first = 0; first < cone.cols(); first += kStretch) {
    // Marked first, since a branch on each would be mispredicted.
    std::uint64_t changed = 0;
    for (std::size_t p = std::min(first + kStretch, cone.cols()); p != first;) {
      p -= kLanes;
      const Triples facet = load(&cone(0, p), cone.stride());
      changed = 2 * changed + (hn::AllFalse(Tag(), hn::Xor(is_dark(old, facet), is_dark(moved, facet))) ? 0 : 1);
    }
    any |= changed != 0;
    for (; changed != 0; changed &= changed - 1) {
      const std::size_t p = first + kLanes * std::countr_zero(changed);
      const Triples facet = load(&cone(0, p), cone.stride());
      const Floats gain =
          hn::IfThenElseZero(is_dark(old, facet), all(1)) - hn::IfThenElseZero(is_dark(moved, facet), all(1));
      add_equation(facet, load(picture + p), gain, sums);
      accumulate(facet, load(&cone(3, p)) * gain, with_glow);
    }
  }
  SmallSystem<4> change = joined<4>(sums);
  change.gram[3] = {total(with_glow.x), total(with_glow.y), total(with_glow.z)};
  system += change;
  return any;
}

void fit_cone_kernel(const float* picture, ConstView<float> cone, SmallSystem<4> system, float* nearest, Vec3* lamp) {
  constexpr int kRefinements = 3;
  system.right = cone_products(picture, cone);
  // At first the lamp reaches every pixel, and the ambient stays out.
  SmallSystem<4> start = system;
  start.gram[3] = {};
  start.right[3] = 0;
  std::array<double, 4> light = start.solve();
  std::array<double, 4> tried = light;
  Vec3 before;
  double least = HUGE_VAL;
  // With few shadows the ambient can stand in for the lamp, and a step may turn the lamp away, so the best is kept.
  for (int round = 0; round <= kRefinements; ++round, tried = system.solve()) {
    const bool settled =
        !move_lamp(picture, cone, std::exchange(before, first_three(tried)), first_three(tried), system);
    if (const double misfit = system.misfit(tried); misfit < least) {
      least = misfit;
      light = tried;
    }
    if (settled && round > 0) break;
  }
  *lamp = first_three(light);
  const Triples found = all(*lamp);
  const Floats ambient = all(static_cast<float>(light[3]));
  for (std::size_t p = 0; p < cone.cols(); p += hn::Lanes(Tag())) {
    const Floats direct = hn::Max(inner(found, load(&cone(0, p), cone.stride())), all(0));
    hn::StoreU(hn::MulAdd(ambient, load(&cone(3, p)), direct), Tag(), nearest + p);
  }
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(tiled_misfit_kernel);
HWY_EXPORT(fit_cone_kernel);

float tiled_misfit(std::span<const float> picture, std::span<const float> model) {
  return HWY_DYNAMIC_DISPATCH(tiled_misfit_kernel)(picture.data(), model.data(), picture.size() / kConeTileArea);
}

Cone::Cone(Matrix<float> rows) : rows_(std::move(rows)) {
  const Matrix<double> products = product(rows_, transposed(rows_));
  for (std::size_t i = 0; i < products.rows(); ++i) std::ranges::copy(products.row(i), all_lit_.gram[i].begin());
}

Vec3 Cone::fit(std::span<const float> picture, std::span<float> nearest) const {
  Vec3 lamp;
  HWY_DYNAMIC_DISPATCH(fit_cone_kernel)(picture.data(), rows_, all_lit_, nearest.data(), &lamp);
  return lamp;
}

}  // namespace facespace
#endif
