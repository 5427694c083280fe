#include "facespace/channel/space.hpp"

#include <cmath>
#include <numeric>

#include "facespace/base/progress.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace::channel {

namespace {

/// Returns each sorted node's person, numbered from 0 without gaps.
std::vector<std::uint32_t> sort_by_name(std::vector<std::size_t>& nodes, std::span<const std::uint32_t> names) {
  std::ranges::stable_sort(nodes, {}, [&](std::size_t node) { return names[node]; });
  std::vector<std::uint32_t> people(nodes.size());
  for (std::size_t i = 1; i < nodes.size(); ++i)
    people[i] = people[i - 1] + (names[nodes[i]] != names[nodes[i - 1]] ? 1 : 0);
  return people;
}

}  // namespace

Space::Space(Samples samples, const Layout& layout, TrainOptions options)
    : samples_(std::move(samples)), layout_(layout), options_(std::move(options)) {
  options_.classifier = Classifier::nearest_image;
}

std::vector<std::size_t> Space::all_nodes() const {
  std::vector<std::size_t> nodes(size());
  std::ranges::iota(nodes, std::size_t{0});
  return nodes;
}

std::vector<std::size_t> Space::nodes_where(const std::function<bool(std::size_t)>& holds) const {
  std::vector<std::size_t> nodes = all_nodes();
  std::erase_if(nodes, std::not_fn(holds));
  return nodes;
}

bool Space::has_axes() const { return fits_gallery_closely(options_) || decides_with_residual(options_); }

bool Space::is_plain_pca() const {
  return options_.method == Method::eigenfaces && !fits_gallery_closely(options_) && !options_.variance &&
         options_.drop == 0 && options_.preprocess.learned_steps().empty();
}

void Space::skip_complete_pca() {
  if (is_plain_pca() && !options_.components) options_.method = Method::nearest;
}

bool Space::needs_labels() const {
  return options_.method == Method::fisherfaces ||
         std::ranges::count(options_.preprocess.learned_steps(), LearnedStep::Kind::lda, &LearnedStep::kind) != 0;
}

void Space::fit(std::vector<std::size_t> nodes, std::span<const std::uint32_t> names) {
  if (!has_axes() && encoder_) return;
  if (!has_axes()) nodes = all_nodes();
  std::vector<std::uint32_t> people(nodes.size());
  std::ranges::iota(people, 0);
  if (needs_labels()) people = sort_by_name(nodes, names);
  const bool whole = nodes.size() == size() && std::ranges::is_sorted(nodes);
  std::vector<std::string> unused_notes;
  index_.reset();
  const TrainingSet set{layout_, whole ? samples_ : select_rows(samples_, nodes), people};
  encoder_ = method_row(*options_.method).train(set, options_, unused_notes);
  memo_ = set.memo;
  vectors_ = encoder_->encode(samples_);
  index_ = encoder_->index(vectors_);
}

Space Space::subset(std::span<const std::size_t> nodes) const {
  Space part(select_rows(samples_, nodes), layout_, options_);
  part.encoder_ = encoder_;
  part.vectors_ = select_rows(vectors_, nodes);
  part.index_ = encoder_->index(part.vectors_);
  return part;
}

void Space::for_each_row(std::span<const std::size_t> nodes,
                         const std::function<void(std::size_t, std::span<const float>)>& visit) const {
  constexpr std::size_t kRowsAtOnce = 96;
  Stage stage("Following channels", nodes.size(), Stage::Inner::hidden);
  auto distances = Matrix<float>::uninitialized(kRowsAtOnce, size());
  for (std::size_t first = 0; first < nodes.size(); first += kRowsAtOnce) {
    const auto part = nodes.subspan(first, std::min(kRowsAtOnce, nodes.size() - first));
    for_each_batch(part.size(), [&](std::size_t begin, std::size_t end) {
      index_->compare(select_rows(samples_, part.subspan(begin, end - begin)),
                      distances.view().middle_rows(begin, end - begin));
    });
    for (std::size_t i = 0; i < part.size(); ++i) visit(part[i], distances.row(i));
    stage.advance(part.size());
  }
}

Matrix<Hit> Space::neighbours(std::span<const std::size_t> nodes, std::size_t count) const {
  count = std::min(count, size() - 1);
  const std::vector<std::size_t> starts = one_row_each(size());
  index_->prepare(starts);
  auto result = Matrix<Hit>::uninitialized(nodes.size(), count);
  for_each_batch(nodes.size(), [&](std::size_t begin, std::size_t end) {
    auto hits = Matrix<Hit>::uninitialized(end - begin, count + 1);
    index_->search(select_rows(samples_, nodes.subspan(begin, end - begin)), starts, hits, {});
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<Hit> found = hits.row(i - begin);
      std::ranges::stable_partition(found, [&](const Hit& hit) { return hit.row != nodes[i]; });
      std::ranges::copy(found.first(count), result.row(i).begin());
    }
  });
  return result;
}

Matrix<Hit> Space::nearest_people(std::span<const std::size_t> nodes, std::vector<std::size_t> targets,
                                  std::span<const std::uint32_t> names, std::size_t count) const {
  const std::vector<std::size_t> starts = starts_of(sort_by_name(targets, names));
  const std::unique_ptr<Index> index = encoder_->index(select_rows(vectors_, targets));
  index->prepare(starts);
  auto hits = Matrix<Hit>::uninitialized(nodes.size(), std::min(count, starts.size() - 1));
  for_each_batch(nodes.size(), [&](std::size_t begin, std::size_t end) {
    index->search(select_rows(samples_, nodes.subspan(begin, end - begin)), starts,
                  hits.view().middle_rows(begin, end - begin), {});
  });
  for (Hit& hit : hits.values()) hit.row = targets[hit.row];
  return hits;
}

}  // namespace facespace::channel
