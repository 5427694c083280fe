#include "facespace/appearance/appearance.hpp"

#include <format>

#include "console.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/dataset/output_folder.hpp"
#include "facespace/detect/search.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/report/appearance_report.hpp"
#include "json.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class AppearanceTrain final : public Verb {
 public:
  Usage usage() override {
    return {"appearance train",
            "Learn shape and texture from pictures with landmark files",
            "facespace appearance train marked/ -o faces.fsa",
            {{"IMAGES", &images_, "Pictures, each with a .pts, .asf, .tem or .csv file beside it"},
             {"-o,--output", &output_, "The model file to write", Role::model, Need::required, ModelKind::appearance},
             {"--report", &report_, "Write an HTML page with sliders for the modes", Role::report, Need::optional}},
            {options_of(options_)}};
  }

  int run() override {
    options_.validate();
    const std::vector<Entry> entries = read(images_).entries;
    guard.protect_landmarks(entries);
    const AppearanceModel model = AppearanceModel::train(entries, options_);
    model.save(output_);
    if (!report_.empty()) write_appearance_report(report_, model);
    const std::size_t shape_modes = model.shape_space().components();
    const std::size_t texture_modes = model.texture_space().components();
    if (json) {
      print_json({{"path", output_},
                  {"images", model.images()},
                  {"points", model.points()},
                  {"shape_modes", shape_modes},
                  {"texture_modes", texture_modes},
                  {"starts_from_detector", model.starts_from_detector()}});
    }
    print_message(std::format("Wrote {}: {} points, {} and {}, from {} pictures", output_, model.points(),
                              counted(shape_modes, "shape mode"), counted(texture_modes, "texture mode"),
                              model.images()));
    if (!model.starts_from_detector()) {
      print_message(
          "Note: the face detector does not find these objects, so a fit looks where they lay in the "
          "training pictures; --box gives another start");
    }
    return 0;
  }

 private:
  std::vector<std::string> images_;
  std::string output_;
  std::string report_;
  AppearanceOptions options_;
};

class AppearanceFit final : public Verb {
 public:
  Usage usage() override {
    return {"appearance fit",
            "Find the landmarks in new pictures",
            "facespace appearance fit faces.fsa photos/ -o points/ --draw overlays/",
            {{"MODEL", &model_, "A model from `appearance train`"},
             {"IMAGES", &images_, kImagesHelp},
             {"-o,--output", &output_, "A folder for a landmark file of each fit that converged", Role::folder,
              Need::optional},
             {"--draw", &drawings_, "A folder for copies of the pictures with the fits on them", Role::folder,
              Need::optional},
             {"--report", &report_, "Write an HTML page with error curves and the worst fits", Role::report,
              Need::optional}},
            {{{"format", "NAME", format_, "Of the landmark files: pts, asf, tem or csv"}}, options_of(options_)}};
  }

  int run() override {
    options_.validate();
    const AppearanceModel model = AppearanceModel::load(model_);
    const std::vector<Entry> entries = read(images_).entries;
    guard.protect_landmarks(entries);
    const auto files = claim_each(entries, output_, to_text(format_));
    const auto drawings = claim_each(entries, drawings_, "png");
    const std::vector<Fit> fits = model.fit(entries, options_);
    parallel_for(fits.size(), [&](std::size_t i) {
      if (!files.empty() && fits[i].converged) write_landmarks(files[i], fits[i].landmarks, fits[i].picture);
      if (!drawings.empty() && fits[i].error.empty())
        write_image(drawings[i], draw_fit(model, whole_picture(entries[i], true), fits[i]));
    });
    if (!report_.empty()) write_appearance_report(report_, model, entries, fits);
    return print_fits(fits);
  }

 private:
  std::vector<std::filesystem::path> claim_each(std::span<const Entry> entries, const std::string& folder,
                                                const std::string& extension) {
    if (folder.empty()) return {};
    std::vector<std::filesystem::path> paths = output_stems(entries);
    for (std::filesystem::path& path : paths) path = guard.claim((folder / path) += "." + extension);
    return paths;
  }

  [[nodiscard]] int print_fits(std::span<const Fit> fits) const {
    std::vector<TableRow> rows{{"Image", "Fit", "Cost", "Updates"}};
    int status = 0;
    for (const Fit& fit : fits) {
      if (!fit.error.empty()) {
        print_error(fit.error);
        status = 1;
      } else if (json) {
        print_json({{"path", fit.source},
                    {"landmarks", json_of_landmarks(fit.landmarks)},
                    {"converged", fit.converged},
                    {"residual", fit.costs.back()},
                    {"costs", fit.costs},
                    {"shape", fit.shape},
                    {"texture", fit.texture}});
      } else {
        rows.push_back({fit.source, fit.converged ? "converged" : "failed", std::format("{:.3f}", fit.costs.back()),
                        to_text(fit.costs.size() - 1)});
      }
    }
    if (rows.size() > 1) print_table(rows);
    if (rows.size() > 1 && output_.empty() && drawings_.empty())
      print_message("For the points, add --json, -o FOLDER or --draw FOLDER");
    return status;
  }

  std::string model_;
  std::vector<std::string> images_;
  std::string output_;
  std::string drawings_;
  std::string report_;
  LandmarkFormat format_ = LandmarkFormat::pts;
  FitOptions options_;
};

}  // namespace

void add_appearance_verbs(Verbs& verbs) {
  verbs.push_back(std::make_unique<AppearanceTrain>());
  verbs.push_back(std::make_unique<AppearanceFit>());
}

}  // namespace facespace::cli
