#include "facespace/recognize/instalments.hpp"

#include <algorithm>
#include <set>

#include "facespace/dataset/natural_order.hpp"
#include "facespace/recognize/editing.hpp"
#include "facespace/recognize/evidence.hpp"
#include "facespace/recognize/image_keys.hpp"

namespace facespace {
namespace {

std::shared_ptr<const Model> join_models(std::span<const std::shared_ptr<const Model>> parts) {
  std::vector<Selection> selections;
  for (const auto& part : parts) selections.push_back(all_rows(*part, true));
  const std::shared_ptr<Model> result = with_rows(*parts.front(), selections);
  result->sums = parts.front()->sums;
  result->complete();
  return result;
}

/// An image is thus copied a few times whenever the images after it have grown eightfold. A small gallery is
/// always joined, since a second search would cost more than the copy.
bool worth_joining(const Model& older, const Model& newer) {
  constexpr std::size_t kSmallBytes = 4U << 20;
  constexpr std::size_t kRecordCost = 1024;  // Sorting a record takes as long as copying this many bytes.
  const auto bytes = [](SamplesView rows) {
    return rows.visit([]<class T>(ConstView<T> view) { return view.rows() * view.cols() * sizeof(T); });
  };
  return older.gallery.size() <= 8 * newer.gallery.size() ||
         bytes(older.gallery.crops()) + bytes(older.vectors) + kRecordCost * older.gallery.size() <= kSmallBytes;
}

/// Appends each of the model's keys that is among `keys`, which are those of `images`.
void append_known_keys(const Model& model, const Gallery& images, const std::set<std::uint64_t>& keys,
                       std::vector<std::uint64_t>& known) {
  if (std::ranges::none_of(images.people(), [&](const auto& label) { return model.gallery.find(label).has_value(); })) {
    return;
  }
  const std::vector<std::uint64_t>& sorted = model.sorted_keys.get([&] {
    std::vector<std::uint64_t> own = image_keys(model.gallery, model.vectors);
    std::ranges::sort(own);
    return own;
  });
  for (const std::uint64_t key : keys) {
    std::ranges::copy(std::ranges::equal_range(sorted, key), std::back_inserter(known));
  }
}

/// Whether a person is measured by all their images together, which must then lie in one model.
bool pools_images(const TrainOptions& options) {
  return options.method == Method::lighting || options.classifier == Classifier::class_mean;
}

Findings findings_in(const Model& model, Matrix<Hit> hits) {
  std::vector<Findings::Place> places(hits.size());
  std::ranges::transform(hits.values(), places.data(), [&](Hit hit) { return Findings::Place{&model, hit.row}; });
  return {std::move(hits), std::move(places)};
}

struct PartHit {
  std::size_t part = 0;
  Hit hit;
  const Record* record = nullptr;
};

/// One query's hits in all parts, in the order of Index::search(), with each person once.
std::vector<PartHit> merge_hits(std::span<const Findings> parts, std::size_t query) {
  std::vector<PartHit> all;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t i = 0; i < parts[part].hits.cols(); ++i) {
      all.push_back({part, parts[part].hits(query, i), &parts[part].record(query, i)});
    }
  }
  std::ranges::stable_sort(all, [](const PartHit& a, const PartHit& b) {
    return a.hit.distance != b.hit.distance ? a.hit.distance < b.hit.distance
                                            : natural_less(a.record->label, b.record->label);
  });
  std::set<std::string_view> seen;
  std::erase_if(all, [&](const PartHit& found) { return !seen.insert(found.record->label).second; });
  return all;
}

}  // namespace

const Model& Instalments::joined() const {
  if (parts_.size() == 1) return first();
  return *joined_.get([&] { return join_models(parts_); });
}

std::shared_ptr<const Instalments> Instalments::enrolled(const Gallery& images, const Samples& vectors,
                                                         std::vector<std::string> notes) const {
  const std::vector<std::uint64_t> keys = image_keys(images, vectors);
  const std::set distinct(keys.begin(), keys.end());
  std::vector<std::uint64_t> known;
  for (const auto& part : parts_) append_known_keys(*part, images, distinct, known);
  const Selection added{images, vectors, unknown_rows(images, keys, known)};
  note_known_images(added, notes);
  Parts parts = parts_;
  if (!added.rows.empty()) {
    const std::shared_ptr<Model> newest = with_rows(first(), std::span(&added, 1));
    newest->complete();
    parts.push_back(newest);
  }
  while (parts.size() > 1 && worth_joining(*parts[parts.size() - 2], *parts.back())) {
    parts[parts.size() - 2] = join_models(std::span(parts).last(2));
    parts.pop_back();
  }
  return std::make_shared<Instalments>(std::move(parts), std::move(notes));
}

bool Instalments::searches_joined() const {
  return parts_.size() == 1 || pools_images(first().options) || has_fitted_axes(first());
}

std::size_t Instalments::images() const {
  std::size_t count = 0;
  for (const auto& part : parts_) count += part->gallery.size();
  return count;
}

bool Instalments::knows(std::string_view label) const {
  return std::ranges::any_of(parts_, [&](const auto& part) { return part->gallery.find(label).has_value(); });
}

double Instalments::level_of(std::size_t row, const std::function<double()>& measure) const {
  std::unique_lock lock(levels_mutex_);
  if (const auto known = levels_.find(row); known != levels_.end()) return known->second;
  lock.unlock();
  const double level = measure();
  lock.lock();
  return levels_[row] = level;
}

void Instalments::prepare() const {
  if (searches_joined()) return joined().prepare();
  for (const auto& part : parts_) part->prepare();
}

Findings Instalments::search(SamplesView crops, std::size_t top, std::span<double> residuals) const {
  if (searches_joined()) return findings_in(joined(), joined().search(crops, top, residuals));
  std::vector<Findings> parts;
  for (const auto& part : parts_) parts.push_back(findings_in(*part, part->search(crops, top, residuals)));
  Findings result;
  for (std::size_t query = 0; query < crops.rows(); ++query) {
    const std::vector<PartHit> merged = merge_hits(parts, query);
    // Every query finds `top` people, or else everybody.
    const std::size_t count = std::min(top, merged.size());
    if (query == 0) result.hits = Matrix<Hit>(crops.rows(), count);
    for (std::size_t i = 0; i < count; ++i) {
      result.hits(query, i) = merged[i].hit;
      result.hits(query, i).row = joined_row(merged[i].part, merged[i].hit);
      result.places.push_back({parts_[merged[i].part].get(), merged[i].hit.row});
    }
  }
  return result;
}

std::size_t Instalments::joined_row(std::size_t part, Hit hit) const {
  const std::string& label = parts_[part]->gallery.people()[hit.person];
  std::size_t row = hit.row;
  for (std::size_t other = 0; other < parts_.size(); ++other) {
    if (other == part) continue;
    const Gallery& gallery = parts_[other]->gallery;
    const auto same = std::ranges::equal_range(gallery.people(), label, natural_less);
    row += gallery.starts()[(other < part ? same.end() : same.begin()) - gallery.people().begin()];
  }
  return row;
}

}  // namespace facespace
