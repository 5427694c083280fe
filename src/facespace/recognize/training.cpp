#include <format>
#include <set>
#include <unordered_map>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/lighting/encoder.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/photos.hpp"
#include "facespace/recognize/picture_quality.hpp"
#include "facespace/recognize/recognizer.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"

namespace facespace {

TrainOptions resolve(TrainOptions options, const Layout& layout) {
  const bool projects = !options.preprocess.learned_steps().empty();
  if (!options.method) options.method = layout.shape && !projects ? Method::eigenfilters : Method::nearest;
  options.validate();
  if (method_row(*options.method).needs_pictures && (projects || !layout.shape)) {
    throw OptionError(std::format("{} needs pictures, but {}; choose the method eigenfaces, fisherfaces or nearest",
                                  to_text(*options.method),
                                  projects ? "pca and lda steps give vectors" : "these are plain vectors"));
  }
  if (!options.colour) options.preprocess = options.preprocess.with_grey_result();
  if (!options.treat_as) options.treat_as = options.appearance ? TreatAs::photos : TreatAs::crops;
  options.skip_bad = false;
  return options;
}

namespace {

/// Refuses a gallery in which nobody can be told apart, and notes images that have two labels.
void check_duplicates(const Gallery& gallery, std::span<const std::uint64_t> prints, std::vector<std::string>& notes) {
  constexpr std::size_t kListed = 5;
  const std::span<const Record> records = gallery.records();
  std::unordered_map<std::uint64_t, std::size_t> first_row(prints.size());
  std::size_t conflicts = 0;
  for (std::size_t row = 0; row < prints.size(); ++row) {
    const std::size_t first = first_row.try_emplace(prints[row], row).first->second;
    if (gallery.person_of_row()[first] == gallery.person_of_row()[row] || ++conflicts > kListed) continue;
    notes.push_back(std::format("{} ({}) and {} ({}) are the same image under two labels", records[first].source,
                                records[first].label, records[row].source, records[row].label));
  }
  if (conflicts > kListed) notes.push_back("The same holds for " + counted(conflicts - kListed, "more image"));
  if (first_row.size() == 1 && conflicts != 0) {
    throw DataError("all images are identical, so there is no variance to learn from; add different ones");
  }
}

/// A photo without exactly one face may be left out unasked, as long as its person has another.
std::vector<Failure> serious_failures(const Collection& images, const Dataset& decoded) {
  std::vector<Failure> failures = decoded.failures;
  if (failures.empty()) return failures;
  std::set<std::optional<std::string>> enrolled;
  for (const std::size_t entry : decoded.entries) enrolled.insert(images.entries[entry].label);
  std::erase_if(failures, [&](const Failure& failure) {
    return failure.faces && enrolled.contains(images.entries[failure.entry].label);
  });
  return failures;
}

std::string too_small_note(const Model& model) {
  const std::size_t people = model.gallery.people().size();
  const char* result =
      model.calibration.lone_distance == 0 ? "only copies of them will match" : "a cautious threshold stands in";
  return std::format(
      "{} of {} cannot support a calibrated false-accept rate of {:g}%, so {}. Add pictures and people, calibrate "
      "on "
      "some strangers, or use --closed-set if none will come",
      counted(model.gallery.size(), "image"), counted_people(people), 100 * model.options.false_accept, result);
}

}  // namespace

void accept_decoded(const Collection& images, const Dataset& decoded, bool skip_bad, std::vector<std::string>& notes) {
  if (skip_bad && decoded.entries.empty()) refuse_failures(decoded.failures);
  if (!skip_bad) {
    refuse_failures(serious_failures(images, decoded), "Mend or remove these, or leave them out with --skip-bad");
  }
  for (const Failure& failure : decoded.failures) notes.push_back("Skipped " + failure.message);
  if (images.passed_over != 0) {
    notes.push_back(
        std::format("Passed over {} {}", images.passed_over,
                    images.passed_over == 1 ? "file that is not a picture" : "files that are not pictures"));
  }
  if (decoded.resized != 0) {
    notes.push_back(std::format("Resized {} of {} to {}", decoded.resized, counted(decoded.entries.size(), "picture"),
                                to_text(decoded.layout.shape->size)));
  }
}

Gallery enrol(const Collection& images, Dataset decoded, SamplesView enrolled, bool skip_bad,
              std::vector<std::string>& notes) {
  const Samples usual = enrolled.rows() != 0 ? Samples(enrolled, nullptr) : decoded.samples;
  if (shows_something(usual, decoded.layout)) refuse_blanks(images, decoded);
  accept_decoded(images, decoded, skip_bad, notes);
  Gallery gallery(images, decoded);
  note_blurry(gallery, usual, notes);
  return gallery;
}

std::shared_ptr<Model> train_model(Gallery gallery, TrainOptions options, std::vector<std::string> notes,
                                   Purpose purpose, const std::shared_ptr<const KeptSums>& earlier) {
  if (!gallery.has_crops()) throw DataError("there are no images to train on");
  check_crops(gallery.crops(), gallery.layout());
  auto model = std::make_shared<Model>();
  model->options = resolve(std::move(options), gallery.layout());
  model->gallery = std::move(gallery);
  const Samples& crops = model->gallery.crops();
  const std::vector<std::uint64_t> prints = fingerprints(crops);
  check_duplicates(model->gallery, prints, notes);

  TrainingSet set = model->training_set();
  if (!steps_of(model->options).empty() && !MemoryBudget::current()) {
    model->sums = sums_worth_keeping(set.samples, earlier);
    set.sums = model->sums.get();
  }
  model->encoder = method_row(*model->options.method).train(set, model->options, notes);
  model->vectors = model->encoder->encode(set.samples);
  if (model->options.method == Method::lighting) note_few_lights(model->gallery, model->vectors, notes);
  const bool decides = purpose == Purpose::deciding;
  if (decides) {
    calibrate(*model, set, prints, notes);
  } else {
    model->calibration.greatest_distance = 0;
  }
  if (const std::optional<Shape>& shape = model->gallery.layout().shape; shape && decides) {
    model->face_space = FaceSpace::fit(select_rows(crops, draw_rows(prints, FaceSpace::kCrops)), *shape);
  }
  if (decides && !model->options.closed_set && !model->options.threshold &&
      !model->calibration.supports(model->options.false_accept)) {
    notes.push_back(too_small_note(*model));
  }
  model->notes = std::move(notes);
  model->complete();
  return model;
}

Recognizer Recognizer::train(const Collection& images, const TrainOptions& options) {
  options.validate();
  std::vector<std::string> notes;
  TrainOptions chosen = options;
  Gallery gallery = gallery_for_training(images, chosen, notes);
  return Recognizer(train_model(std::move(gallery), chosen, std::move(notes)));
}

Recognizer Recognizer::train(Gallery gallery, const TrainOptions& options) {
  return Recognizer(train_model(std::move(gallery), options));
}

}  // namespace facespace
