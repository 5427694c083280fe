#include "facespace/recognize/twins.hpp"

#include <algorithm>
#include <format>
#include <set>

namespace facespace {

void TwinTally::add(std::string_view label, std::string_view other, double margin) {
  ++tries_[label];
  if (margin <= 0) return;
  Matches& matches = matches_[{label, other}];
  ++matches.count;
  matches.margins += margin;
}

double TwinTally::margins(std::string_view label, std::string_view other) const {
  const auto found = matches_.find({label, other});
  return found != matches_.end() && 2 * found->second.count >= tries_.at(label) ? found->second.margins : 0;
}

bool TwinTally::are_twins(std::string_view a, std::string_view b) const {
  return margins(a, b) + margins(b, a) > least_margin_;
}

void TwinTally::note(std::vector<std::string>& notes) const {
  constexpr std::size_t kListed = 5;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (const auto& [pair, matches] : matches_) {
    if (are_twins(pair.first, pair.second)) pairs.insert(std::minmax(pair.first, pair.second));
  }
  for (std::size_t listed = 0; const auto& [a, b] : pairs) {
    if (listed++ == kListed) return notes.push_back(std::format("and {} more such pairs", pairs.size() - kListed));
    std::string text =
        std::format("'{}' and '{}' look like one person; if they are, join them by renaming one to the other", a, b);
    if (!std::ranges::contains(notes, text)) notes.push_back(std::move(text));
  }
}

}  // namespace facespace
