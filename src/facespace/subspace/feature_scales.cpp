#include "facespace/subspace/feature_scales.hpp"

#include <cmath>
#include <numeric>

namespace facespace {

bool may_rescale(const LdaOptions& options, SamplesView type, std::size_t count) {
  const bool pictures = type.as<std::uint8_t>() != nullptr && count < type.cols();
  return options.shrinkage.value_or(0) == 0 && !options.textbook && !pictures;
}

void add_squares(std::span<const double> row, double weight, std::span<double> sums) {
  for (std::size_t j = 0; j < row.size(); ++j) sums[j] += weight * row[j] * row[j];
}

Matrix<double> rescaled(SamplesView rows, std::span<const double> scales) {
  Matrix<double> result = rows.to<double>();
  scale_columns(result.view(), scales);
  return result;
}

std::vector<double> feature_scales(std::span<const double> scatters, std::span<const double> mean,
                                   ConstView<double> offsets, std::span<const double> counts) {
  constexpr double kEnoughKept = 0.85;  // Pixels of faces and digits keep over 0.9.
  constexpr double kRounding = 1e-12;
  const auto sum = [](std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); };
  const double count = sum(counts);
  std::vector<double> between(scatters.size());
  for (std::size_t c = 0; c < counts.size(); ++c) add_squares(offsets.row(c), counts[c], between);
  const double within = std::max(0.0, sum(scatters) - sum(between));
  const double ridge = kUsualShrinkage * within / static_cast<double>(scatters.size());
  const double by_chance = static_cast<double>(counts.size() - 1) / (count - 1);

  // A feature's power is the share of its scatter that lies between the classes, less what chance puts there.
  double power = 0;
  double kept = 0;
  std::vector<double> scales(scatters.size());
  for (std::size_t j = 0; j < scales.size(); ++j) {
    if (scatters[j] <= count * std::pow(kRounding * mean[j], 2)) continue;  // It is constant.
    const double own = std::max(0.0, between[j] / scatters[j] - by_chance - kRounding);
    power += own;
    kept += own * scatters[j] / (scatters[j] + ridge);
    scales[j] = 1 / std::sqrt(scatters[j]);
  }
  if (kept >= kEnoughKept * power) scales.clear();
  return scales;
}

std::vector<double> feature_scales(const RowSource& samples, std::span<const double> mean,
                                   std::span<const std::uint32_t> classes, std::span<const double> counts) {
  std::vector<double> scatters(mean.size());
  samples.for_each([&](std::size_t /*first*/, SamplesView batch) {
    batch.visit([&](auto rows) {
      for (std::size_t i = 0; i < rows.rows(); ++i) {
        const auto row = rows.row(i);
        for (std::size_t j = 0; j < row.size(); ++j) scatters[j] += (row[j] - mean[j]) * (row[j] - mean[j]);
      }
    });
  });
  return feature_scales(scatters, mean, less_mean(class_means(samples, classes, counts), mean), counts);
}

}  // namespace facespace
