#pragma once

#include <span>
#include <vector>

#include "facespace/base/samples.hpp"

/// Vectorised steps on whole rows. Spans given together have one length.
namespace facespace {

[[nodiscard]] double dot(std::span<const double> a, std::span<const double> b);
/// target += factor x source.
void add_scaled(std::span<const double> source, double factor, std::span<double> target);
void scale(std::span<double> values, double factor);
/// Scales to unit length, unless all are zero, and returns the former length.
double normalize(std::span<double> values);

/// Subtracts the mean, and divides by the root of `damping` plus the sum of squares that is left.
void standardize(std::span<float> values, float damping);
/// The entry of largest magnitude. Among entries equal to rounding, the first.
[[nodiscard]] double peak(std::span<const float> values);
[[nodiscard]] double peak(std::span<const double> values);

/// sums += each row of `samples`. Exact for 8-bit samples.
void add_rows(SamplesView samples, std::span<double> sums);
/// The same on all threads, starting from zero.
[[nodiscard]] std::vector<double> column_sums(SamplesView samples);

}  // namespace facespace
