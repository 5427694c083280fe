#include "facespace/recognize/editing.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/decider.hpp"
#include "facespace/recognize/image_keys.hpp"
#include "facespace/recognize/instalments.hpp"
#include "facespace/recognize/named_rows.hpp"
#include "facespace/recognize/subspaces/joint_basis.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"

namespace facespace {
namespace {

/// The selected rows of each part's `values`, in the given order, copied once. None unless the parts have
/// some.
template <class Values>
Samples gather_selected(std::span<const Selection> parts, std::span<const std::size_t> order, Values values) {
  if (values(parts.front()).rows() == 0) return {};
  std::vector<std::pair<const Selection*, std::size_t>> origins;
  for (const Selection& part : parts) {
    for (const std::size_t row : part.rows) origins.emplace_back(&part, row);
  }
  std::vector<SamplesView> runs;
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    const auto [part, row] = origins[order[first]];
    while (end < order.size() && origins[order[end]] == std::pair(part, row + end - first)) ++end;
    runs.push_back(values(*part).middle_rows(row, end - first));
  }
  return stack_rows(runs);
}

std::vector<Record> selected_records(std::span<const Selection> parts) {
  std::vector<Record> records;
  for (const Selection& part : parts) {
    for (const std::size_t row : part.rows) records.push_back(part.gallery.records()[row]);
  }
  return records;
}

std::shared_ptr<Model> with_records(const Model& model, std::span<const Selection> parts, std::vector<Record> records) {
  std::shared_ptr<Model> result = model.copy();
  const Gallery bare(std::move(records), model.gallery.label_kind(), model.gallery.layout(), {});
  result->gallery = bare.with_crops(
      gather_selected(parts, bare.arrival(), [](const Selection& part) { return part.gallery.crops(); }));
  result->vectors = model.vectors_are_crops() && parts.front().vectors.rows() != 0
                        ? result->gallery.crops()
                        : gather_selected(parts, bare.arrival(), [](const Selection& part) { return part.vectors; });
  return result;
}

/// Whether the enrolled people or their pictures changed, or only what they are called.
enum class Changed { gallery, names };

/// Trains afresh with the help of `sums`, unless the rows came with their vectors. It then keeps `sums`.
Recognizer finished(const std::shared_ptr<Model>& model, const std::shared_ptr<const KeptSums>& sums,
                    std::vector<std::string> notes, Changed changed = Changed::gallery) {
  if (model->vectors.rows() == 0) {
    const auto trained = train_model(model->gallery, model->options, std::move(notes), Purpose::deciding, sums);
    keep_users_calibration(model->calibration, *trained);
    return Recognizer(trained);
  }
  model->notes = std::move(notes);
  model->sums = sums;
  if (changed == Changed::gallery) recalibrate(*model);
  model->complete();
  return Recognizer(model);
}

void require_crops(const Model& model, std::string_view cure) {
  if (!model.gallery.has_crops()) {
    throw ModelError(std::format("the model holds no images, so its basis cannot be refitted; {}", cure));
  }
}

}  // namespace

Selection all_rows(const Model& model, bool keep_basis) {
  return {model.gallery, keep_basis ? model.vectors : Samples(), model.gallery.rows_by_arrival()};
}

void require_alike(const Model& first, const Model& other, std::string_view kind, std::string_view cure) {
  const auto differ = [&](std::string_view what, const std::string& a, const std::string& b) {
    if (a == b) return;
    throw ModelError(std::format("the {} differ in {}: '{}' and '{}'; {}", kind, what, a, b, cure));
  };
  const auto layout_text = [](const Layout& layout) {
    return layout.shape ? to_text(layout.shape->size) + (layout.shape->channels == 3 ? " in colour" : "")
                        : std::format("{} values", layout.values);
  };
  differ("image size", layout_text(first.gallery.layout()), layout_text(other.gallery.layout()));
  const Headings& own = first.gallery.layout().headings;
  if (const Headings& theirs = other.gallery.layout().headings; !own.names().empty() && !theirs.in_order_of(own)) {
    const auto [a, b] = std::ranges::mismatch(own.names(), theirs.names());
    differ("the order or the names of their columns", *a, *b);
  }
  differ("label type", to_text(first.gallery.label_kind()), to_text(other.gallery.label_kind()));
  TrainOptions a = first.options;
  TrainOptions b = other.options;
  b.size = a.size;
  const std::vector<Option> a_options = options_of(a);
  const std::vector<Option> b_options = options_of(b);
  for (std::size_t i = 0; i < a_options.size(); ++i) differ(a_options[i].name, a_options[i].get(), b_options[i].get());
}

Selection newcomers(const Model& model, const Collection& images, const EditOptions& options,
                    std::vector<std::string>& notes) {
  if (!options.keep_basis) require_crops(model, "use --keep-basis to enrol on the basis as it is");
  if (images.entries.empty()) throw DataError("there are no images to add");
  const FaceChoice choice(Faces::single, options.face ? std::vector{*options.face} : std::vector<std::size_t>());
  Selection added{
      enrol(images, model.decode(images.entries, choice).dataset, model.gallery.crops(), options.skip_bad, notes)};
  const Samples& crops = added.gallery.crops();
  check_crops(crops, model.gallery.layout());
  if (options.keep_basis) {
    added.vectors = model.encoder->encode(model.options.preprocess.apply(crops, model.gallery.layout()));
  }
  if (!model.gallery.has_crops()) added.gallery = added.gallery.with_crops({});
  return added;
}

void note_known_images(const Selection& selection, std::vector<std::string>& notes) {
  const std::size_t known = selection.gallery.size() - selection.rows.size();
  if (known == 0) return;
  notes.push_back(std::format("Left out {} enrolled already", counted(known, "image that is", "images that are")));
}

std::shared_ptr<Model> with_rows(const Model& model, std::span<const Selection> parts) {
  return with_records(model, parts, selected_records(parts));
}

std::vector<Option> options_of(EditOptions& options) {
  return {{"keep-basis", options.keep_basis, "Keep the basis as it is; only the gallery and its threshold change"},
          {"skip-bad", options.skip_bad, "Leave out files that cannot be read instead of stopping"},
          {"face", "N", options.face, "Enrol this face of each photo, where 1 is the largest"}};
}

Recognizer Recognizer::add(const Collection& images, const EditOptions& options) const {
  std::vector<std::string> notes;
  Selection added = newcomers(learned(), images, options, notes);
  note_twins(*instalments_, added.gallery, notes);
  if (options.keep_basis) {
    Recognizer grown(instalments_->enrolled(added.gallery, added.vectors, std::move(notes)));
    if (!learned().calibration.is_outgrown_by(grown.instalments_->images())) return grown;
    return finished(grown.model().copy(), learned().sums, {std::from_range, grown.notes()});
  }
  added.rows = unknown_rows(added.gallery, image_keys(added.gallery, {}), image_keys(gallery(), {}));
  note_known_images(added, notes);
  return finished(with_rows(model(), std::array{all_rows(model(), false), added}), model().sums, std::move(notes));
}

Recognizer Recognizer::remove(std::span<const std::string> names, const EditOptions& options) const {
  if (!options.keep_basis) require_crops(model(), "use --keep-basis to remove them from the gallery alone");
  const std::vector<bool> named = named_rows(model(), names);
  Selection kept = all_rows(model(), options.keep_basis);
  std::erase_if(kept.rows, [&](std::size_t row) { return named[row]; });
  if (kept.rows.empty()) throw DataError("that would leave nobody; delete the model instead");
  std::vector<std::string> notes;
  if (options.keep_basis) {
    notes.push_back(
        std::format("The labels, paths, crops and vectors of the removed images are gone. What the model "
                    "learned from them "
                    "(mean, axes, filters) remains, and may reveal their faces; {}",
                    gallery().has_crops() ? "the next edit without --keep-basis erases that too"
                                          : "only training again from images erases that"));
  }
  return finished(with_rows(model(), std::span(&kept, 1)), options.keep_basis ? nullptr : model().sums,
                  std::move(notes));
}

Recognizer Recognizer::rename(std::string_view from, std::string_view to, const EditOptions& options) const {
  const std::optional<std::size_t> person = gallery().find(from);
  if (!person) {
    throw DataError(std::format("nobody is enrolled as '{}'; `facespace info` lists the people", from));
  }
  if (is_blank(to)) throw DataError("the new label is empty");
  const std::optional<std::size_t> other = gallery().find(to);
  from = gallery().people()[*person];
  if (other) to = gallery().people()[*other];
  // Nothing that is learned depends on what a person is called.
  const std::array all{all_rows(model(), !other || options.keep_basis || !gallery().has_crops())};
  std::vector<Record> records = selected_records(all);
  for (Record& record : records) {
    if (record.label != from) continue;
    record.label = to;
    if (other) record.alias = gallery().records()[gallery().starts()[*other]].alias;
  }
  std::vector<std::string> notes;
  if (other && from != to) notes.push_back(std::format("Joined '{}' with '{}', who was enrolled too", from, to));
  return finished(with_records(model(), all, std::move(records)), model().sums, std::move(notes),
                  other && from != to ? Changed::gallery : Changed::names);
}

Recognizer Recognizer::merge(std::span<const Recognizer> parts) {
  if (parts.empty()) throw DataError("there are no models to merge");
  for (const Recognizer& part : parts) {
    require_alike(parts.front().learned(), part.learned(), "models", "train them alike");
  }
  const bool bare = std::ranges::none_of(parts, [](const Recognizer& part) { return part.gallery().has_crops(); });
  const std::vector<Recognizer> moved = bare ? on_joint_basis(parts) : std::vector<Recognizer>();
  std::vector<Selection> selections;
  std::vector<std::uint64_t> known;
  std::vector<std::string> notes;
  if (bare) {
    parts = moved;
    notes = moved.front().model().notes;
  }
  for (const Recognizer& part : parts) {
    if (!bare) require_crops(part.model(), "train it from its images");
    const Samples vectors = bare ? part.model().vectors : Samples();
    const std::vector<std::uint64_t> keys = image_keys(part.gallery(), vectors);
    selections.push_back({part.gallery(), vectors, unknown_rows(part.gallery(), keys, known)});
    for (const std::size_t row : selections.back().rows) known.push_back(keys[row]);
    note_known_images(selections.back(), notes);
  }
  const auto summed = [](const Recognizer& part) { return part.model().sums ? part.model().sums->prints.size() : 0; };
  return finished(with_rows(parts.front().model(), selections), std::ranges::max(parts, {}, summed).model().sums,
                  std::move(notes));
}

}  // namespace facespace
