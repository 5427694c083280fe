#include <algorithm>

#include "facespace/appearance/parts.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/subspace/stored.hpp"

namespace facespace {
namespace appearance {
namespace {

std::string stored_name(std::string_view part, std::size_t number) {
  return "appearance." + std::string(part) + std::to_string(number);
}

std::vector<double> stored_numbers(const Archive& archive, const std::string& name, double least, double most) {
  std::vector<double> numbers = archive.numbers(name);
  const auto in_range = [&](double number) { return number >= least && number <= most; };
  Archive::expect(!numbers.empty() && std::ranges::all_of(numbers, in_range), name);
  return numbers;
}

double stored_scale(const Archive& archive, const std::string& name) {
  return stored_numbers(archive, name + ".scale", 16, 256)[0];
}

/// A subspace whose eigenvalues are variances.
Subspace<float> stored_modes(const Archive& archive, const std::string& name, std::size_t dimensions) {
  Subspace<float> modes = get_subspace(archive, name, dimensions);
  Archive::expect(std::ranges::min(modes.eigenvalues()) > 0 && modes.components() <= dimensions, name);
  return modes;
}

void put_level(Archive& archive, const std::string& name, const TextureLevel& level) {
  archive.put_numbers(name + ".scale", std::array{level.grid().scale()});
  put_subspace(archive, name, level.modes());
}

TextureLevel stored_level(const Archive& archive, const std::string& name, const ShapeModel& shape,
                          TextureFeatures features) {
  TextureGrid grid(shape, features, stored_scale(archive, name));
  Subspace<float> modes = stored_modes(archive, name, grid.values());
  return {std::move(grid), std::move(modes)};
}

ShapeModel stored_shape(const Archive& archive) {
  const Landmarks mean = as_points(std::span<const double>(stored_numbers(archive, "appearance.shape.mean", -2, 2)));
  Archive::expect(mean.size() >= 3 && mean.size() <= kMostLandmarks && bounds_of(mean).extent() > 0.5,
                  "appearance.shape");
  return ShapeModel(stored_modes(archive, "appearance.shape", 2 * mean.size()));
}

Portrait stored_portrait(const Archive& archive, const ShapeModel& shape, std::size_t face_size) {
  Frame frame = Frame::around(shape, static_cast<double>(face_size));
  const std::size_t area = frame.size().area();
  const std::size_t values = archive.array("appearance.texture.basis").cols() == area ? area : 3 * area;
  const Subspace<float> texture = stored_modes(archive, "appearance.texture", values);
  return {std::move(frame), texture,
          stored_modes(archive, "appearance.combined", shape.modes().components() + texture.components())};
}

Starts stored_starts(const Archive& archive) {
  const std::vector<double> numbers = stored_numbers(archive, "appearance.starts", -1e5, 1e5);
  Archive::expect((numbers.size() == 3 || numbers.size() == 3 + 2 * kAnchors) && numbers[2] > 0, "appearance.starts");
  Starts starts{as_points(std::span(numbers).subspan(3)), {numbers[0], numbers[1]}, numbers[2]};
  Archive::expect(starts.anchors.empty() || bounds_of(starts.anchors).extent() > 0.01, "appearance.starts");
  return starts;
}

Regression stored_step(const Archive& archive, const std::string& name, std::size_t points) {
  const std::vector<double> watched = stored_numbers(archive, name + ".points", 0, static_cast<double>(points - 1));
  const ConstView<float> experts = archive.view<float>(name + ".experts", 2 * watched.size(), Regression::kFeatures);
  Subspace<float> joint = get_subspace(archive, name, Regression::clues_for(watched.size()));
  Archive::expect(joint.components() == 2 * points && first_unusable_row(experts) == experts.rows(), name);
  return {
      stored_scale(archive, name), {watched.begin(), watched.end()}, Matrix<float>::copy_of(experts), std::move(joint)};
}

Archive archive_of(const AppearanceModel& model) {
  Archive archive;
  model.put_into(archive);
  return archive;
}

}  // namespace
}  // namespace appearance

void AppearanceModel::put_into(Archive& archive) const {
  using namespace appearance;
  const Parts& parts = *parts_;
  AppearanceOptions options = parts.options;
  archive.put_options("appearance.options", options_of(options));
  archive.put_numbers("appearance.images", std::array{static_cast<double>(parts.images)});
  put_subspace(archive, "appearance.shape", parts.shape.modes());
  put_subspace(archive, "appearance.texture", parts.portrait.texture);
  put_subspace(archive, "appearance.combined", parts.portrait.combined);
  std::vector<double> starts = as_values(parts.starts.anchors);
  starts.insert(starts.begin(), {parts.starts.place.x, parts.starts.place.y, parts.starts.size});
  archive.put_numbers("appearance.starts", starts);
  for (std::size_t i = 0; i < parts.cascade.size(); ++i) {
    const Regression& step = parts.cascade[i];
    const std::string name = stored_name("step", i);
    archive.put_numbers(name + ".scale", std::array{step.scale});
    archive.put_numbers(name + ".points", std::vector<double>(step.watched.begin(), step.watched.end()));
    archive.put(name + ".experts", {step.experts.view(), nullptr});
    put_subspace(archive, name, step.joint);
  }
  for (std::size_t i = 0; i < parts.levels.size(); ++i)
    put_level(archive, stored_name("level", i), parts.levels[i].level());
  put_level(archive, "appearance.judge", parts.judge.level);
  archive.put_numbers("appearance.judge.limit", std::array{parts.judge.limit});
}

bool AppearanceModel::is_in(const Archive& archive) { return archive.has("appearance.options"); }

AppearanceModel AppearanceModel::get_from(const Archive& archive) {
  using namespace appearance;
  if (!is_in(archive)) {
    throw ModelError("is not an appearance model; make one with `facespace appearance train`");
  }
  AppearanceOptions options;
  archive.get_options("appearance.options", options_of(options));
  options.validate();
  const ShapeModel shape = stored_shape(archive);
  std::vector<Regression> cascade;
  while (cascade.empty() || archive.has(stored_name("step", cascade.size()) + ".scale")) {
    cascade.push_back(stored_step(archive, stored_name("step", cascade.size()), shape.mean().size()));
  }
  std::vector<Compositional> levels;
  while (levels.empty() || archive.has(stored_name("level", levels.size()) + ".scale")) {
    levels.emplace_back(shape, stored_level(archive, stored_name("level", levels.size()), shape, options.features));
  }
  Judge judge{stored_level(archive, "appearance.judge", shape, TextureFeatures::gradients),
              stored_numbers(archive, "appearance.judge.limit", 0, 1)[0]};
  const auto images = static_cast<std::size_t>(stored_numbers(archive, "appearance.images", 1, 1e15)[0]);
  return AppearanceModel(
      std::make_shared<Parts>(Parts{options, images, shape, stored_portrait(archive, shape, options.face_size),
                                    stored_starts(archive), std::move(cascade), std::move(levels), std::move(judge)}));
}

AppearanceModel AppearanceModel::load(const std::filesystem::path& path) {
  const Archive archive = load_archive(path);
  try {
    return get_from(archive);
  } catch (const ModelError& error) {
    throw ModelError(path, error.what());
  }
}

AppearanceModel AppearanceModel::from_bytes(std::string_view bytes) { return get_from(archive_from_bytes(bytes)); }
void AppearanceModel::save(const std::filesystem::path& path) const {
  save_archive(appearance::archive_of(*this), path);
}
std::string AppearanceModel::to_bytes() const { return archive_to_bytes(appearance::archive_of(*this)); }

}  // namespace facespace
