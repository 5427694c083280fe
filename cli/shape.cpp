#include <format>

#include "facespace/image/encode.hpp"
#include "facespace/shape/morphable.hpp"
#include "json.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

constexpr const char* kSurfaceFolderHelp = "The folder for the pictures, the meshes and surface.fss";

void check_surface_folder(const std::string& folder, OutputGuard& guard) {
  for (const std::filesystem::path& file : surface_files(folder)) guard.check(file);
}

Json lamp_json(const Lamp& lamp) {
  return {{"azimuth", lamp.azimuth}, {"elevation", lamp.elevation}, {"strength", lamp.strength}};
}

void print_surface_summary(const std::string& folder, double misfit) {
  print_line(std::format("The misfit is {:.0f}%. Wrote:", 100 * misfit));
  for (const std::filesystem::path& file : surface_files(folder)) print_line("  " + file.string());
}

class RecoverShape final : public Verb {
 public:
  Usage usage() override {
    return {"shape",
            "Recover a face's albedo, normals and depth from pictures under different lights",
            "facespace shape ann/ -o ann-3d",
            {{"IMAGES", &images_, kImagesHelp}, {"-o,--output", &folder_, kSurfaceFolderHelp, Role::folder}},
            {options_of(options_)}};
  }

  int run() override {
    const Collection images = read(images_);
    check_surface_folder(folder_, guard);
    const Recovery recovery = recover_surface(images.entries, options_);
    write_surface_files(recovery.surface, folder_);
    print_notes(recovery.notes);
    if (!json) {
      print_surface_summary(folder_, recovery.misfit);
      return 0;
    }
    Json lights = Json::array();
    for (std::size_t i = 0; i < recovery.lamps.size(); ++i) {
      lights.push_back(lamp_json(recovery.lamps[i]));
      lights.back()["path"] = images.entries[i].source;
    }
    print_json({{"folder", folder_}, {"misfit", recovery.misfit}, {"lights", lights}});
    return 0;
  }

 private:
  std::vector<std::string> images_;
  std::string folder_;
  StereoOptions options_;
};

class TrainShape final : public Verb {
 public:
  Usage usage() override {
    return {
        "shape train",
        "Learn a morphable model from many people, each under different lights",
        "facespace shape train captures/ -o faces.fsm",
        {{"IMAGES", &images_, kImagesHelp},
         {"-o,--output", &output_, "The morphable model to write", Role::model, Need::required, ModelKind::morphable}},
        {options_of(options_), options_of(stereo_), options_of(input_)}};
  }

  int run() override {
    const Collection images = read(images_, input_);
    std::vector<std::string> notes;
    const MorphableModel model = MorphableModel::train(images.entries, stereo_, options_, notes);
    model.save(output_);
    print_notes(notes);
    const std::size_t components = model.depth().components();
    if (json) {
      print_json({{"model", output_}, {"size", to_text(model.size())}, {"components", components}});
    } else {
      print_line(std::format("Wrote {}: {} of depth at {}", output_, counted(components, "axis", "axes"),
                             to_text(model.size())));
    }
    return 0;
  }

 private:
  std::vector<std::string> images_;
  std::string output_;
  MorphableOptions options_;
  StereoOptions stereo_;
  InputOptions input_;
};

class FitShape final : public Verb {
 public:
  Usage usage() override {
    return {"shape fit",
            "Find a face's shape, albedo, light and pose in one picture",
            "facespace shape fit faces.fsm ann.png -o ann-3d",
            {{"MODEL", &model_, "A morphable model from `shape train`"},
             {"IMAGE", &image_, "A picture that the face about fills"},
             {"-o,--output", &folder_, kSurfaceFolderHelp, Role::folder}},
            {options_of(options_)}};
  }

  int run() override {
    const Entry entry = read_one(image_);
    check_surface_folder(folder_, guard);
    const SurfaceFit fit = MorphableModel::load(model_).fit(entry, options_);
    write_surface_files(fit.surface, folder_);
    if (json) {
      print_json({{"path", entry.source},
                  {"folder", folder_},
                  {"misfit", fit.misfit},
                  {"yaw", fit.pose.yaw},
                  {"pitch", fit.pose.pitch},
                  {"roll", fit.pose.roll},
                  {"light", lamp_json(fit.lamp)},
                  {"ambient", fit.ambient}});
      return 0;
    }
    print_line(std::format("Yaw {}, pitch {}, roll {}; lit from azimuth {}, elevation {}.", std::lround(fit.pose.yaw),
                           std::lround(fit.pose.pitch), std::lround(fit.pose.roll), std::lround(fit.lamp.azimuth),
                           std::lround(fit.lamp.elevation)));
    print_surface_summary(folder_, fit.misfit);
    return 0;
  }

 private:
  std::string model_;
  std::string image_;
  std::string folder_;
  SurfaceFitOptions options_;
};

class RenderSurface final : public Verb {
 public:
  Usage usage() override {
    return {"render",
            "Draw a recovered or fitted face under any light and in a new pose",
            "facespace render ann-3d -o ann.png --azimuth 60 --yaw -30",
            {{"SURFACE", &surface_, "A folder from `shape` or `shape fit`, or its surface.fss"},
             {"-o,--output", &output_, "The picture to write", Role::picture}},
            {options_of(view_)}};
  }

  int run() override {
    std::error_code unreadable;
    const std::string file =
        std::filesystem::is_directory(surface_, unreadable) ? surface_files(surface_).back().string() : surface_;
    guard.protect(file);
    write_image(output_, render_views(load_surface(file), {&view_, 1}).front());
    report_written(output_, json);
    return 0;
  }

 private:
  std::string surface_;
  std::string output_;
  ViewOptions view_;
};

}  // namespace

void add_shape_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<RecoverShape>());
  verbs.push_back(std::make_unique<TrainShape>());
  verbs.push_back(std::make_unique<FitShape>());
  verbs.push_back(std::make_unique<RenderSurface>());
}

}  // namespace facespace::cli
