#include <array>
#include <bit>
#include <charconv>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/folders.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/shape/relief.hpp"
#include "facespace/store/model_file.hpp"

namespace facespace {
namespace {

/// Takes an albedo to a level, brightened so that all but the brightest hundredth are below white.
auto albedo_to_level(const Surface& surface) {
  const std::span<const float> values = surface.albedo.values();
  const float white = std::max(quantile(std::vector(values.begin(), values.end()), 0.99), 1e-9F);
  return [white, exponent = static_cast<float>(1 / surface.gamma)](float albedo) {
    return 255 * std::pow(std::clamp(albedo / white, 0.0F, 1.0F), exponent);
  };
}

template <class ToLevel>
void write_levels(const std::filesystem::path& path, const Matrix<float>& values, Size size, ToLevel to_level) {
  Matrix<float> levels(values.rows(), values.cols());
  std::ranges::transform(values.values(), levels.data(), to_level);
  write_image(path, {{size, values.cols() / size.width}, std::move(levels)});
}

std::string as_ply(const Mesh& mesh) {
  static_assert(std::endian::native == std::endian::little);
  std::string bytes = std::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
      "property float x\nproperty float y\nproperty float z\n"
      "property float nx\nproperty float ny\nproperty float nz\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\n"
      "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
      mesh.vertices.size(), mesh.triangles.size());
  const auto append = [&](const auto& value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  for (const Vertex& vertex : mesh.vertices) {
    append(vertex.position);
    append(vertex.normal);
    for (const float share : {vertex.albedo.x, vertex.albedo.y, vertex.albedo.z})
      append(static_cast<std::uint8_t>(std::lround(255 * share)));
  }
  for (const auto& triangle : mesh.triangles) {
    append(std::uint8_t{3});
    append(triangle);
  }
  return bytes;
}

std::string as_obj(const Mesh& mesh) {
  // The shortest form of a rounded number is much quicker to print than a fixed number of decimals.
  const auto rounded = [](float value) { return std::round(1000 * value) / 1000; };
  std::string text;
  // Parsing a format string for each line would take longer than the numbers.
  const auto append_line = [&](char kind, auto... numbers) {
    std::array<char, 128> line{kind};
    char* end = line.data() + 1;
    ((*end = ' ', end = std::to_chars(end + 1, &line.back(), numbers).ptr), ...);
    *end = '\n';
    text.append(line.data(), end + 1);
  };
  for (const auto& [at, colour, gloss, normal] : mesh.vertices) {
    append_line('v', at.x, at.y, rounded(at.z), rounded(colour.x), rounded(colour.y), rounded(colour.z));
  }
  for (const auto& [a, b, c] : mesh.triangles) append_line('f', a + 1, b + 1, c + 1);
  return text;
}

Archive surface_archive(const Surface& surface) {
  Archive archive;
  archive.put("surface.depth", {surface.depth.view(), nullptr});
  archive.put("surface.normals", {surface.normals.view(), nullptr});
  archive.put("surface.albedo", {surface.albedo.view(), nullptr});
  archive.put_numbers("surface.gamma", std::array{surface.gamma});
  return archive;
}

Surface surface_from(const Archive& archive) {
  const std::size_t rows = archive.array("surface.depth").rows();
  const std::size_t cols = archive.array("surface.depth").cols();
  const auto map = [&](const std::string& name, std::size_t channels) {
    const ConstView<float> values = archive.view<float>(name, rows, cols * channels);
    Archive::expect(rows * cols != 0 && first_unusable_row(values) == rows, name);
    return Matrix<float>::copy_of(values);
  };
  const std::vector<double> gamma = archive.numbers("surface.gamma");
  Archive::expect(gamma.size() == 1 && gamma[0] > 0, "surface.gamma");
  return {map("surface.depth", 1), map("surface.normals", 3),
          map("surface.albedo", archive.array("surface.albedo").cols() == cols ? 1 : 3), gamma[0]};
}

}  // namespace

void save_surface(const Surface& surface, const std::filesystem::path& path) {
  save_archive(surface_archive(surface), path);
}

Surface load_surface(const std::filesystem::path& path) {
  const Archive archive = load_archive(
      path, [](std::string_view name) { return name.starts_with("surface.") ? Extent::all : Extent::nothing; });
  if (!archive.has("surface.depth"))
    throw ModelError(path, "is not a surface; give the surface.fss that `facespace shape` wrote");
  return surface_from(archive);
}

std::string surface_to_bytes(const Surface& surface) { return archive_to_bytes(surface_archive(surface)); }
Surface surface_from_bytes(std::string_view bytes) { return surface_from(archive_from_bytes(bytes)); }

void write_mesh(const Surface& surface, const std::filesystem::path& path) {
  if (path.extension() != ".ply" && path.extension() != ".obj")
    throw OptionError(path, "is not a mesh's name; call it NAME.ply or NAME.obj");
  Mesh mesh = mesh_of(surface);
  const auto level = albedo_to_level(surface);
  for (Vertex& vertex : mesh.vertices)
    vertex.albedo = Vec3{level(vertex.albedo.x), level(vertex.albedo.y), level(vertex.albedo.z)} * (1.0F / 255);
  write_output(path, kMeshFile, path.extension() == ".ply" ? as_ply(mesh) : as_obj(mesh));
}

std::vector<std::filesystem::path> surface_files(const std::filesystem::path& folder) {
  return {folder / "albedo.png", folder / "normals.png", folder / "depth.png",
          folder / "mesh.ply",   folder / "mesh.obj",    folder / "surface.fss"};
}

void write_surface_files(const Surface& surface, const std::filesystem::path& folder) {
  make_folder(folder);
  const std::vector<std::filesystem::path> files = surface_files(folder);
  const std::ranges::minmax_result<float> range = std::ranges::minmax(surface.depth.values());
  const std::array<std::function<void()>, 6> writers{
      [&] { write_mesh(surface, files[4]); },  // The slowest goes first.
      [&] { write_mesh(surface, files[3]); },
      [&] { write_levels(files[0], surface.albedo, surface.size(), albedo_to_level(surface)); },
      [&] { write_levels(files[1], surface.normals, surface.size(), [](float part) { return 127.5F * (part + 1); }); },
      [&] {
        write_levels(files[2], surface.depth, surface.size(),
                     [&](float depth) { return 255 * (depth - range.min) / std::max(range.max - range.min, 1e-9F); });
      },
      [&] { save_surface(surface, files[5]); }};
  parallel_for(writers.size(), [&](std::size_t i) { writers[i](); });
}

}  // namespace facespace
