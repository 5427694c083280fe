#include <algorithm>
#include <format>
#include <set>

#include "facespace/base/progress.hpp"
#include "facespace/report/sections.hpp"

namespace facespace::report {
namespace {

// These keep a page to a few megabytes, however many misses there are.
constexpr std::size_t kMostCards = 1500;
constexpr std::size_t kMostPictures = 900;
constexpr std::size_t kCardsInView = 12;

using Misses = std::vector<const Outcome*>;

/// A miss that several draws repeat counts once.
Misses distinct_misses(const Result& result) {
  std::set<std::pair<std::size_t, std::size_t>> seen;
  Misses misses;
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.is_miss() && seen.emplace(outcome.image, outcome.nearest).second) misses.push_back(&outcome);
  }
  std::ranges::stable_sort(misses, {}, &Outcome::image);
  return misses;
}

/// How many misses of each result the page has room for.
std::size_t cards_each(std::span<const Misses> all, bool has_pictures) {
  for (std::size_t limit = kMostCards;; limit = limit * 3 / 4) {
    std::size_t cards = 0;
    std::set<std::size_t> pictures;
    for (const Misses& misses : all) {
      for (const Outcome* miss : spread(misses, limit)) {
        ++cards;
        if (has_pictures) pictures.insert({miss->image, miss->nearest, miss->own_nearest});
      }
    }
    if (cards <= kMostCards && pictures.size() <= kMostPictures) return limit;
  }
}

Fields face_of(const Evaluation& evaluation, Page& page, std::size_t image, const char* role, std::string detail) {
  const LabelledImage& named = evaluation.images[image];
  return {{"role", role},
          {"label", short_label(named.label)},
          {"source", short_path(named.source)},
          {"detail", std::move(detail)},
          {"classes", page.thumbnail(evaluation.crops, image, evaluation.layout, evaluation.options.training)}};
}

Fields card_of(const Evaluation& evaluation, Page& page, const Outcome& miss) {
  check_cancelled();
  const LabelledImage& image = evaluation.images[miss.image];
  return {
      {"file", short_file_name(image.source)},
      {"group", image.group ? short_label(evaluation.groups[*image.group]) : ""},
      {"faces", std::vector{face_of(evaluation, page, miss.image, "test", std::format("rank {}", *miss.rank)),
                            face_of(evaluation, page, miss.nearest, "taken for", std::format("{:.4g}", miss.distance)),
                            face_of(evaluation, page, miss.own_nearest, "own nearest",
                                    std::format("{:.4g}", miss.own_distance))}}};
}

std::vector<Fields> confusion_items(const Result& result) {
  constexpr std::size_t kListed = 8;
  std::vector<Fields> items;
  for (const Confusion& confusion : std::span(result.confusions).first(std::min(kListed, result.confusions.size()))) {
    items.push_back({{"label", short_label(confusion.label)},
                     {"taken_for", short_label(confusion.taken_for)},
                     {"count", to_text(confusion.count)}});
  }
  return items;
}

}  // namespace

std::string misses_section(const Evaluation& evaluation, Page& page) {
  const std::vector<std::size_t> featured = featured_results(evaluation);
  std::vector<Misses> all;
  all.reserve(featured.size());
  for (const std::size_t position : featured) all.push_back(distinct_misses(evaluation.results[position]));
  const std::size_t limit = cards_each(all, evaluation.layout.shape.has_value());

  std::vector<Fields> results;
  for (std::size_t i = 0; i < featured.size(); ++i) {
    const Result& result = evaluation.results[featured[i]];
    const Misses shown = spread(all[i], limit);
    const Misses in_view = spread(shown, kCardsInView);
    std::vector<Fields> cards;
    for (const Outcome* miss : shown) {
      cards.push_back(card_of(evaluation, page, *miss));
      cards.back().push_back({"in_view", std::ranges::count(in_view, miss) != 0});
    }
    const std::size_t errors = result.rank1.complement().count;
    results.push_back(
        {{"name", result.title()},
         {"errors", to_text(errors)},
         {"tested", to_text(result.rank1.total)},
         {"has_misses", errors != 0},
         {"confusions", confusion_items(result)},
         {"has_more", shown.size() > in_view.size()},
         {"more", shown.size() < all[i].size()
                      ? std::format("Show {} of {}, evenly spaced; --csv lists all", shown.size(), all[i].size())
                      : std::format("Show all {}", shown.size())},
         {"cards", std::move(cards)}});
  }
  return render("misses.html", {{"results", std::move(results)},
                                {"has_groups", !evaluation.groups.empty()},
                                {"has_pictures", evaluation.layout.shape.has_value()}});
}

}  // namespace facespace::report
