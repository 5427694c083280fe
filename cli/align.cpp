#include "facespace/recipe/align.hpp"

#include <format>

#include "console.hpp"
#include "json.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class Align final : public Verb {
 public:
  Usage usage() override {
    return {"align",
            "Cut out faces, with their eyes and mouths lined up",
            "facespace align photos/ -o crops/\nfacespace align photos/ -o crops/ --size 128x128 --colour",
            {{"IMAGES", &images_, kImagesHelp}, {"-o,--output", &output_, "The folder for the crops", Role::folder}},
            {options_of(options_), options_of(input_)},
            "Eyes and mouths are found, unless a list's columns x0, y0, x1... or a file beside the picture (.pts, "
            ".eye, .csv, .asf or .tem) give them."};
  }

  int run() override {
    const Collection images = read(images_, input_);
    const AlignedFiles result = write_aligned(images.entries, output_, options_, guard);
    for (std::size_t i = 0; json && i < result.files.size(); ++i) {
      const auto& [source, path, face] = result.files[i];
      Json line{{"path", source}, {"crop", path.string()}};
      line.update(json_of(face));
      line.erase("score");
      print_json(line);
    }
    print_notes(result.notes);
    for (const Failure& failure : result.failures) print_error(failure.message);
    if (!json) print_line(std::format("Wrote {} to {}", counted(result.files.size(), "crop"), output_));
    return result.failures.empty() ? 0 : 1;
  }

 private:
  std::vector<std::string> images_;
  std::string output_;
  AlignOptions options_;
  InputOptions input_;
};

}  // namespace

void add_align_verb(Verbs& verbs) { verbs.push_back(std::make_unique<Align>()); }

}  // namespace facespace::cli
