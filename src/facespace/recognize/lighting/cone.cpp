#include "facespace/recognize/lighting/cone.hpp"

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

/// The equations for the lamp and the ambient, if the lamp reaches the pixels that `lamp` does. Without a
/// lamp so far it reaches all, and the ambient stays out.
HWY_INLINE SmallSystem<4> cone_equations(const float* picture, ConstView<float> cone, Vec3 lamp) {
  const Triples old = all(lamp);
  Equations sums = no_equations();
  Triples with_glow = all(Vec3{});
  Floats glow_glow = all(0);
  Floats glow_level = all(0);
  for (std::size_t p = 0; p < cone.cols(); p += hn::Lanes(Tag())) {
    const Triples facet = load(&cone(0, p), cone.stride());
    const Floats glow = load(&cone(3, p));
    const Floats level = load(picture + p);
    const Floats lit = hn::IfThenZeroElse(inner(old, facet) < all(0), all(1));
    add_equation(facet, level, lit, sums);
    accumulate(facet, glow * lit, with_glow);
    glow_glow = hn::MulAdd(glow, glow, glow_glow);
    glow_level = hn::MulAdd(glow, level, glow_level);
  }
  SmallSystem<4> system = joined<4>(sums);
  if (lamp == Vec3{}) return system;
  system.gram[3] = {total(with_glow.x), total(with_glow.y), total(with_glow.z), total(glow_glow)};
  system.right[3] = total(glow_level);
  return system;
}

void nearest_in_cone_kernel(const float* picture, ConstView<float> cone, float* nearest, Vec3* lamp) {
  constexpr int kRounds = 4;
  std::array<double, 4> light{};
  for (int round = 0; round < kRounds; ++round) light = cone_equations(picture, cone, first_three(light)).solve();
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
HWY_EXPORT(nearest_in_cone_kernel);

float tiled_misfit(std::span<const float> picture, std::span<const float> model) {
  return HWY_DYNAMIC_DISPATCH(tiled_misfit_kernel)(picture.data(), model.data(), picture.size() / kConeTileArea);
}

Vec3 nearest_in_cone(std::span<const float> picture, ConstView<float> cone, std::span<float> nearest) {
  Vec3 lamp;
  HWY_DYNAMIC_DISPATCH(nearest_in_cone_kernel)(picture.data(), cone, nearest.data(), &lamp);
  return lamp;
}

}  // namespace facespace
#endif
