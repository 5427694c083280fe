#include <format>

#include "console.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/detect/scale_space.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/detect/training.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/image/montage.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/store/npy.hpp"
#include "json.hpp"
#include "paths.hpp"
#include "photos.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

enum class SearchMethod { cascade, dffs, blobs };

std::span<const std::string_view> names_of(SearchMethod) {
  static constexpr std::array<std::string_view, 3> kNames{"cascade", "dffs", "blobs"};
  return kNames;
}

Json json_of_faces(const std::string& source, std::span<const Face> faces) {
  Json list = Json::array();
  for (const Face& face : faces) list.push_back(json_of(face));
  return {{"path", source}, {"faces", std::move(list)}};
}

void append_face_rows(const std::string& source, std::span<const Face> faces, std::vector<TableRow>& rows) {
  if (faces.empty()) rows.push_back({source, "none", "", "", "", "", ""});
  for (const Face& face : faces) {
    const auto& eyes = face.eyes;
    rows.push_back(
        {&face == faces.data() ? source : "", to_text(face.box.x), to_text(face.box.y), to_text(face.box.width),
         to_text(face.box.height), std::format("{:#.3g}", face.score),
         eyes ? std::format("{:.0f},{:.0f} {:.0f},{:.0f}", (*eyes)[0].x, (*eyes)[0].y, (*eyes)[1].x, (*eyes)[1].y)
              : ""});
  }
}

class Detect final : public Verb {
 public:
  Usage usage() override {
    return {"detect",
            "Find faces and their eyes in whole photos",
            "facespace detect photo.jpg --draw boxes.png\nfacespace detect photo.jpg --model "
            "eigenfaces.fsp --method dffs --map map.png",
            {{"IMAGES", &images_, kImagesHelp},
             {"--model", &model_, "A detector from `detect train`, or for dffs an eigenfaces model", Role::input,
              Need::optional},
             {"--draw", &drawing_, "Write a copy with the boxes: to this picture file, or into this folder",
              Role::pictures, Need::optional},
             {"--map", &map_, "For dffs, write the distances as a picture or as .npy", Role::file, Need::optional}},
            {{{"method", "M", method_, "cascade; dffs (distance from face space, the 5 nearest windows); or blobs"}},
             options_of(options_),
             options_of(blobs_)}};
  }

  int run() override {
    check_options();
    const std::vector<Entry> entries = read(images_).entries;
    check_map(entries.size());
    const std::vector<std::filesystem::path> drawings = drawing_paths(drawing_, entries, guard);
    const Finder find = finder();
    const std::vector<Sighting> sightings =
        search_entries(entries, find, face_space_ && face_space_->window().channels > 1);
    std::vector<TableRow> rows{{"Image", "X", "Y", "Width", "Height", "Score", "Eyes"}};
    int status = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (sightings[i].error) {
        print_error(*sightings[i].error);
        status = 1;
      } else if (json) {
        print_json(json_of_faces(entries[i].source, sightings[i].faces));
      } else {
        append_face_rows(entries[i].source, sightings[i].faces, rows);
      }
    }
    if (rows.size() > 1) print_table(rows);
    write_drawings(drawings, [&](std::size_t i) -> std::optional<Image> {
      if (sightings[i].error) return std::nullopt;
      return outline_faces(whole_picture(entries[i], true), sightings[i].faces);
    });
    if (status == 0 && !map_.empty()) write_map(entries[0].source);
    return status;
  }

 private:
  void check_options() const {
    options_.validate();
    blobs_.validate();
    const auto only_for = [&](SearchMethod method, bool given, std::string_view what) {
      if (given && method_ != method) throw OptionError(std::format("{} only with --method {}", what, to_text(method)));
    };
    only_for(SearchMethod::cascade, options_.min_size || options_.max_size || options_.threshold != 0,
             "--min-size, --max-size and --threshold work");
    only_for(SearchMethod::dffs, !map_.empty(), "--map works");
    only_for(SearchMethod::blobs, blobs_.min_contrast != BlobOptions().min_contrast, "--min-contrast works");
    if (method_ == SearchMethod::dffs && model_.empty())
      throw OptionError("dffs needs --model, from `train --method eigenfaces`");
    if (method_ == SearchMethod::blobs && !model_.empty()) throw OptionError("blobs needs no model; leave out --model");
  }

  void check_map(std::size_t pictures) const {
    if (map_.empty()) return;
    if (pictures != 1) throw OptionError(std::format("--map takes one picture, not {}", pictures));
    if (!map_.ends_with(".npy")) check_picture_name(map_);
  }

  Finder finder() {
    if (method_ == SearchMethod::cascade) {
      const Detector detector = model_.empty() ? Detector::built_in() : Detector::load(model_);
      return [this, detector](const Image& image) { return detector.detect(image, options_); };
    }
    if (method_ == SearchMethod::blobs) {
      return [this](const Image& image) {
        std::vector<Face> faces;
        for (const Blob& blob : find_blobs(image, blobs_)) faces.push_back(boxed(blob, image.shape.size));
        faces.resize(std::min(faces.size(), options_.top.value_or(faces.size())));
        return faces;
      };
    }
    face_space_ = face_space_search(Recognizer::load(model_));
    return [this](const Image& image) {
      const Samples distances = face_space_->map(image);
      if (!map_.empty()) distances_ = distances;
      return face_space_->minima(*distances.as<float>(), options_.top);
    };
  }

  void write_map(const std::string& source) const {
    if (distances_.rows() == 0) {
      throw DataError(
          source, std::format("is smaller than the model's {}, so it has no map", to_text(face_space_->window().size)));
    }
    if (map_.ends_with(".npy")) return write_output(map_, kArrayFile, to_npy(distances_));
    write_image(map_, stretch_contrast({{{distances_.cols(), distances_.rows()}}, distances_}));
  }

  std::vector<std::string> images_;
  std::string model_;
  std::string drawing_;
  std::string map_;
  SearchMethod method_ = SearchMethod::cascade;
  DetectOptions options_;
  BlobOptions blobs_;
  std::optional<FaceSpaceSearch> face_space_;
  Samples distances_;
};

class DetectTrain final : public Verb {
 public:
  Usage usage() override {
    return {
        "detect train",
        "Make a detector for any object from patches or boxes",
        "facespace detect train signs/ --backgrounds streets/ -o signs.fsd\nfacespace detect train "
        "boxes.csv -o signs.fsd",
        {{"IMAGES", &images_, "Patches that the object fills, or a list with the columns path, x, y, width, height"},
         {"--backgrounds", &backgrounds_, "Pictures without the object, like those to be searched", Role::input,
          Need::optional},
         {"-o,--output", &output_, "The detector file to write", Role::model, Need::required, ModelKind::detector}},
        {options_of(options_)}};
  }

  int run() override {
    options_.validate();
    const std::vector<Entry> objects = read(images_).entries;
    const std::vector<Entry> others = backgrounds_.empty() ? std::vector<Entry>() : read(backgrounds_).entries;
    const std::vector<DetectorExample> examples = detector_examples(objects);
    const auto boxed = std::ranges::count_if(examples, [](const DetectorExample& one) { return !one.boxes.empty(); });
    train_detector(examples, others, options_).save(output_);
    if (json) print_json({{"path", output_}, {"objects", objects.size()}, {"backgrounds", others.size()}});
    print_message(std::format("Wrote {} from {} and {}", output_, counted(examples.size() - boxed, "patch", "patches"),
                              counted(objects.size() - examples.size() + boxed, "box", "boxes")));
    if (others.empty() && boxed == 0)
      print_message("Note: only made-up backgrounds were used; --backgrounds gives fewer false boxes");
    return 0;
  }

 private:
  std::vector<std::string> images_;
  std::vector<std::string> backgrounds_;
  std::string output_;
  DetectorTrainOptions options_;
};

}  // namespace

void add_detect_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<Detect>());
  verbs.push_back(std::make_unique<DetectTrain>());
}

}  // namespace facespace::cli
