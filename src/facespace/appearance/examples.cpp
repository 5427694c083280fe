#include "facespace/appearance/examples.hpp"

#include <numeric>

#include "facespace/appearance/texture_level.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace::appearance {
namespace {

Example mirrored(const Example& example, std::span<const std::size_t> order) {
  const Example flipped = example.moved({{-1, 0}});
  Example result{flipped.cutout, {}, true};
  for (const std::size_t point : order) result.shape.push_back(flipped.shape[point]);
  return result;
}

/// Whether the pictures' mean texture is nearly that of their mirror images.
bool looks_symmetric(const ShapeModel& model, std::span<const Example> pictures, std::span<const std::size_t> order) {
  const TextureGrid grid(model, TextureFeatures::gradients, 32);
  std::vector<double> plain(grid.values());
  std::vector<double> flipped(grid.values());
  std::vector<std::uint8_t> texture(grid.values());
  const auto add = [&](const Example& example, std::vector<double>& sum) {
    grid.sample(example.cutout, example.shape, texture);
    const double mean = std::accumulate(texture.begin(), texture.end(), 0.0) / static_cast<double>(texture.size());
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += texture[i] - mean;
  };
  for (std::size_t i = 0; i < pictures.size(); i += 1 + pictures.size() / 64) {
    add(pictures[i], plain);
    add(mirrored(pictures[i], order), flipped);
  }
  normalize(plain);
  normalize(flipped);
  return dot(plain, flipped) > 0.6;
}

}  // namespace

Examples Examples::of(const ShapeModel& model, std::span<const Example> pictures) {
  std::vector<std::size_t> order = model.mirror_order();
  if (!order.empty() && !looks_symmetric(model, pictures, order)) order.clear();
  return {pictures, std::move(order)};
}

std::vector<Example> Examples::draw(std::size_t count) const {
  std::vector<Example> drawn;
  for (std::size_t round = 0; drawn.size() < count; ++round) {
    const std::size_t taken = std::min(count - drawn.size(), pictures.size());
    for (std::size_t i = 0; i < taken; ++i) {
      const std::size_t index = i * pictures.size() / taken;
      const bool mirror = !mirror_order.empty() && (round == 0 ? i : round + index) % 2 == 1;
      drawn.push_back(mirror ? mirrored(pictures[index], mirror_order) : pictures[index]);
    }
  }
  return drawn;
}

}  // namespace facespace::appearance
