#include "facespace/recognize/gallery.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <unordered_map>

#include "facespace/base/error.hpp"
#include "facespace/base/unicode.hpp"
#include "facespace/dataset/guesses.hpp"
#include "facespace/dataset/natural_order.hpp"

namespace facespace {
namespace {

std::vector<Record> records_of(const Collection& collection, const Dataset& dataset) {
  std::vector<Record> records;
  records.reserve(dataset.entries.size());
  for (const std::size_t position : dataset.entries) {
    const Entry& entry = collection.entries[position];
    records.push_back({label_of(entry), entry.source, is_guess(entry)});
  }
  return records;
}

/// Fills `people` in order, and returns each record's person. Records that are in order already, as those of
/// a folder or of a model that was added to mostly are, need neither hashing nor sorting.
std::vector<std::uint32_t> number_people(std::span<const Record> records, std::vector<std::string>& people) {
  std::vector<const std::string*> labels;
  std::vector<std::uint32_t> numbers;
  numbers.reserve(records.size());
  for (const Record& record : records) {
    if (labels.empty() || natural_less(*labels.back(), record.label)) labels.push_back(&record.label);
    if (*labels.back() != record.label) break;
    numbers.push_back(labels.size() - 1);
  }
  const auto in_order = static_cast<std::ptrdiff_t>(labels.size());
  std::unordered_map<std::string_view, std::uint32_t> later;
  for (const Record& record : records.subspan(numbers.size())) {
    const auto [found, is_new] = later.try_emplace(record.label, labels.size());
    if (is_new) labels.push_back(&record.label);
    numbers.push_back(found->second);
  }

  std::vector<std::uint32_t> order(labels.size());
  std::ranges::iota(order, 0U);
  const auto by_label = [&](std::uint32_t a, std::uint32_t b) { return natural_less(*labels[a], *labels[b]); };
  std::stable_sort(order.begin() + in_order, order.end(), by_label);
  std::inplace_merge(order.begin(), order.begin() + in_order, order.end(), by_label);
  std::vector<std::uint32_t> person_of(labels.size());
  people.reserve(labels.size());
  for (const std::uint32_t number : order) {
    if (people.empty() || people.back() != *labels[number]) people.push_back(*labels[number]);
    person_of[number] = people.size() - 1;
  }
  for (std::uint32_t& number : numbers) number = person_of[number];
  return numbers;
}

}  // namespace

Gallery::Gallery(std::vector<Record> records, LabelKind kind, const Layout& layout, const Samples& crops)
    : label_kind_(kind), layout_(layout) {
  if (crops.rows() != 0 && (crops.rows() != records.size() || crops.cols() != layout.values)) {
    throw DataError(std::format("{} crops of {} values do not fit {} records of {}", crops.rows(), crops.cols(),
                                records.size(), layout.values));
  }
  for (Record& record : records) record.label = composed(std::move(record.label));
  Rows rows;
  const std::vector<std::uint32_t> person_of_record = number_people(records, rows.people);
  rows.starts.resize(rows.people.size() + 1);
  for (const std::uint32_t person : person_of_record) ++rows.starts[person + 1];
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.arrival.resize(records.size());
  rows.person_of_row.resize(records.size());
  std::vector<std::size_t> next_row = rows.starts;
  for (std::size_t position = 0; position < records.size(); ++position) {
    const std::size_t row = next_row[person_of_record[position]]++;
    rows.arrival[row] = position;
    rows.person_of_row[row] = person_of_record[position];
  }
  if (std::ranges::is_sorted(rows.arrival)) {
    rows.records = std::move(records);
  } else {
    rows.records.reserve(records.size());
    for (const std::size_t position : rows.arrival) rows.records.push_back(std::move(records[position]));
  }
  rows_ = std::make_shared<Rows>(std::move(rows));
  crops_ = in_row_order(crops);
}

Gallery::Gallery(const Collection& collection, const Dataset& dataset)
    : Gallery(records_of(collection, dataset), collection.label_kind, dataset.layout, dataset.samples) {}

std::optional<std::size_t> Gallery::find(std::string_view label) const {
  for (const std::string& spelling : {composed(std::string(label)), with_bytes_restored(label)}) {
    const auto found = std::ranges::lower_bound(people(), spelling, natural_less);
    if (found != people().end() && *found == spelling) return found - people().begin();
  }
  return std::nullopt;
}

std::vector<std::size_t> Gallery::rows_by_arrival() const {
  std::vector<std::size_t> rows(size());
  for (std::size_t row = 0; row < size(); ++row) rows[arrival()[row]] = row;
  return rows;
}

Samples Gallery::in_row_order(const Samples& arrived) const {
  if (arrived.rows() == 0) return {};
  return arrived.owner() && std::ranges::is_sorted(arrival()) ? arrived : select_rows(arrived, arrival());
}

Samples Gallery::in_arrival_order(const Samples& rows) const {
  return rows.rows() == 0 || std::ranges::is_sorted(arrival()) ? rows : select_rows(rows, rows_by_arrival());
}

Gallery Gallery::with_crops(Samples crops) const {
  Gallery result = *this;
  result.crops_ = std::move(crops);
  return result;
}

}  // namespace facespace
