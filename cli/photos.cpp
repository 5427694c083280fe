#include "photos.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>

#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/dataset/output_folder.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/image/frames.hpp"
#include "facespace/recognize/photos.hpp"
#include "results.hpp"

namespace facespace::cli {
namespace fs = std::filesystem;

std::vector<fs::path> drawing_paths(const std::string& target, std::span<const Entry> entries, OutputGuard& guard) {
  if (target.empty()) return {};
  if (format_by_extension(target)) {
    if (entries.size() != 1)
      throw OptionError(target, std::format("cannot hold {} pictures; give --draw a folder", entries.size()));
    format_to_write(target);
    return {target};
  }
  OutputFolder folder(target, guard);
  std::vector<fs::path> paths;
  for (const Entry& entry : entries) paths.push_back(folder.name_for(entry, entry.label));
  return paths;
}

void write_drawings(std::span<const fs::path> paths, const std::function<std::optional<Image>(std::size_t)>& draw) {
  Stage stage("Drawing", paths.size());
  parallel_for(paths.size(), [&](std::size_t i) {
    if (const std::optional<Image> drawing = draw(i)) write_image_in_folder(paths[i], *drawing);
    stage.advance();
  });
}

std::size_t for_each_frame(bool colour, const std::function<void(const VideoFrame&)>& visit) {
  if (isatty(STDIN_FILENO) == 1)
    throw OptionError("- reads video from a pipe; put `ffmpeg -i VIDEO -f yuv4mpegpipe - |` in front");
  FrameReader reader(STDIN_FILENO, "stdin", colour);
  for (std::size_t failures = 0;;) {
    try {
      const std::optional<VideoFrame> frame = reader.next();
      if (!frame) return failures;
      visit(*frame);
      finish_output();
    } catch (const DataError& error) {
      print_error(error.what());
      ++failures;
    }
  }
}

std::size_t identify_stream(const Recognizer& model, const QueryOptions& options, const std::string& folder,
                            OutputGuard& guard, bool json) {
  if (format_by_extension(folder)) throw OptionError(folder, "cannot hold a video's frames; give --draw a folder");
  const std::optional<Shape>& shape = model.gallery().layout().shape;
  return for_each_frame(!folder.empty() || (shape && shape->channels == 3), [&](const VideoFrame& frame) {
    const std::vector<Answer> answers =
        model.identify(std::array{Entry{.source = frame.source, .content = frame.image}}, options);
    if (answers.front().error) throw DataError(*answers.front().error);
    print_frame(answers, frame.number, json);
    if (folder.empty()) return;
    const fs::path path = fs::path(folder) / std::format("frame-{:06}.jpg", frame.number);
    guard.check(path);
    write_image_in_folder(path, annotate(frame.image, answers));
  });
}

}  // namespace facespace::cli
