#include "facespace/base/samples.hpp"

#include <bit>

#include "facespace/base/hash.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/scratch.hpp"

namespace facespace {
namespace {

template <class T>
Samples stack_as(std::span<const SamplesView> parts) {
  std::size_t rows = 0;
  std::size_t cols = 0;
  for (const SamplesView& part : parts) {
    rows += part.rows();
    cols = part.rows() != 0 ? part.cols() : cols;
  }
  auto result = Matrix<T>::uninitialized(rows, cols);
  std::size_t first = 0;
  for (const SamplesView& part : parts) {
    part.visit([&](auto source) {
      parallel_ranges(source.rows(), grain_for(cols), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) std::ranges::copy(source.row(i), result.row(first + i).begin());
      });
    });
    first += part.rows();
  }
  return result;
}

template <class T>
bool any_has_type(std::span<const SamplesView> parts) {
  return std::ranges::any_of(parts, [](const SamplesView& part) { return part.rows() != 0 && part.as<T>(); });
}

template <class T>
std::size_t first_unusable_among(ConstView<T> view, std::size_t begin, std::size_t end) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
  constexpr auto kLimit = std::bit_cast<Bits>(static_cast<T>(limits::kMagnitude));
  for (std::size_t i = begin; i < end; ++i) {
    // Without their signs, numbers are in the order of their bits, with NaN last. This form vectorises well.
    Bits margins = 0;
    for (const T value : view.row(i)) margins |= kLimit - (std::bit_cast<Bits>(value) & ~kSign);
    if ((margins & kSign) != 0) return i;
    trim_scratch();
  }
  return view.rows();
}

}  // namespace

Samples select_rows(SamplesView samples, std::span<const std::size_t> rows) {
  return samples.visit([&]<class T>(ConstView<T> source) {
    auto result = Matrix<T>::uninitialized(rows.size(), source.cols());
    parallel_ranges(rows.size(), grain_for(source.cols()), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        std::ranges::copy(source.row(rows[i]), result.row(i).begin());
        trim_scratch();
      }
    });
    return Samples(std::move(result));
  });
}

Samples stack_rows(std::span<const SamplesView> parts) {
  if (any_has_type<double>(parts)) return stack_as<double>(parts);
  return any_has_type<float>(parts) ? stack_as<float>(parts) : stack_as<std::uint8_t>(parts);
}

std::vector<std::uint64_t> fingerprints(SamplesView samples) {
  std::vector<std::uint64_t> result(samples.rows());
  samples.visit([&](auto view) {
    parallel_ranges(view.rows(), grain_for(view.cols()), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) result[i] = XXH3_64bits(view.row(i).data(), view.row(i).size_bytes());
    });
  });
  return result;
}

std::vector<std::size_t> draw_rows(std::span<const std::uint64_t> fingerprints, std::size_t count) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order(fingerprints.size());
  for (std::size_t row = 0; row < order.size(); ++row) order[row] = {fingerprints[row], row};
  std::vector<std::size_t> rows(std::min(count, order.size()));
  const auto end = order.begin() + std::ssize(rows);
  std::nth_element(order.begin(), end, order.end());
  std::sort(order.begin(), end);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = order[i].second;
  return rows;
}

std::size_t first_unusable_row(SamplesView samples) {
  return samples.visit([]<class T>(ConstView<T> view) {
    if constexpr (std::is_floating_point_v<T>) {
      const std::size_t grain = 8 * grain_for(view.cols());
      if (view.rows() <= grain) return first_unusable_among(view, 0, view.rows());
      std::vector<std::size_t> firsts(view.rows() / grain + 1, view.rows());
      parallel_ranges(view.rows(), grain, [&](std::size_t begin, std::size_t end) {
        firsts[begin / grain] = first_unusable_among(view, begin, end);
      });
      return std::ranges::min(firsts);
    } else {
      return view.rows();
    }
  });
}

}  // namespace facespace
