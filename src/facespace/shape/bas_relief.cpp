#include "facespace/shape/bas_relief.hpp"

#include "facespace/base/quantile.hpp"
#include "facespace/linalg/eigensolver.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/shape/relief.hpp"

namespace facespace {
namespace {

/// The rows of a 3 x 3 matrix.
struct Mixing {
  Vec3 x;
  Vec3 y;
  Vec3 z;

  Vec3 operator()(Vec3 facet) const { return {dot(x, facet), dot(y, facet), dot(z, facet)}; }
  /// What becomes of the lamps, so that the pictures stay as they are.
  [[nodiscard]] Mixing for_lamps() const {
    const float inverse = 1 / dot(x, cross(y, z));
    return {cross(y, z) * inverse, cross(z, x) * inverse, cross(x, y) * inverse};
  }
};

struct Guess {
  std::vector<Vec3> facets;
  std::vector<Vec3> lamps;

  void apply(const Mixing& mixing) {
    std::ranges::transform(facets, facets.begin(), mixing);
    std::ranges::transform(lamps, lamps.begin(), mixing.for_lamps());
  }
};

template <class Item>
Eigenpairs axes_of(const std::vector<Item>& items) {
  const ConstView<float> rows(reinterpret_cast<const float*>(items.data()), items.size(), sizeof(Item) / sizeof(float));
  Matrix<double> scatter = product(transposed(rows), rows);
  double trace = 1e-30;
  for (std::size_t i = 0; i < scatter.rows(); ++i) trace += scatter(i, i);
  for (std::size_t i = 0; i < scatter.rows(); ++i) scatter(i, i) += 1e-9 * trace;  // So that none is left out.
  return dense_eigenpairs(scatter);
}

Vec3 three_from(const double* values) {
  return {static_cast<float>(values[0]), static_cast<float>(values[1]), static_cast<float>(values[2])};
}

Mixing whitening(const std::vector<Vec3>& facets) {
  const Eigenpairs axes = axes_of(facets);
  const auto row = [&](std::size_t i) {
    return three_from(&axes.vectors(i, 0)) *
           static_cast<float>(std::sqrt(static_cast<double>(facets.size()) / axes.values[i]));
  };
  return {row(0), row(1), row(2)};
}

/// With b = A e, the mixed derivatives of the depth agree where (a₃ x a₁) . (e x e_y) = (a₃ x a₂) . (e x
/// e_x).
Mixing integrable_mixing(const std::vector<Vec3>& facets, Size size) {
  using Condition = std::array<Vec3, 2>;
  std::vector<Condition> conditions;
  for (std::size_t y = 1; y + 1 < size.height; ++y) {
    for (std::size_t x = 1; x + 1 < size.width; ++x) {
      const Vec3* at = &facets[y * size.width + x];
      const Vec3 own = normalized(*at);
      conditions.push_back({cross(own, *(at - size.width) - at[size.width]), cross(own, at[-1] - at[1])});
    }
  }
  // Edges and creases break the condition by most, so each round weighs down those that broke it.
  std::vector<float> misfits;
  for (const auto& [up, across] : conditions) misfits.push_back(std::sqrt(dot(up, up) + dot(across, across)));
  Vec3 u;
  Vec3 v;
  for (int round = 0; round < 12; ++round) {
    const float usual = quantile(misfits, 0.7) + 1e-9F;
    std::vector<Condition> weighted = conditions;
    for (std::size_t i = 0; i < weighted.size(); ++i) {
      for (Vec3& part : weighted[i]) part = part * (usual / std::sqrt(usual * usual + misfits[i] * misfits[i]));
    }
    const Eigenpairs axes = axes_of(weighted);
    u = three_from(&axes.vectors(5, 0));
    v = three_from(&axes.vectors(5, 3));
    for (std::size_t i = 0; i < misfits.size(); ++i)
      misfits[i] = std::abs(dot(u, conditions[i][0]) + dot(v, conditions[i][1]));
  }
  const Vec3 z = normalized(cross(u, v));
  return {cross(u, z), cross(v, z), z};
}

/// The mean distance of the logarithms of the lengths from their median.
float unevenness(std::span<const Vec3> vectors, const Mixing& mixing) {
  std::vector<float> logs;
  for (const Vec3 vector : vectors) logs.push_back(std::log(dot(mixing(vector), mixing(vector)) + 1e-20F));
  const float middle = quantile(logs, 0.5);
  float sum = 0;
  for (const float value : logs) sum += std::abs(value - middle);
  return sum / static_cast<float>(logs.size());
}

/// x and y of `relief` tilt the surface, and z is the logarithm of its stretch.
Mixing bas_relief(Vec3 relief) {
  const float stretch = std::exp(relief.z);
  return {{stretch, 0, relief.x}, {0, stretch, relief.y}, {0, 0, 1}};
}

/// Makes the surface face the camera and bulge, with slopes like a face's.
void level_out(Guess& guess, Size size) {
  Vec3 sum;
  for (const Vec3 facet : guess.facets) sum = sum + facet;
  guess.apply({{1, 0, -sum.x / sum.z}, {0, 1, -sum.y / sum.z}, {0, 0, sum.z < 0 ? -1.0F : 1.0F}});
  float outward = 0;
  float sideways = 0;
  for (std::size_t i = 0; i < guess.facets.size(); ++i) {
    const std::size_t row = i / size.width;
    const Vec3 place{static_cast<float>(i % size.width) - static_cast<float>(size.width) / 2,
                     static_cast<float>(size.height) / 2 - static_cast<float>(row)};
    outward += dot(guess.facets[i], place);
    sideways += std::hypot(guess.facets[i].x, guess.facets[i].y);
  }
  const float stretch = std::copysign(0.6F * std::abs(sum.z) / sideways, outward);
  guess.apply({{stretch, 0, 0}, {0, stretch, 0}, {0, 0, 1}});
}

/// By compass search, among the brighter pixels.
Mixing most_even_relief(const Guess& guess) {
  std::vector<float> brightness;
  for (const Vec3 facet : guess.facets) brightness.push_back(facet.z);
  const float dark = 0.3F * quantile(brightness, 0.9);
  std::vector<Vec3> skin;
  for (std::size_t i = 0; i < guess.facets.size(); i += 3) {
    if (guess.facets[i].z > dark) skin.push_back(guess.facets[i]);
  }
  if (skin.empty()) return bas_relief({});
  const auto cost = [&](Vec3 relief) {
    const Mixing mixing = bas_relief(relief);
    return unevenness(skin, mixing) + unevenness(guess.lamps, mixing.for_lamps()) + 0.02F * dot(relief, relief);
  };
  Vec3 best;
  float least = cost(best);
  for (float step = 0.2F; step > 0.004F;) {
    const Vec3 start = best;
    for (const Vec3 way : {Vec3{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
      if (const float tried = cost(best + way * step); tried < least) {
        least = tried;
        best = best + way * step;
      }
    }
    if (best == start) step /= 2;
  }
  return bas_relief(best);
}

}  // namespace

std::vector<Vec3> true_lamps(const LambertFactors& factors, Size size) {
  Guess guess{.lamps = factors.lamps};
  for (std::size_t i = 0; i < size.area(); ++i) guess.facets.push_back(facet_at(factors.facets, i));
  guess.apply(whitening(guess.facets));
  guess.apply(integrable_mixing(guess.facets, size));
  level_out(guess, size);
  guess.apply(most_even_relief(guess));
  float total = 0;
  for (const Vec3 lamp : guess.lamps) total += std::sqrt(dot(lamp, lamp));
  for (Vec3& lamp : guess.lamps) lamp = lamp * (static_cast<float>(guess.lamps.size()) / total);
  return guess.lamps;
}

}  // namespace facespace
