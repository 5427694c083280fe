#include "facespace/shape/stereo.hpp"

#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/shape/bas_relief.hpp"
#include "facespace/shape/relief.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostStereoPictures = 2000;

Dataset load_stereo_pictures(std::span<const Entry> entries, const StereoOptions& options) {
  if (entries.size() < 3 || entries.size() > kMostStereoPictures) {
    throw DataError(std::format("got {}; give 3 to {} of one face under different lights",
                                counted(entries.size(), "picture"), kMostStereoPictures));
  }
  if (options.size && std::max(options.size->width, options.size->height) > 2048)
    throw OptionError(std::format("size is {}; use at most 2048 a side", to_text(*options.size)));
  Dataset pictures =
      load_dataset(entries, {.size = options.size, .most_pixels = kMostSurfacePixels, .colour = options.colour});
  if (!pictures.failures.empty()) throw DataError(pictures.failures.front().message);
  check_face_size(pictures.layout.shape.value_or(Shape{}).size);
  pictures.samples = without_gamma(pictures.samples, options.gamma);
  return pictures;
}

Samples grey_rows(const Samples& pictures, Shape shape) {
  if (shape.channels == 1) return pictures;
  Matrix<float> grey(pictures.rows(), shape.size.area());
  for (std::size_t i = 0; i < grey.rows(); ++i)
    conform_into(as_image(pictures.middle_rows(i, 1), shape), {shape.size}, grey.row(i));
  return grey;
}

std::vector<Vec3> checked_lamps(std::span<const Lamp> lamps, std::size_t pictures) {
  check_lamp_count(lamps.size(), pictures);
  std::vector<Vec3> vectors;
  for (const Lamp& lamp : lamps) {
    if (!(std::isfinite(lamp.azimuth + lamp.elevation) && lamp.strength > 1e-6 && lamp.strength < 1e6))
      throw DataError(std::format("light {} needs finite angles and a strength from 1e-6 to 1e6", vectors.size() + 1));
    vectors.push_back(lamp.vector());
  }
  if (count_lights({&vectors[0].x, vectors.size(), 3}) < 3)
    throw DataError("the lights lie in one plane, which leaves the shape open; add one from another side");
  return vectors;
}

std::vector<Vec3> found_lamps(SamplesView pictures, Size size) {
  const Size small = size_within(size, 4096);
  const Matrix<float> reduced = resized_rows(pictures, size, small);
  if (count_lights(reduced) == 3) {
    std::vector<Vec3> lamps = true_lamps(factorize_lambert(reduced), small);
    if (first_unusable_row(ConstView<float>(&lamps[0].x, lamps.size(), 3)) == lamps.size()) return lamps;
  }
  throw DataError("the pictures show fewer than three different lights; add some that are lit from other sides");
}

Surface surface_of_facets(ConstView<float> facets, Size size) {
  Surface surface{.normals = {size.height, 3 * size.width}, .albedo = {size.height, size.width}};
  for (std::size_t y = 0; y < size.height; ++y) {
    for (std::size_t x = 0; x < size.width; ++x) {
      const Vec3 facet = facet_at(facets, y * size.width + x);
      surface.albedo(y, x) = std::sqrt(dot(facet, facet)) / 255;
      // A visible surface faces the camera, and a black one is taken to face it squarely.
      surface.set_normal(x, y, normalized({facet.x, facet.y, std::max(facet.z, 1e-3F)}));
    }
  }
  surface.depth = integrate_normals(surface.normals);
  return surface;
}

/// From a sample of the pixels.
double stereo_misfit(SamplesView pictures, std::span<const Vec3> lamps, ConstView<float> facets) {
  const std::size_t step = (pictures.cols() / 500) | 1U;
  double missed = 0;
  double all = 1e-30;
  pictures.visit([&](auto levels) {
    for (std::size_t p = 0; p < levels.cols(); p += step) {
      double mean = 0;
      for (std::size_t i = 0; i < lamps.size(); ++i) mean += levels(i, p) / static_cast<double>(lamps.size());
      for (std::size_t i = 0; i < lamps.size(); ++i) {
        missed += std::abs(levels(i, p) - std::max(0.0F, dot(lamps[i], facet_at(facets, p))));
        all += std::abs(levels(i, p) - mean);
      }
    }
  });
  return std::min(missed / all, 1.0);
}

}  // namespace

std::vector<Option> options_of(StereoOptions& o) {
  return {
      {"lights", "FILE", o.lights,
       "A file with each picture's azimuth and elevation, or the word names if file names hold them as in "
       "A-035E+15. By default the lights are found"},
      {"size", "WxH", o.size, "Resize pictures to this. By default the commonest size, up to about 512x512"},
      {"colour", o.colour, "Recover the albedo in red, green and blue"},
      {"gamma", "G", o.gamma, "1 for levels in proportion to the light, about 2.2 for ordinary photographs"},
  };
}

Recovery recover_surface(std::span<const Entry> entries, const StereoOptions& options, std::span<const Lamp> lamps) {
  const Dataset pictures = load_stereo_pictures(entries, options);
  const Shape shape = *pictures.layout.shape;
  const Samples grey = grey_rows(pictures.samples, shape);
  const std::vector<Vec3> vectors = !lamps.empty() ? checked_lamps(lamps, entries.size())
                                    : options.lights
                                        ? checked_lamps(read_lamps(*options.lights, entries), entries.size())
                                        : found_lamps(grey, shape.size);
  const Matrix<float> facets = fit_facets(grey, vectors, /*glare=*/3);
  Recovery recovery{.surface = surface_of_facets(facets, shape.size), .misfit = stereo_misfit(grey, vectors, facets)};
  recovery.surface.gamma = options.gamma;
  if (shape.channels != 1) {
    const std::vector<double> sums = column_sums(pictures.samples);
    recovery.surface.albedo = tinted(std::move(recovery.surface.albedo), as_image(as_row(sums), shape));
  }
  std::ranges::transform(vectors, std::back_inserter(recovery.lamps), Lamp::along);
  if (recovery.misfit > kMostStillMisfit) {
    recovery.notes.push_back(
        std::format("The surface misses {:.0f}% of the differences between the pictures; check that they "
                    "show one still face, and "
                    "that any lights given are in their order",
                    100 * recovery.misfit));
  }
  return recovery;
}

}  // namespace facespace
