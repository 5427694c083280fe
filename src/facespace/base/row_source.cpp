#include "facespace/base/row_source.hpp"

#include <format>
#include <optional>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace {
namespace {

constexpr double kUsualBatchBytes = 32 << 20;

SamplesView without_rows(SamplesView samples) {
  return samples.visit([]<class T>(ConstView<T> view) { return SamplesView(ConstView<T>(nullptr, 0, view.cols())); });
}

}  // namespace

RowSource::RowSource(std::size_t rows, Read read) : rows_(rows), read_(std::move(read)) {
  if (rows == 0) throw DataError("there are no samples; give at least one");
  type_ = without_rows(read_(0, 1));
  batch_rows_ = in_batches_of(kUsualBatchBytes).batch_rows_;
}

RowSource::RowSource(SamplesView samples)
    : rows_(samples.rows()),
      read_([samples](std::size_t first, std::size_t count) {
        return Samples(samples.middle_rows(first, count), nullptr);
      }),
      type_(without_rows(samples)),
      batch_rows_(rows_) {}

std::size_t RowSource::row_bytes() const {
  return type_.visit([]<class T>(ConstView<T> view) { return view.cols() * sizeof(T); });
}

RowSource RowSource::in_batches_of(double bytes) const {
  RowSource result = *this;
  result.batch_rows_ = static_cast<std::size_t>(std::max(1.0, bytes / std::max<double>(1, row_bytes())));
  return result;
}

void RowSource::for_each(const std::function<void(std::size_t, SamplesView)>& body) const {
  if (rows_ == 0) return;
  const auto stage = batch_rows_ < rows_ ? std::make_unique<Stage>("Streaming", rows_) : nullptr;
  for (std::size_t first = 0; first < rows_; first += batch_rows_) {
    const std::size_t count = std::min(batch_rows_, rows_ - first);
    const Samples batch = read_(first, count);
    const bool same_type = type_.visit([&]<class T>(ConstView<T>) { return batch.as<T>() != nullptr; });
    if (!same_type || batch.rows() != count || batch.cols() != cols()) {
      throw DataError(std::format("the batch from sample {} on is not {} x {} values of the first sample's type", first,
                                  count, cols()));
    }
    body(first, batch);
    if (stage) stage->advance(count);
  }
}

Samples RowSource::columns(std::size_t first, std::size_t count) const {
  return type_.visit([&]<class T>(ConstView<T>) {
    auto result = Matrix<T>::uninitialized(rows_, count);
    for_each([&](std::size_t row, SamplesView batch) {
      for (std::size_t i = 0; i < batch.rows(); ++i) {
        std::ranges::copy(batch.as<T>()->row(i).subspan(first, count), result.row(row + i).begin());
        trim_scratch();
      }
    });
    return Samples(std::move(result));
  });
}

}  // namespace facespace
