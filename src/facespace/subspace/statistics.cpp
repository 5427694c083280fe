#include "facespace/subspace/statistics.hpp"

#include <array>
#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/statistics_parts.hpp"

namespace facespace {
namespace {

using StatisticsParts = Statistics::Parts;
using KeptRows = StatisticsParts::Rows;
using KeptSums = StatisticsParts::Sums;

/// Where each of `names` stands among the sorted `all`. Samples without names have the one class 0.
std::vector<std::uint32_t> places_among(std::span<const std::string> names, std::span<const std::string> all) {
  std::vector<std::uint32_t> places(std::max<std::size_t>(names.size(), 1));
  for (std::size_t c = 0; c < names.size(); ++c) places[c] = std::ranges::lower_bound(all, names[c]) - all.begin();
  return places;
}

std::vector<std::uint32_t> renumbered(std::span<const std::uint32_t> classes, std::span<const std::uint32_t> places) {
  std::vector<std::uint32_t> result(classes.size());
  std::ranges::transform(classes, result.begin(), [&](std::uint32_t c) { return places[c]; });
  return result;
}

/// The classes of `samples` in the order of their names, in a form that does not hold the samples yet.
StatisticsParts count_classes(const RowSource& samples, const Classes& classes) {
  if (samples.cols() == 0) throw DataError("the samples have no values; give at least one for each");
  StatisticsParts parts{.count = samples.rows(), .type = samples.type(), .names = classes.names};
  std::vector<std::uint32_t>& of_row = std::get<KeptRows>(parts.form).classes;
  if (classes.names.empty() && classes.of_row.empty()) {
    of_row.resize(samples.rows());
  } else {
    std::ranges::sort(parts.names);
    if (class_sizes(classes.of_row, samples.rows()).size() != classes.names.size() ||
        std::ranges::adjacent_find(parts.names) != parts.names.end()) {
      throw DataError("each class needs a name of its own, and each name a sample");
    }
    of_row = renumbered(classes.of_row, places_among(classes.names, parts.names));
  }
  parts.sizes = class_sizes(of_row, samples.rows());
  return parts;
}

void add_rows_to(KeptSums& sums, SamplesView rows, std::span<const std::uint32_t> classes) {
  sums.total.add(rows);
  if (sums.by_class.rows() > 1) return add_by_class(rows, classes, sums.by_class);
  std::ranges::copy(sums.total.sums, sums.by_class.data());
}

/// A side of a merge, with its classes' numbers in the result.
struct MergeSide {
  const StatisticsParts& parts;
  std::vector<std::uint32_t> places;
};

KeptRows merge_rows(std::span<const MergeSide> sides) {
  KeptRows all;
  std::vector<SamplesView> samples;
  for (const auto& [parts, places] : sides) {
    const auto& rows = std::get<KeptRows>(parts.form);
    samples.push_back(rows.samples);
    std::ranges::copy(renumbered(rows.classes, places), std::back_inserter(all.classes));
  }
  all.samples = stack_rows(samples);
  return all;
}

KeptSums merge_sums(std::span<const MergeSide> sides, std::size_t classes, std::size_t dimensions) {
  KeptSums all{ScatterSums(dimensions), {classes, dimensions}};
  for (const auto& [parts, places] : sides) {
    if (const auto* rows = std::get_if<KeptRows>(&parts.form)) {
      add_rows_to(all, rows->samples, renumbered(rows->classes, places));
    } else {
      const auto& sums = std::get<KeptSums>(parts.form);
      all.total.add(sums.total);
      add_by_class(sums.by_class, places, all.by_class);
    }
  }
  return all;
}

/// A class on both sides adds (n1 n2 / n) d dᵀ to the within-class scatter, where d is the difference of its
/// means.
ScatterRoots merge_roots(std::span<const MergeSide> sides, std::size_t classes, std::size_t dimensions) {
  ScatterRoots all{.means = {classes, dimensions}};
  std::vector<double> sizes(classes);
  std::vector<Samples> within;
  for (const auto& [parts, places] : sides) {
    ScatterRoots roots = parts.roots();
    within.push_back(roots.within);
    all.dropped.within += roots.dropped.within;
    all.dropped.between += roots.dropped.between;
    for (std::size_t c = 0; c < places.size(); ++c) {
      const double before = sizes[places[c]];
      const double share = parts.sizes[c] / (sizes[places[c]] += parts.sizes[c]);
      auto d = Matrix<double>::copy_of(roots.means.view().middle_rows(c, 1));
      add_scaled(all.means.row(places[c]), -1, d.values());
      add_scaled(d.values(), share, all.means.row(places[c]));
      scale(d.values(), std::sqrt(before * share));
      if (before != 0) within.emplace_back(std::move(d));
    }
  }
  all.within = stack_rows(std::vector<SamplesView>(within.begin(), within.end()));
  if (all.within.rows() == 0) all.within = Matrix<double>(0, dimensions);
  return all;
}

void require_mergeable(const StatisticsParts& a, const StatisticsParts& b) {
  if (a.type.cols() != b.type.cols()) {
    throw DataError(std::format("samples of {} and of {} values cannot be merged; give them one length", a.type.cols(),
                                b.type.cols()));
  }
  if (a.names.empty() != b.names.empty())
    throw DataError("only one side of the merge has classes; label both, or neither");
}

}  // namespace

Matrix<double> Statistics::Parts::means() const {
  if (const auto* rows = std::get_if<Rows>(&form)) return class_means(rows->samples, rows->classes, sizes);
  if (const auto* sums = std::get_if<Sums>(&form))
    return means_of(Matrix<double>::copy_of(sums->by_class.view()), sizes);
  return std::get<Factors>(form).roots().means;
}

ScatterRoots Statistics::Parts::roots() const {
  if (const auto* factors = std::get_if<Factors>(&form)) return factors->roots();
  Matrix<double> centres = means();
  if (const auto* rows = std::get_if<Rows>(&form)) {
    Matrix<double> within = rows->samples.to<double>();
    for (std::size_t i = 0; i < count; ++i) add_scaled(centres.row(rows->classes[i]), -1, within.row(i));
    return {std::move(within), std::move(centres)};
  }
  Moments moments = std::get<Sums>(form).total.moments();
  const Matrix<double> between = between_root(less_mean(means(), moments.mean), sizes);
  const double rounding = 1e-15 * trace(moments.matrix);
  multiply<double>(transposed(between), between, moments.matrix, Update::subtract);
  return {root_of(leading_eigenpairs(moments.matrix, {.floor = rounding})), std::move(centres)};
}

Statistics::Statistics() : Statistics(Parts{}) {}
Statistics::Statistics(Parts parts) : parts_(std::make_shared<Parts>(std::move(parts))) {}

Statistics Statistics::of(const Samples& samples, const Classes& classes) {
  if (samples.rows() == 0 || samples.rows() >= samples.cols()) return streamed(samples, classes);
  Parts parts = count_classes(samples, classes);
  require_usable(samples, 0);
  std::get<KeptRows>(parts.form).samples = samples.owner() ? samples : stack_rows(std::array<SamplesView, 1>{samples});
  return Statistics(std::move(parts));
}

Statistics Statistics::streamed(const RowSource& samples, const Classes& classes) {
  if (samples.rows() == 0) return {};
  if (samples.rows() < samples.cols()) return of(samples.columns(0, samples.cols()), classes);
  Parts parts = count_classes(samples, classes);
  const std::span<const std::uint32_t> of_row = std::get<KeptRows>(parts.form).classes;
  KeptSums sums{ScatterSums(samples.cols()), {parts.sizes.size(), samples.cols()}};
  samples.for_each([&](std::size_t first, SamplesView batch) {
    add_rows_to(sums, batch, of_row.subspan(first, batch.rows()));
    if (!std::isfinite(trace(sums.total.lower))) require_usable(batch, first);
  });
  parts.form = std::move(sums);
  return Statistics(std::move(parts));
}

Statistics Statistics::merged(const Statistics& other) const {
  const Parts& a = *parts_;
  const Parts& b = *other.parts_;
  if (a.count == 0 || b.count == 0) return a.count == 0 ? other : *this;
  require_mergeable(a, b);
  const bool a_rounds_more = a.type.as<float>() != nullptr || b.type.as<std::uint8_t>() != nullptr;
  Parts all{.count = a.count + b.count, .type = a_rounds_more ? a.type : b.type};
  std::ranges::set_union(a.names, b.names, std::back_inserter(all.names));
  const std::array<MergeSide, 2> sides{{{a, places_among(a.names, all.names)}, {b, places_among(b.names, all.names)}}};
  all.sizes.resize(std::max<std::size_t>(all.names.size(), 1));
  for (const auto& [parts, places] : sides) {
    for (std::size_t c = 0; c < places.size(); ++c) all.sizes[places[c]] += parts.sizes[c];
  }
  const std::size_t dimensions = all.type.cols();
  if (std::holds_alternative<Factors>(a.form) || std::holds_alternative<Factors>(b.form)) {
    all.form = Factors::of(merge_roots(sides, all.sizes.size(), dimensions), all.sizes, 1);
  } else if (all.count < dimensions) {
    all.form = merge_rows(sides);
  } else {
    all.form = merge_sums(sides, all.sizes.size(), dimensions);
  }
  return Statistics(std::move(all));
}

Statistics Statistics::compacted(double share) const {
  if (!(share > 0 && share <= 1)) {
    throw OptionError(std::format("the share to keep is {}; give one above 0 and up to 1, such as 0.99", share));
  }
  const Parts& parts = *parts_;
  if (parts.count == 0) return *this;
  return Statistics(
      {parts.count, parts.type, parts.names, parts.sizes, Factors::of(parts.roots(), parts.sizes, share)});
}

std::size_t Statistics::count() const { return parts_->count; }
std::span<const std::string> Statistics::names() const { return parts_->names; }
std::span<const double> Statistics::sizes() const { return parts_->sizes; }
Matrix<double> Statistics::means() const { return parts_->means(); }

Loss Statistics::loss() const {
  const auto* factors = std::get_if<Factors>(&parts_->form);
  if (factors == nullptr) return {};
  const auto share = [](double part, double all) { return part > 0 ? part / all : 0; };
  const Loss traces = factors->traces(parts_->sizes);
  return {share(factors->dropped.within, traces.within), share(factors->dropped.between, traces.between)};
}

}  // namespace facespace
