#include "facespace/features/lbp_gallery.hpp"

#include <algorithm>
#include <array>

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/features/lbp_kernels.hpp"

namespace facespace {
namespace {

/// The fast sum ends in a subtraction, so a distance under this share of the largest possible is worked out
/// again.
constexpr double kCloseShare = 1.0 / 32;

std::size_t round_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit * unit; }

bool fits_bytes(const LbpHistogram& histogram) {
  int misfits = 0;
  for (const float count : histogram.counts) {
    const int whole = static_cast<int>(std::min(count, 256.0F));
    misfits += static_cast<int>(whole > 255) | static_cast<int>(static_cast<float>(whole) != count);
  }
  return misfits == 0;
}

/// The first `kept` columns of `old`, then a column for each of `added`.
template <class T>
Matrix<T> side_by_side(SamplesView old, std::size_t kept, std::span<const LbpHistogram> added, std::size_t bins) {
  Matrix<T> counts(bins, round_up(kept + added.size(), kLbpLanes));
  old.visit([&](auto view) {
    for (std::size_t bin = 0; bin < view.rows(); ++bin) std::copy_n(&view(bin, 0), kept, &counts(bin, 0));
  });
  for (const LbpHistogram& histogram : added) {
    const MatrixView<T> column = counts.view().middle_cols(kept++, 1);
    const float* count = histogram.counts.data();
    for (const std::uint32_t bin : histogram.bins) column(bin, 0) = static_cast<T>(*count++);
  }
  return counts;
}

}  // namespace

LbpGallery::Block LbpGallery::Block::with(std::span<const LbpHistogram> added, std::size_t bins) const {
  const std::size_t kept = totals.size();
  Block block = *this;
  if (counts.as<float>() == nullptr && std::ranges::all_of(added, fits_bytes)) {
    block.counts = side_by_side<std::uint8_t>(counts, kept, added, bins);
  } else {
    block.counts = side_by_side<float>(counts, kept, added, bins);
  }
  block.scales.resize(block.counts.cols());
  for (const LbpHistogram& histogram : added) {
    block.scales[block.totals.size()] = histogram.scale;
    block.totals.push_back(histogram.total());
  }
  return block;
}

void LbpGallery::Block::compare(const LbpHistogram& query, double query_total, std::span<float> distances) const {
  // (a - b)^2 / (a + b) = b - 3a + 4a^2 / (a + b), and the last term is 0 in the query's empty bins.
  std::array<double, kLbpBlock> sums{};
  add_overlap_terms(query, counts, scales.data(), sums.data());
  for (std::size_t column = 0; column < totals.size(); ++column) {
    const double half = totals[column] - 3 * query_total + 4 * sums[column];
    const bool close = half < kCloseShare * (totals[column] + query_total);
    distances[column] = static_cast<float>(close ? exact_distance(query, column) : 2 * half);
  }
}

double LbpGallery::Block::exact_distance(const LbpHistogram& query, std::size_t column) const {
  double sum = 0;
  double shared = 0;
  counts.visit([&](auto view) {
    for (std::size_t i = 0; i < query.bins.size(); ++i) {
      const double a = query.share(i);
      const double b = static_cast<float>(view(query.bins[i], column)) * scales[column];
      sum += (a - b) * (a - b) / (a + b);
      shared += b;
    }
  });
  return 2 * (sum + std::max(0.0, totals[column] - shared));
}

LbpGallery::LbpGallery(const LbpOptions& options) : options_(options) { options.validate(); }

std::size_t LbpGallery::size() const {
  return blocks_.empty() ? 0 : (blocks_.size() - 1) * kLbpBlock + blocks_.back().totals.size();
}

void LbpGallery::add(std::size_t count, const Source& histogram_of) {
  if (count == 0) return;
  const std::size_t old_size = size();
  const std::size_t first = old_size / kLbpBlock;
  std::vector<Block> blocks = blocks_;
  blocks.resize(round_up(old_size + count, kLbpBlock) / kLbpBlock);
  Stage stage("indexing patterns", count);
  parallel_for(blocks.size() - first, [&](std::size_t offset) {
    const std::size_t index = first + offset;
    const std::size_t begin = std::max(index * kLbpBlock, old_size) - old_size;
    std::vector<LbpHistogram> added(std::min((index + 1) * kLbpBlock - old_size, count) - begin);
    parallel_for(added.size(), [&](std::size_t i) { added[i] = histogram_of(begin + i); });
    blocks[index] = blocks[index].with(added, options_.bins());
    stage.advance(added.size());
  });
  blocks_ = std::move(blocks);
}

void LbpGallery::add_pictures(std::span<const SamplesView> pictures) {
  add(pictures.size(), [&](std::size_t i) { return lbp_histogram(pictures[i], options_); });
}

void LbpGallery::add_histograms(SamplesView rows) {
  add(rows.rows(), [&](std::size_t row) { return lbp_histogram_in(rows, row, options_); });
}

Matrix<float> LbpGallery::histograms() const {
  auto shares = Matrix<float>::uninitialized(size(), options_.bins());
  parallel_for(size(), [&](std::size_t row) {
    const Block& block = blocks_[row / kLbpBlock];
    const std::size_t column = row % kLbpBlock;
    block.counts.visit([&](auto counts) {
      for (std::size_t bin = 0; bin < counts.rows(); ++bin) {
        shares(row, bin) = static_cast<float>(counts(bin, column)) * block.scales[column];
      }
    });
  });
  return shares;
}

void LbpGallery::compare_each(std::size_t count, const Source& histogram_of, MatrixView<float> distances) const {
  constexpr std::size_t kBatch = 32;  // Queries that pass over a block while it is in the cache.
  parallel_ranges(count, kBatch, [&](std::size_t first, std::size_t last) {
    std::vector<LbpHistogram> queries;
    std::vector<double> totals;
    for (std::size_t i = first; i < last; ++i) {
      totals.push_back(queries.emplace_back(histogram_of(i)).total());
    }
    const std::size_t grain = grain_for(queries.size() * options_.bins());
    parallel_ranges(blocks_.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        for (std::size_t i = 0; i < queries.size(); ++i) {
          blocks_[index].compare(queries[i], totals[i], distances.row(first + i).subspan(index * kLbpBlock));
        }
      }
    });
  });
}

void LbpGallery::compare(std::span<const SamplesView> pictures, MatrixView<float> distances) const {
  compare_each(pictures.size(), [&](std::size_t i) { return lbp_histogram(pictures[i], options_); }, distances);
}

void LbpGallery::compare_histograms(SamplesView rows, MatrixView<float> distances) const {
  compare_each(rows.rows(), [&](std::size_t row) { return lbp_histogram_in(rows, row, options_); }, distances);
}

}  // namespace facespace
