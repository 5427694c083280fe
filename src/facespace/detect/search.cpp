#include "facespace/detect/search.hpp"

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/dataset/dataset.hpp"
#include "facespace/image/canvas.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/decode.hpp"

namespace facespace {

Image whole_picture(const Entry& entry, bool colour) {
  try {
    if (const auto* path = std::get_if<std::filesystem::path>(&entry.content)) return read_image(*path, colour);
  } catch (const Error&) {
    throw;
  } catch (...) {
    throw DataError(failure_message(entry));
  }
  const auto* image = std::get_if<Image>(&entry.content);
  if (image == nullptr) throw DataError(entry.source, "is a vector; give pictures, as N x H x W if in an array");
  if (first_unusable_row(image->pixels) < image->pixels.rows()) {
    throw DataError(entry.source, "holds a NaN, an infinity or a huge value; replace it");
  }
  return *image;
}

std::vector<Sighting> search_entries(std::span<const Entry> entries, const Finder& find, bool colour) {
  std::vector<Sighting> sightings(entries.size());
  Stage stage("Searching", entries.size());
  parallel_for(entries.size(), [&](std::size_t i) {
    try {
      sightings[i].faces = find(whole_picture(entries[i], colour));
    } catch (const OptionError&) {
      throw;
    } catch (...) {
      sightings[i].error = failure_message(entries[i]);
    }
    stage.advance();
  });
  return sightings;
}

Image outline_faces(const Image& image, std::span<const Face> faces) {
  Canvas canvas(image);
  for (const Face& face : faces) {
    canvas.outline(face.box, Canvas::kGreen);
    if (!face.eyes) continue;
    for (const Point& point : {(*face.eyes)[0], (*face.eyes)[1], *face.mouth}) {
      canvas.mark(point, face.box, Canvas::kGreen);
    }
  }
  return std::move(canvas).finish();
}

}  // namespace facespace
