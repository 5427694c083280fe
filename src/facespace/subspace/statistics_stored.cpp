#include <array>
#include <cmath>
#include <numeric>

#include "facespace/base/limits.hpp"
#include "facespace/subspace/statistics_parts.hpp"

namespace facespace {
namespace {

using StoredRows = Statistics::Parts::Rows;
using StoredSums = Statistics::Parts::Sums;

void put_matrix(Archive& archive, const std::string& name, const Matrix<double>& matrix) {
  archive.put(name, Matrix<double>::copy_of(matrix.view()));
}

Matrix<double> get_matrix(const Archive& archive, const std::string& name, std::size_t rows, std::size_t cols) {
  return Matrix<double>::copy_of(archive.view<double>(name, rows, cols));
}

std::vector<double> get_numbers(const Archive& archive, const std::string& name, std::size_t count) {
  std::vector<double> numbers = archive.numbers(name);
  Archive::expect(numbers.size() == count, name);
  return numbers;
}

void put_form(Archive& archive, const StoredRows& rows) {
  archive.put("rows", rows.samples);
  archive.put_numbers("rows.classes", std::vector<double>(rows.classes.begin(), rows.classes.end()));
}

void put_form(Archive& archive, const StoredSums& sums) {
  const Matrix<double>& lower = sums.total.lower;
  auto packed = Matrix<double>::uninitialized(lower.rows() * (lower.rows() + 1) / 2, 1);
  for (std::size_t i = 0; i < lower.rows(); ++i) std::copy_n(lower.row(i).data(), i + 1, &packed(i * (i + 1) / 2, 0));
  archive.put("sums.triangle", std::move(packed));
  archive.put_numbers("sums.total", sums.total.sums);
  archive.put_numbers("sums.whole", std::array{sums.total.whole ? 1.0 : 0.0});
  put_matrix(archive, "sums.by-class", sums.by_class);
}

void put_form(Archive& archive, const Factors& factors) {
  archive.put_numbers("factors.mean", factors.mean);
  archive.put_numbers("factors.within-values", factors.within.values);
  put_matrix(archive, "factors.within-axes", factors.within.vectors);
  put_matrix(archive, "factors.between-axes", factors.between_axes);
  put_matrix(archive, "factors.coordinates", factors.coordinates);
  archive.put_numbers("factors.dropped", std::array{factors.dropped.within, factors.dropped.between});
}

StoredRows get_rows(const Archive& archive, const Statistics::Parts& parts) {
  StoredRows rows{stack_rows(std::array<SamplesView, 1>{archive.array("rows")})};
  Archive::expect(rows.samples.rows() == parts.count && rows.samples.cols() == parts.type.cols() &&
                      parts.count < parts.type.cols() && first_unusable_row(rows.samples) == parts.count,
                  "rows");
  for (const double c : get_numbers(archive, "rows.classes", parts.count)) {
    Archive::expect(c >= 0 && c < static_cast<double>(parts.sizes.size()), "rows.classes");
    rows.classes.push_back(static_cast<std::uint32_t>(c));
  }
  return rows;
}

StoredSums get_sums(const Archive& archive, const Statistics::Parts& parts) {
  const std::size_t d = parts.type.cols();
  Archive::expect(parts.count >= d, "sizes");
  const ConstView<double> packed = archive.view<double>("sums.triangle", d * (d + 1) / 2, 1);
  StoredSums sums{ScatterSums(d), get_matrix(archive, "sums.by-class", parts.sizes.size(), d)};
  for (std::size_t i = 0; i < d; ++i) std::copy_n(&packed(i * (i + 1) / 2, 0), i + 1, sums.total.lower.row(i).data());
  sums.total.count = parts.count;
  sums.total.sums = get_numbers(archive, "sums.total", d);
  sums.total.whole = get_numbers(archive, "sums.whole", 1)[0] != 0;
  return sums;
}

Factors get_factors(const Archive& archive, const Statistics::Parts& parts) {
  const std::size_t d = parts.type.cols();
  const std::size_t between = archive.array("factors.between-axes").rows();
  const std::vector<double> values = archive.numbers("factors.within-values");
  const std::vector<double> dropped = get_numbers(archive, "factors.dropped", 2);
  Archive::expect(between <= d && values.size() <= d, "factors");
  return {get_numbers(archive, "factors.mean", d),
          {values, get_matrix(archive, "factors.within-axes", values.size(), d)},
          get_matrix(archive, "factors.between-axes", between, d),
          get_matrix(archive, "factors.coordinates", parts.sizes.size(), between),
          {dropped[0], dropped[1]}};
}

}  // namespace

Archive Statistics::to_archive() const {
  return (std::holds_alternative<StoredRows>(parts_->form) ? compacted(1) : *this).to_archive_with_samples();
}

Archive Statistics::to_archive_with_samples() const {
  Archive archive;
  archive.put_numbers("sizes", parts_->sizes);
  if (count() == 0) return archive;
  archive.put("type", {parts_->type, nullptr});
  archive.put_texts("names", parts_->names);
  std::visit([&](const auto& form) { put_form(archive, form); }, parts_->form);
  return archive;
}

Statistics Statistics::from_archive(const Archive& archive) {
  Parts parts{.names = archive.texts("names"), .sizes = archive.numbers("sizes")};
  if (parts.sizes.empty()) return {};
  const auto is_size = [](double size) { return size >= 1 && size <= limits::kMagnitude; };
  const double count = std::accumulate(parts.sizes.begin(), parts.sizes.end(), 0.0);
  Archive::expect(parts.sizes.size() == std::max<std::size_t>(parts.names.size(), 1) &&
                      std::ranges::is_sorted(parts.names) && std::ranges::all_of(parts.sizes, is_size) &&
                      is_size(count),
                  "sizes");
  parts.count = static_cast<std::size_t>(count);
  parts.type = RowSource(archive.array("type")).type();
  Archive::expect(parts.type.cols() != 0 && parts.type.cols() <= limits::kDimensions, "type");
  if (archive.has("rows")) {
    parts.form = get_rows(archive, parts);
  } else if (archive.has("sums.total")) {
    parts.form = get_sums(archive, parts);
  } else {
    parts.form = get_factors(archive, parts);
  }
  return Statistics(std::move(parts));
}

}  // namespace facespace
