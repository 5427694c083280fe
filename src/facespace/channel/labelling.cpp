#include "facespace/channel/labelling.hpp"

#include <format>
#include <map>
#include <unordered_map>

#include "facespace/base/error.hpp"
#include "facespace/channel/answers.hpp"
#include "facespace/dataset/guesses.hpp"
#include "facespace/recognize/any_face.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/photos.hpp"

namespace facespace {
namespace channel {
namespace {

/// Puts synthetic views of the labelled images after those.
void insert_views(Collection& all, Dataset& decoded, Labelling& labelling) {
  const std::size_t given = labelling.given;
  std::vector<Record> records;
  for (const std::size_t entry : decoded.entries) {
    if (entry < given) records.push_back({*all.entries[entry].label, all.entries[entry].source});
  }
  const std::size_t real = records.size();
  const Samples crops(decoded.samples.middle_rows(0, real), decoded.samples.owner());
  const Gallery gallery =
      with_synthetic_views({std::move(records), all.label_kind, decoded.layout, crops}, labelling.options.views);
  std::vector<std::size_t> rows = gallery.rows_by_arrival();
  rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(real));
  for (std::size_t& entry : decoded.entries) entry += entry < given ? 0 : rows.size();
  std::vector<Entry> views;
  for (const std::size_t row : rows) {
    decoded.entries.push_back(given + views.size());
    views.push_back({gallery.records()[row].source, gallery.records()[row].label});
  }
  all.entries.insert(all.entries.begin() + static_cast<std::ptrdiff_t>(given), views.begin(), views.end());
  decoded.samples = stack_rows(std::array<SamplesView, 2>{decoded.samples, select_rows(gallery.crops(), rows)});
  labelling.synthetic = rows.size();
  labelling.given += rows.size();
}

/// Decodes the images, and gives each distinct crop a row: in the order given or, for a strategy that must
/// not depend on that, by content.
void decode_images(Collection& all, Labelling& labelling) {
  TrainOptions& training = labelling.options.training;
  Dataset decoded = load_for_training(all.entries, training, labelling.notes);
  // An unlabelled photo in which no face is found is deferred, like any image that no channel reaches.
  const bool only_unlabelled_fail = decoded.failures.empty() || decoded.failures.front().entry >= labelling.given;
  accept_decoded(all, decoded, training.skip_bad || (training.treat_as == TreatAs::photos && only_unlabelled_fail),
                 labelling.notes);
  check_crops(decoded.samples, decoded.layout);
  if (labelling.options.views.shape_model && labelling.given != 0) insert_views(all, decoded, labelling);
  labelling.images.resize(all.entries.size());

  const std::vector<std::uint64_t> prints = fingerprints(decoded.samples);
  std::vector<std::size_t> order = draw_rows(prints, prints.size());
  if (labelling.options.strategy != Strategy::graph) std::ranges::sort(order);
  std::unordered_map<std::uint64_t, std::size_t> row_of;
  std::vector<std::size_t> distinct;
  for (const std::size_t position : order) {
    const auto [known, is_new] = row_of.try_emplace(prints[position], distinct.size());
    if (is_new) distinct.push_back(position);
    labelling.images[decoded.entries[position]].row = known->second;
  }
  labelling.layout = decoded.layout;
  labelling.crops = select_rows(decoded.samples, distinct);
}

std::vector<std::uint32_t> given_names(const Labelling& labelling) {
  std::map<std::string, std::vector<std::size_t>> rows;
  for (const ChannelImage& image : std::span(labelling.images).first(labelling.given)) {
    if (image.row) rows[*image.entry.label].push_back(*image.row);
  }
  if (labelling.given != 0 && rows.empty()) throw DataError("none of the labelled images could be read");
  std::vector<std::uint32_t> names(labelling.crops.rows(), kNone);
  std::uint32_t person = 0;
  for (const auto& [label, own] : rows) {
    for (const std::size_t row : own) {
      if (names[row] != kNone && names[row] != person) {
        throw DataError(std::format("one image is labelled both '{}' and '{}'; keep one of the labels",
                                    std::next(rows.begin(), names[row])->first, label));
      }
      names[row] = person;
    }
    ++person;
  }
  return names;
}

/// Whether most of a draw of the crops do.
bool shows_faces(const Labelling& labelling) {
  if (!labelling.layout.shape) return false;
  const std::size_t drawn = std::min<std::size_t>(labelling.crops.rows(), 48);
  std::size_t faces = 0;
  for (std::size_t i = 0; i < drawn; ++i) {
    const SamplesView crop = labelling.crops.middle_rows(i * labelling.crops.rows() / drawn, 1);
    faces += looks_like_any_face(crop, *labelling.layout.shape) ? 1 : 0;
  }
  return 2 * faces >= drawn;
}

Graph grow_by_strategy(Space& space, Names names, Labelling& labelling) {
  LabelOptions& options = labelling.options;
  Forest forest;
  switch (options.strategy) {
    case Strategy::graph:
      space.skip_complete_pca();
      space.fit(space.needs_labels() ? labelled_nodes(names) : space.all_nodes(), names);
      return grow_on_graph(space, names, labelling.given == 0 || shows_faces(labelling));
    case Strategy::fixed:
      forest = grow_static(space, names);
      break;
    case Strategy::enrol:
      forest = grow_enrolling(space, names);
      break;
    case Strategy::channel:
      forest = grow_channel(space, names);
      break;
    case Strategy::corrected:
      forest = grow_corrected(space, names, options);
      break;
  }
  return {std::move(forest), space.neighbours(space.all_nodes(), kNeighbours)};
}

/// The first `given` of `all` are labelled.
Labelling run_labelling(Collection all, std::size_t given, const LabelOptions& options) {
  options.validate();
  if (all.entries.size() == given) throw DataError("there are no unlabelled images; give some after the labelled ones");
  Labelling result{.options = options, .given = given, .label_kind = all.label_kind};
  decode_images(all, result);
  for (std::size_t i = 0; i < all.entries.size(); ++i) result.images[i].entry = std::move(all.entries[i]);
  const TrainOptions& training = result.options.training = resolve(result.options.training, result.layout);

  const std::vector<std::uint32_t> names = given_names(result);
  Space space(training.preprocess.apply(result.crops, result.layout), training.preprocess.output_layout(result.layout),
              training);
  if (given == 0 && space.needs_labels()) throw OptionError("Fisher's axes need labels; group with another method");
  const auto [forest, neighbours] = grow_by_strategy(space, names, result);
  write_answers(forest, neighbours, names, result);
  return result;
}

}  // namespace
}  // namespace channel

std::span<const std::string_view> names_of(Strategy /*unused*/) {
  static constexpr std::array<std::string_view, 5> kNames{"graph", "static", "enrol", "channel", "corrected"};
  return kNames;
}

std::vector<Option> options_of(LabelOptions& options) {
  std::vector<Option> all{
      {"strategy", "S", options.strategy, "graph, or one of the classic static, enrol, channel and corrected"},
      {"low", "L", options.low, "corrected admits an image below this distance. By default from the data"},
      {"high", "H", options.high, "corrected defers an image above this distance. By default 1.5 L"},
      {"truth", options.truth, "The unlabelled images come with their true labels: use them to score the result"}};
  std::ranges::copy(options_of(options.training), std::back_inserter(all));
  std::ranges::copy(options_of(options.views), std::back_inserter(all));
  return all;
}

void LabelOptions::validate() const {
  training.validate();
  views.validate();
  if ((low || high) && strategy != Strategy::corrected) {
    throw OptionError("low and high are the thresholds of the strategy corrected; choose it or leave them out");
  }
  if (low.value_or(0) < 0 || (high && *high < low.value_or(0))) throw OptionError("low and high need 0 <= low <= high");
}

bool Labelling::is_wrong(std::size_t image) const {
  const ChannelImage& found = images[image];
  return options.truth && found.label && found.entry.label && found.label != found.entry.label;
}

std::vector<std::size_t> Labelling::contagions() const {
  std::vector<std::size_t> starts;
  for (std::size_t image = given; image < images.size(); ++image) {
    if (is_wrong(image) && !is_wrong(*images[image].via)) starts.push_back(image);
  }
  return starts;
}

Labelling label(const Collection& labelled, const Collection& unlabelled, const LabelOptions& options) {
  Collection all = labelled;
  const auto open =
      std::ranges::stable_partition(all.entries, [](const Entry& entry) { return entry.label && !is_guess(entry); });
  const std::size_t given = all.entries.size() - open.size();
  for (Entry& entry : open) entry.label.reset();
  if (given == 0) {
    throw DataError("no image has a label; give at least one for each person, or use `group` to cluster without any");
  }
  all.entries.append_range(unlabelled.entries);
  all.passed_over += unlabelled.passed_over;
  return channel::run_labelling(std::move(all), given, options);
}

Labelling group(const Collection& images, const LabelOptions& options) {
  if (options.strategy != Strategy::graph) throw OptionError("only the strategy graph works without labels");
  return channel::run_labelling(images, 0, options);
}

}  // namespace facespace
