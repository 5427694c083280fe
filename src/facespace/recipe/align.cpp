#include "facespace/recipe/align.hpp"

#include <algorithm>
#include <complex>
#include <expected>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/dataset/landmarks.hpp"
#include "facespace/dataset/output_folder.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/convert.hpp"

namespace facespace {
namespace {

/// The points whose means are one eye, the other eye and the mouth.
struct MarkScheme {
  std::size_t points;
  std::array<std::vector<std::size_t>, 3> groups;
};

const MarkScheme& scheme_with(std::size_t points) {
  static const std::vector<MarkScheme> kSchemes{{2, {{{0}, {1}, {}}}},
                                                {3, {{{0}, {1}, {2}}}},
                                                {5, {{{0}, {1}, {3, 4}}}},
                                                {20, {{{0}, {1}, {2, 3}}}},
                                                {58, {{{13, 15, 17, 19}, {21, 23, 25, 27}, {39, 43}}}},
                                                {68, {{{36, 37, 38, 39, 40, 41}, {42, 43, 44, 45, 46, 47}, {48, 54}}}}};
  const auto found = std::ranges::find(kSchemes, points, &MarkScheme::points);
  if (found != kSchemes.end()) return *found;
  throw DataError(std::format(
      "has {} landmarks; give 2 (eyes), 3 (eyes and mouth), 5, 20, 58 or 68, or use --ignore-landmarks", points));
}

/// The built-in detector's square, around `centre`. Empty if it misses the picture.
Box box_around(std::complex<double> centre, double eye_distance, Size picture) {
  const auto edge = [&](double middle, double side, std::size_t length) {
    return static_cast<std::size_t>(
        std::clamp(middle + 1 + 1.2 * side * eye_distance, 0.0, static_cast<double>(length)));
  };
  const std::size_t x = edge(centre.real(), -1, picture.width), y = edge(centre.imag(), -1, picture.height);
  return {x, y, edge(centre.real(), 1, picture.width) - x, edge(centre.imag(), 1, picture.height) - y};
}

/// At least one crop, or why there is none.
using AlignedEntry = std::expected<std::vector<FaceCrop>, std::string>;

AlignedEntry try_to_align(const Entry& entry, const AlignOptions& options) try {
  std::vector<FaceCrop> crops = align_faces(entry, options);
  if (crops.empty()) return std::unexpected(entry.source + ": no face was found; give its eyes, or leave it out");
  return crops;
} catch (const Cancelled&) {
  throw;
} catch (const Error& error) {
  return std::unexpected(error.what());
}

}  // namespace

std::vector<Option> options_of(AlignOptions& options) {
  return {{"size", "WxH", options.size, "The size of a crop"},
          {"warp", "W", options.warp, "similarity keeps a face's proportions; affine places eyes and mouth exactly"},
          {"colour", options.colour, "Keep red, green and blue"},
          {"ignore-landmarks", options.ignore_landmarks, "Find the eyes and mouth even where they are given"}};
}

Face face_from_landmarks(std::span<const Point> points, Size picture) {
  using Complex = std::complex<double>;
  const auto& groups = scheme_with(points.size()).groups;
  std::array<Complex, 3> means;
  for (std::size_t i = 0; i < means.size(); ++i) {
    for (const std::size_t p : groups[i])
      means[i] += Complex(points[p].x, points[p].y) / static_cast<double>(groups[i].size());
  }
  auto& [left, right, mouth] = means;
  const bool has_mouth = !groups[2].empty();
  const Complex middle = (left + right) / 2.0;
  if (has_mouth ? ((mouth - middle) / (right - left)).imag() < 0 : right.real() < left.real()) std::swap(left, right);
  const Complex drop = has_mouth ? (mouth - middle) / (right - left) : Complex(0, 1);  // In eye distances.
  const double distance = std::abs(right - left);
  const auto diagonal = std::hypot(static_cast<double>(picture.width), static_cast<double>(picture.height));
  if (!(distance >= 1 && distance < diagonal && drop.imag() > 0.3 && std::abs(drop.real()) < drop.imag())) {
    throw DataError(
        "has landmarks that cannot be a face's eyes and mouth; check their order, and that they are in "
        "pixels");
  }
  Face face{.box = box_around(middle + (right - left) * Complex(0, 0.36), distance, picture),
            .eyes = {{{{left.real(), left.imag()}, {right.real(), right.imag()}}}}};
  if (face.box.width == 0 || face.box.height == 0) throw DataError("has landmarks outside the picture; correct them");
  if (has_mouth) face.mouth = {mouth.real(), mouth.imag()};
  return face;
}

std::vector<FaceCrop> align_faces(const Entry& entry, const AlignOptions& options, std::span<const Point> landmarks) {
  const Image picture = whole_picture(entry, options.colour);
  Landmarks given(landmarks.begin(), landmarks.end());
  if (given.empty() && !options.ignore_landmarks) given = landmarks_of(entry, picture.shape.size).value_or(given);
  try {
    std::vector<FaceCrop> crops;
    for (const Face& face :
         given.empty() ? find_faces(picture) : std::vector{face_from_landmarks(given, picture.shape.size)}) {
      const Image crop = EyeAligner(options.warp).crop(picture, face, options.size);
      crops.push_back({face, conform(crop, {options.size, options.colour ? 3U : 1U})});
    }
    return crops;
  } catch (const DataError& error) {
    throw DataError(entry.source, error.what());
  }
}

AlignedFiles write_aligned(std::span<const Entry> entries, const std::filesystem::path& folder,
                           const AlignOptions& options, OutputGuard guard) {
  guard.protect(entries);
  OutputFolder names(folder, guard);
  std::vector<std::filesystem::path> paths;
  for (const Entry& entry : entries) paths.push_back(names.name_for(entry, entry.label));
  AlignedFiles result;
  Stage stage("Aligning", entries.size());
  const std::size_t batch = 8 * thread_count();
  for (std::size_t first = 0; first < entries.size(); first += batch) {
    std::vector<AlignedEntry> aligned(std::min(batch, entries.size() - first));
    parallel_for(aligned.size(), [&](std::size_t i) {
      aligned[i] = try_to_align(entries[first + i], options);
      if (aligned[i] && aligned[i]->size() == 1) write_image_in_folder(paths[first + i], aligned[i]->front().crop);
      stage.advance();
    });
    for (std::size_t i = first; i < first + aligned.size(); ++i) {
      if (!aligned[i - first]) {
        result.failures.push_back({i, aligned[i - first].error()});
        continue;
      }
      const std::vector<FaceCrop>& crops = *aligned[i - first];
      if (crops.size() == 1) {
        result.files.push_back({entries[i].source, paths[i], crops[0].face});
        continue;
      }
      result.notes.push_back(
          std::format("{} shows {} faces, so their crops have no label", entries[i].source, crops.size()));
      for (std::size_t face = 0; face < crops.size(); ++face) {
        const std::filesystem::path path = names.name_for(entries[i], std::nullopt, std::format("-face{}", face + 1));
        write_image_in_folder(path, crops[face].crop);
        result.files.push_back({entries[i].source, path, crops[face].face});
      }
    }
  }
  return result;
}

}  // namespace facespace
