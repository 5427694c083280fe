#include "facespace/evaluate/pool.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "facespace/base/error.hpp"
#include "facespace/dataset/natural_order.hpp"
#include "facespace/evaluate/groups.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/photos.hpp"

namespace facespace::evaluation {
namespace {

/// The entries in use. Those that may train come first, so that they alone decide the layout.
struct Cast {
  Collection trainable;
  Collection test_only;
};

/// Fills in everything that needs no decoding, in the order of the result's entries.
Cast cast_entries(const Collection& images, const Collection* test, const EvaluateOptions& options, Pool& pool) {
  std::vector<const Entry*> entries;
  for (const Entry& entry : images.entries) entries.push_back(&entry);
  for (std::size_t i = 0; test != nullptr && i < test->entries.size(); ++i) entries.push_back(&test->entries[i]);
  const Groups groups = find_groups(entries, options);
  const std::vector<bool> train_groups = groups.select(options.train_group, "train-group");
  const std::vector<bool> test_groups = groups.select(options.test_group, "test-group");
  std::vector<std::optional<std::string>> matches;
  if (options.train_match) matches = search_sources(entries, *options.train_match, "train-match");
  const bool fixed = options.fixes_training(test != nullptr);

  Cast cast{{.passed_over = images.passed_over}, {.passed_over = test != nullptr ? test->passed_over : 0}};
  pool.groups = groups.names;
  for (const bool training_pass : {true, false}) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const bool in_test_set = i >= images.entries.size();
      const bool trains = !in_test_set && (matches.empty() || matches[i]) &&
                          (options.train_group.empty() || train_groups[groups.of_entry[i]]);
      const bool tests = (test != nullptr ? in_test_set : !(fixed && trains)) &&
                         (options.test_group.empty() || test_groups[groups.of_entry[i]]);
      if (trains != training_pass || !(trains || tests)) continue;
      (trains ? cast.trainable : cast.test_only).entries.push_back(*entries[i]);
      pool.images.push_back({entries[i]->source, label_of(*entries[i])});
      if (!groups.names.empty()) pool.images.back().group = groups.of_entry[i];
      pool.may_train.push_back(trains);
      pool.may_test.push_back(tests);
    }
  }
  if (cast.trainable.entries.empty()) throw DataError("no image is chosen for training; widen the choice");
  if (fixed && cast.test_only.entries.empty()) throw DataError("no image is left to test on; train on fewer");
  return cast;
}

/// Decodes the cast as training and queries would. `kept` learns the positions of the entries that have a
/// row.
Crops decode(const Cast& cast, TrainOptions& options, std::vector<std::size_t>& kept, std::vector<std::string>& notes) {
  const Dataset trainable = load_for_training(cast.trainable.entries, options, notes);
  accept_decoded(cast.trainable, trainable, options.skip_bad, notes);
  kept = trainable.entries;
  if (cast.test_only.entries.empty()) return {trainable.layout, trainable.samples};
  const Dataset test =
      load_alike(cast.test_only.entries, trainable.layout, options, Faces::largest, trainable.samples).dataset;
  accept_decoded(cast.test_only, test, options.skip_bad, notes);
  for (const std::size_t entry : test.entries) kept.push_back(cast.trainable.entries.size() + entry);
  return {trainable.layout, stack_rows(std::array<SamplesView, 2>{trainable.samples, test.samples})};
}

std::size_t most_pixels(const TrainOptions& options) {
  return load_options(options).most_pixels.value_or(std::numeric_limits<std::size_t>::max());
}

/// The contender whose crops most others can share: one that will find faces, else the finest.
TrainOptions leading_contender(const Cast& cast, std::span<const TrainOptions> contenders) {
  const auto finder = std::ranges::find_if(contenders, may_find_faces);
  if (finder != contenders.end() && look_like_photos(cast.trainable.entries)) return *finder;
  return *std::ranges::max_element(contenders, {}, most_pixels);
}

bool can_share(const TrainOptions& contender, const TrainOptions& leader, const Layout& layout) {
  if (leader.treat_as == TreatAs::photos) return may_find_faces(contender);
  if (contender.size || !layout.shape || most_pixels(contender) == most_pixels(leader)) return true;
  return layout.shape->size.area() <= most_pixels(contender) && most_pixels(contender) < most_pixels(leader);
}

/// The positions of the first copy of each image.
std::vector<std::size_t> first_copies(std::span<const std::uint64_t> prints) {
  std::set<std::uint64_t> seen;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < prints.size(); ++row) {
    if (seen.insert(prints[row]).second) rows.push_back(row);
  }
  return rows;
}

template <class T>
void keep(std::vector<T>& values, std::span<const std::size_t> positions) {
  std::vector<T> kept;
  for (const std::size_t position : positions) kept.push_back(values[position]);
  values = std::move(kept);
}

std::vector<std::uint32_t> number_people(std::span<const LabelledImage> images) {
  std::map<std::string, std::uint32_t, decltype(&natural_less)> numbers(natural_less);
  for (const LabelledImage& image : images) numbers[image.label];
  std::uint32_t next = 0;
  for (auto& [label, number] : numbers) number = next++;
  std::vector<std::uint32_t> people;
  for (const LabelledImage& image : images) people.push_back(numbers[image.label]);
  return people;
}

}  // namespace

Pool make_pool(const Collection& images, const Collection* test, const EvaluateOptions& options,
               std::vector<std::string>& notes) {
  if (images.entries.empty() || (test != nullptr && test->entries.empty())) {
    throw DataError("there are no images to evaluate on");
  }
  Pool pool;
  const Cast cast = cast_entries(images, test, options, pool);
  const std::vector<TrainOptions> contenders = options.contenders();
  TrainOptions leader = leading_contender(cast, contenders);
  std::vector<std::size_t> kept;
  Crops shared = decode(cast, leader, kept, notes);
  pool.prints = fingerprints(shared.samples);

  const std::vector<std::size_t> firsts = first_copies(pool.prints);
  const bool drops = options.drop_duplicates && firsts.size() < kept.size();
  if (drops) {
    notes.push_back(
        std::format("Left out {} of {} images as copies of others", kept.size() - firsts.size(), kept.size()));
    keep(kept, firsts);
    keep(pool.prints, firsts);
    shared.samples = select_rows(shared.samples, firsts);
  }
  keep(pool.images, kept);
  keep(pool.may_train, kept);
  keep(pool.may_test, kept);
  pool.people = number_people(pool.images);

  for (TrainOptions contender : contenders) {
    Crops& crops = pool.crops.emplace_back(shared);
    if (can_share(contender, leader, shared.layout)) continue;
    if (leader.treat_as == TreatAs::photos) {
      notes.push_back(std::format("{} takes the photos as they are; to give it the faces, use --treat-as photos",
                                  to_text(contender.method)));
    }
    contender.treat_as = TreatAs::crops;
    std::vector<std::size_t> again;
    std::vector<std::string> repeated_notes;
    crops = decode(cast, contender, again, repeated_notes);
    if (!std::ranges::includes(again, kept))
      throw DataError("some pictures changed while they were being read; try again");
    std::vector<std::size_t> rows = kept;
    for (std::size_t& row : rows) row = std::ranges::lower_bound(again, row) - again.begin();
    if (again != kept) crops.samples = select_rows(crops.samples, rows);
  }
  return pool;
}

Gallery gallery_of(std::span<const LabelledImage> images, const Crops& crops, std::span<const std::size_t> chosen) {
  std::vector<Record> records;
  records.reserve(chosen.size());
  for (const std::size_t image : chosen) records.push_back({images[image].label, images[image].source});
  return {std::move(records), LabelKind::text, crops.layout, select_rows(crops.samples, chosen)};
}

}  // namespace facespace::evaluation
