#include "facespace/recognize/synthetic_gallery.hpp"

#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/photos.hpp"

namespace facespace {

void SyntheticOptions::validate() const {
  if (!shape_model && !synthetic.empty())
    throw OptionError("synthetic views need --shape-model; `facespace shape train` makes one");
}

std::vector<Option> options_of(SyntheticOptions& o) {
  return {{"shape-model", "FILE", o.shape_model,
           "Also enrol synthetic views of each person, made with this morphable model"},
          {"synthetic", "KINDS", o.synthetic, "Which views to make: light, pose, or by default both"}};
}

Gallery with_synthetic_views(const Gallery& gallery, const SyntheticOptions& options) {
  options.validate();
  if (!options.shape_model) return gallery;
  const std::optional<Shape> shape = gallery.layout().shape;
  if (!shape || !gallery.has_crops()) throw OptionError("synthetic views need pictures; leave out --shape-model");
  const MorphableModel model = MorphableModel::load(*options.shape_model);
  const std::span<const std::size_t> starts = gallery.starts();
  std::vector<SyntheticViews> views(gallery.people().size());
  Stage stage("Making synthetic views", views.size(), Stage::Inner::hidden);
  parallel_for(views.size(), [&](std::size_t person) {
    const SamplesView own = gallery.crops().middle_rows(starts[person], starts[person + 1] - starts[person]);
    views[person] = synthetic_views(own, *shape, model, options.synthetic);
    stage.advance();
  });

  std::vector<Record> records;
  for (const std::size_t row : gallery.rows_by_arrival()) records.push_back(gallery.records()[row]);
  const Samples real = gallery.in_arrival_order(gallery.crops());
  std::vector<SamplesView> crops{real};
  for (std::size_t person = 0; person < views.size(); ++person) {
    for (const std::string& mark : views[person].marks)
      records.emplace_back(gallery.records()[starts[person] + views[person].origin]).source += mark;
    crops.push_back(views[person].crops);
  }
  return {std::move(records), gallery.label_kind(), gallery.layout(), stack_rows(crops)};
}

Recognizer train_with_views(const Collection& images, TrainOptions options, const SyntheticOptions& views) {
  views.validate();
  if (!views.shape_model) return Recognizer::train(images, options);
  options.validate();
  std::vector<std::string> notes;
  const Gallery real = gallery_for_training(images, options, notes);
  Gallery all = with_synthetic_views(real, views);
  notes.push_back(
      std::format("Added {} synthetic views to {}", all.size() - real.size(), counted(real.size(), "picture")));
  return Recognizer(train_model(std::move(all), options, std::move(notes)));
}

}  // namespace facespace
