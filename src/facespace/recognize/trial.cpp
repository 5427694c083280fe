#include "facespace/recognize/trial.hpp"

#include "facespace/base/error.hpp"
#include "facespace/recognize/methods.hpp"

namespace facespace {
namespace {

std::shared_ptr<const Encoder> encoder_fitted_to(const TrainingSet& part, const Model& model) {
  std::vector<std::string> unused_notes;
  try {
    return method_row(*model.options.method).train(part, model.options, unused_notes);
  } catch (const DataError&) {  // This part of the gallery has no variance,
    return model.encoder;
  } catch (const OptionError&) {  // or fewer axes than are to be dropped.
    return model.encoder;
  }
}

}  // namespace

std::vector<std::size_t> draw_gallery(const TrainingSet& set, std::span<const std::uint64_t> prints, std::size_t most) {
  std::vector<std::size_t> rows = draw_rows(prints, prints.size());
  if (rows.size() <= most) return rows;
  const std::size_t usual_images = std::min<std::size_t>(rows.size() / set.person_count(), 5);
  std::size_t places = std::min(set.person_count(), most / usual_images);
  const std::size_t most_images = most / places;
  std::vector<std::size_t> taken(set.person_count());
  std::vector<std::size_t> drawn;
  for (const std::size_t row : rows) {
    std::size_t& own = taken[set.people[row]];
    if (own == most_images || (own == 0 && places == 0)) continue;
    places -= own++ == 0 ? 1 : 0;
    drawn.push_back(row);
  }
  return drawn;
}

std::vector<std::size_t> take_probes(std::vector<std::size_t>& rows, const TrainingSet& set, std::size_t keep) {
  constexpr std::size_t kMostProbes = 60;
  std::vector<std::size_t> allowed(set.person_count());
  for (const std::size_t row : rows) ++allowed[set.people[row]];
  for (std::size_t& count : allowed) count = count > keep ? std::max<std::size_t>(count / 5, 1) : 0;
  std::vector<std::size_t> probes;
  std::vector<std::size_t> rest;
  for (const std::size_t row : rows) {
    const bool take = probes.size() < kMostProbes && allowed[set.people[row]] > 0;
    allowed[set.people[row]] -= take ? 1 : 0;
    (take ? probes : rest).push_back(row);
  }
  rows = std::move(rest);
  return probes;
}

Trial::Trial(const Model& model, const TrainingSet& set, std::vector<std::size_t> rows, bool refit)
    : set_(set), rows_(std::move(rows)), encoder_(model.encoder) {
  std::ranges::sort(rows_);
  std::vector<std::uint32_t> people(rows_.size());
  for (std::size_t i = 1; i < rows_.size(); ++i) {
    people[i] = people[i - 1] + (set.people[rows_[i]] != set.people[rows_[i - 1]] ? 1 : 0);
  }
  starts_ = starts_of(people);
  if (refit) {
    const TrainingSet part{set.layout, select_rows(set.samples, rows_), people};
    encoder_ = encoder_fitted_to(part, model);
    index_ = encoder_->index(encoder_->encode(part.samples));
  } else {
    index_ = encoder_->index(rows_.size() == model.vectors.rows() ? model.vectors : select_rows(model.vectors, rows_));
  }
}

std::vector<Ranking> Trial::rank(std::span<const std::size_t> rows) const {
  if (rows.empty()) return {};
  const Samples queries = select_rows(set_.samples, rows);
  auto hits = Matrix<Hit>::uninitialized(rows.size(), std::min(kCohort + 2, starts_.size() - 1));
  std::vector<double> residuals(rows.size());
  index_->prepare(starts_);
  for_each_batch(rows.size(), [&](std::size_t begin, std::size_t end) {
    index_->search(queries.middle_rows(begin, end - begin), starts_, hits.view().middle_rows(begin, end - begin),
                   std::span(residuals).subspan(begin, end - begin));
  });
  for (Hit& hit : hits.values()) {
    hit.row = rows_[hit.row];
    hit.person = set_.people[hit.row];
  }
  std::vector<Ranking> rankings;
  for (std::size_t i = 0; i < rows.size(); ++i)
    rankings.push_back({rows[i], {std::from_range, hits.row(i)}, residuals[i]});
  return rankings;
}

}  // namespace facespace
