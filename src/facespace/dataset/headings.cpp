#include "facespace/dataset/headings.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "facespace/base/error.hpp"
#include "facespace/dataset/numbers.hpp"

namespace facespace {

Headings::Headings(std::vector<std::string> names) {
  if (names.empty()) return;
  const std::optional<input::Numbered> first = input::numbered(names[0]);
  numbered_ = rising_ = first.has_value();
  for (std::size_t i = 0; first && numbered_ && i < names.size(); ++i) {
    const std::optional<input::Numbered> own = input::numbered(names[i]);
    numbered_ = own && own->word == first->word;
    rising_ = rising_ && own && numbered_ && own->number == first->number + i;
  }
  bare_ = first && numbered_ && first->word.empty();
  names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
}

bool Headings::operator==(const Headings& other) const {
  return names_ == other.names_ || std::ranges::equal(names(), other.names());
}

bool Headings::in_order_of(const Headings& wanted) const {
  if (!names_) return true;
  if (!wanted.names_) return rising_ || !bare_;
  // 0, 1, 2... is what pandas calls columns that have no names.
  if (!numbered_ && wanted.bare_ && wanted.rising_) return true;
  if (rising_ && (wanted.rising_ || (bare_ && !wanted.numbered_))) return true;
  return *this == wanted;
}

std::vector<std::size_t> Headings::positions_of(const Headings& wanted, const std::string& source) const {
  if (!wanted.names_) {
    throw DataError(
        source,
        "has numbered columns out of order, and the other vectors have no headings to match; put the columns in order");
  }
  const auto refuse = [&](std::string_view has, std::string_view name, std::string_view others) {
    throw DataError(
        source, std::format("has {} column '{}', which the other vectors {}; give every table the same headings", has,
                            name, others));
  };
  std::unordered_multimap<std::string_view, std::size_t> unused(names().size());
  for (const std::string& name : names()) unused.emplace(name, unused.size());
  std::vector<std::size_t> positions;
  for (const std::string& name : wanted.names()) {
    if (unused.count(name) != 1) refuse(unused.contains(name) ? "more than one" : "no", name, "have once");
    positions.push_back(unused.extract(name).mapped());
  }
  if (!unused.empty()) refuse("the", unused.begin()->first, "lack");
  return positions;
}

}  // namespace facespace
