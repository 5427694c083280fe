#include <format>
#include <map>
#include <numeric>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/shape/morphable_parts.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/subspace/pca.hpp"
#include "facespace/subspace/stored.hpp"

namespace facespace {
namespace {

constexpr std::size_t kModelPixels = 8192;
constexpr std::size_t kComparedPixels = 1400;

Matrix<float> mean_and_axes(const Subspace<float>& subspace) {
  Matrix<float> rows(1 + subspace.components(), subspace.dimensions());
  std::ranges::copy(subspace.mean(), rows.data());
  for (std::size_t k = 0; k < subspace.components(); ++k) {
    const auto deviation = static_cast<float>(std::sqrt(std::abs(subspace.eigenvalues()[k])));
    std::ranges::transform(subspace.basis().row(k), &rows(k + 1, 0), [&](float value) { return value * deviation; });
  }
  return rows;
}

Matrix<float> blend_rows(const Matrix<float>& rows, std::span<const double> weights) {
  auto sum = Matrix<float>::copy_of(rows.view().middle_rows(0, 1));
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const auto weight = static_cast<float>(weights[k]);
    std::ranges::transform(sum.values(), rows.row(k + 1), sum.data(),
                           [&](float old, float axis) { return old + weight * axis; });
  }
  return sum;
}

/// Scales the first of two rows, and makes the second its mirror image.
void scale_and_mirror(MatrixView<float> pair, float factor, Size size) {
  for (float& value : pair.row(0)) value *= factor;
  for (std::size_t at = 0; at < size.area(); at += size.width)
    std::ranges::reverse_copy(pair.row(0).subspan(at, size.width), &pair(1, at));
}

template <class T>
std::vector<T> picked(std::span<const T> values, std::span<const std::size_t> positions) {
  std::vector<T> chosen;
  for (const std::size_t position : positions) chosen.push_back(values[position]);
  return chosen;
}

void check_model_request(std::size_t people, const MorphableOptions& options) {
  if (options.components < 1 || options.components > 200)
    throw OptionError(std::format("components is {}; use 1 to 200", options.components));
  if (people < 2) throw DataError("a morphable model needs two or more people; give a folder for each");
}

}  // namespace

std::vector<Option> options_of(MorphableOptions& o) {
  return {{"components", "K", o.components, "How many axes to keep, for the depth and again for the albedo"}};
}

FaceMaps FaceMaps::blend(std::span<const double> shape, std::span<const double> albedos) const {
  return {size,
          blend_rows(depth, shape),
          {blend_rows(slopes.right, shape), blend_rows(slopes.up, shape)},
          blend_rows(albedo, albedos)};
}

MorphableModel::MorphableModel(Size size, double gamma, Subspace<float> depth, Subspace<float> albedo) {
  FaceMaps fine{.size = size, .depth = mean_and_axes(depth), .albedo = mean_and_axes(albedo)};
  fine.slopes = slopes_of(fine.depth, size);
  const Size small = size_within(size, kComparedPixels);
  const auto reduced = [&](const Matrix<float>& maps) { return resized_rows(maps, size, small); };
  FaceMaps coarse{
      small, reduced(fine.depth), {reduced(fine.slopes.right), reduced(fine.slopes.up)}, reduced(fine.albedo)};
  parts_ =
      std::make_shared<Parts>(Parts{std::move(depth), std::move(albedo), gamma, std::move(fine), std::move(coarse)});
}

MorphableModel MorphableModel::build(std::span<const Surface> surfaces, const MorphableOptions& options) {
  check_model_request(surfaces.size(), options);
  const Size size = size_within(surfaces[0].size(), kModelPixels);
  Matrix<float> depths(2 * surfaces.size(), size.area());
  Matrix<float> albedos(2 * surfaces.size(), size.area());
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    const Surface& surface = surfaces[i];
    conform_into(Image{{surface.size()}, {surface.depth.view(), nullptr}}, {size}, depths.row(2 * i));
    conform_into(Image{surface.albedo_shape(), {surface.albedo.view(), nullptr}}, {size}, albedos.row(2 * i));
    const float total = std::reduce(albedos.row(2 * i).begin(), albedos.row(2 * i).end(), 1e-9F);
    scale_and_mirror(depths.view().middle_rows(2 * i, 2),
                     static_cast<float>(size.width) / static_cast<float>(surface.size().width), size);
    scale_and_mirror(albedos.view().middle_rows(2 * i, 2), static_cast<float>(size.area()) / total, size);
  }
  return {size, surfaces[0].gamma, fit_pca(depths, {options.components}).subspace,
          fit_pca(albedos, {options.components}).subspace};
}

MorphableModel MorphableModel::train(std::span<const Entry> entries, const StereoOptions& stereo,
                                     const MorphableOptions& options, std::vector<std::string>& notes) {
  std::map<std::string, std::vector<std::size_t>> people;
  for (std::size_t i = 0; i < entries.size(); ++i) people[label_of(entries[i])].push_back(i);
  check_model_request(people.size(), options);
  const std::vector<Lamp> lamps = stereo.lights ? read_lamps(*stereo.lights, entries) : std::vector<Lamp>();
  Stage stage("Recovering shapes", people.size(), Stage::Inner::hidden);
  std::vector<Surface> surfaces;
  for (const auto& [label, positions] : people) {
    try {
      Recovery recovery = recover_surface(picked(entries, positions), stereo,
                                          lamps.empty() ? lamps : picked(std::span(lamps), positions));
      for (const std::string& note : recovery.notes) notes.push_back(std::format("{}: {}", label, note));
      surfaces.push_back(std::move(recovery.surface));
    } catch (const DataError& error) {
      throw DataError(label, error.what());
    }
    stage.advance();
  }
  return build(surfaces, options);
}

MorphableModel MorphableModel::load(const std::filesystem::path& path) {
  const Archive archive = load_archive(
      path, [](std::string_view name) { return name.starts_with("morphable.") ? Extent::all : Extent::nothing; });
  if (!archive.has("morphable.frame"))
    throw ModelError(path, "is not a morphable model; make one with `facespace shape train`");
  return from_archive(archive);
}

void MorphableModel::save(const std::filesystem::path& path) const { save_archive(to_archive(), path); }
MorphableModel MorphableModel::from_bytes(std::string_view bytes) { return from_archive(archive_from_bytes(bytes)); }
std::string MorphableModel::to_bytes() const { return archive_to_bytes(to_archive()); }

MorphableModel MorphableModel::from_archive(const Archive& archive) {
  const std::vector<double> frame = archive.numbers("morphable.frame");
  Archive::expect(
      frame.size() == 3 && std::min(frame[0], frame[1]) >= 2 && frame[0] * frame[1] <= 2 * kModelPixels && frame[2] > 0,
      "morphable.frame");
  const Size size{static_cast<std::size_t>(frame[0]), static_cast<std::size_t>(frame[1])};
  return {size, frame[2], get_subspace(archive, "morphable.depth", size.area()),
          get_subspace(archive, "morphable.albedo", size.area())};
}

Archive MorphableModel::to_archive() const {
  Archive archive;
  archive.put_numbers("morphable.frame",
                      std::array{static_cast<double>(size().width), static_cast<double>(size().height), parts_->gamma});
  put_subspace(archive, "morphable.depth", depth());
  put_subspace(archive, "morphable.albedo", albedo());
  return archive;
}

Size MorphableModel::size() const { return parts_->fine.size; }
const Subspace<float>& MorphableModel::depth() const { return parts_->depth; }
const Subspace<float>& MorphableModel::albedo() const { return parts_->albedo; }

Surface MorphableModel::mean_face() const {
  const FaceMaps& maps = parts_->fine;
  const auto [width, height] = maps.size;
  Surface face{{height, width}, {height, 3 * width}, {height, width}, parts_->gamma};
  for (std::size_t i = 0; i < maps.size.area(); ++i) {
    face.depth.data()[i] = maps.depth(0, i);
    face.albedo.data()[i] = maps.albedo(0, i) / 2;  // Mid-grey.
    face.set_normal(i % width, i / width, normal_of_slopes(maps.slopes.right(0, i), maps.slopes.up(0, i)));
  }
  return face;
}

}  // namespace facespace
