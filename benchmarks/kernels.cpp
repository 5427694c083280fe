// The main kernels as shares of what this machine can do, with each instruction set that it has.

#include <chrono>
#include <functional>
#include <print>

#include "facespace/base/parallel.hpp"
#include "facespace/base/random.hpp"
#include "facespace/linalg/point_sketch.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/projector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "facespace/linalg/multiply_add-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facespace::HWY_NAMESPACE {

/// Does nothing but independent multiply-adds in registers, and returns how many.
template <class Step>
double spin(std::size_t rounds) {
  constexpr std::size_t kChains = 10;
  const hn::ScalableTag<typename Step::Lane> tag;
  static volatile typename Step::Lane opaque = 0;
  typename Step::Vector sums[kChains];
  for (auto& sum : sums) sum = hn::Set(tag, opaque);
  const auto factor = hn::Set(tag, opaque);
  for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 10
    for (auto& sum : sums) sum = Step::apply(sum, factor, sum);
  }
  for (const auto& sum : sums) opaque = hn::GetLane(sum);
  return static_cast<double>(rounds * kChains * sizeof(factor) / sizeof(typename Step::Value));
}

double spin_floats(std::size_t rounds) { return spin<RealStep<float>>(rounds); }
double spin_doubles(std::size_t rounds) { return spin<RealStep<double>>(rounds); }
double spin_words(std::size_t rounds) { return spin<Int16Step>(rounds); }
double spin_bytes(std::size_t rounds) {
#if HWY_TARGET == HWY_AVX3_DL
  return spin<ByteStep>(rounds);
#else
  return spin<Int16Step>(rounds);
#endif
}

/// Reads four distant streams at once, as one alone does not fill the memory bus.
float read_through(std::span<const float> values) {
  const hn::ScalableTag<float> tag;
  const std::size_t quarter = values.size() / 4;
  auto sum = hn::Zero(tag);
  for (std::size_t i = 0; i < quarter; i += hn::Lanes(tag)) {
    const float* at = &values[i];
    sum = sum + ((hn::Load(tag, at) + hn::Load(tag, at + quarter)) +
                 (hn::Load(tag, at + 2 * quarter) + hn::Load(tag, at + 3 * quarter)));
  }
  return hn::GetLane(sum);
}

}  // namespace facespace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facespace {

HWY_EXPORT(spin_floats);
HWY_EXPORT(spin_doubles);
HWY_EXPORT(spin_words);
HWY_EXPORT(spin_bytes);
HWY_EXPORT(read_through);

namespace {

/// The best of a few runs, in 10^9 a second.
double rate_of(double amount, const std::function<void()>& work) {
  double best = 0;
  for (int run = 0; run < 7; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::max(best, amount / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best / 1e9;
}

double arithmetic_limit(double (*spin)(std::size_t)) {
  constexpr std::size_t kRounds = 10'000'000;
  const std::size_t threads = thread_count();
  return rate_of(spin(kRounds) * threads, [&] { parallel_for(threads, [&](std::size_t) { spin(kRounds); }); });
}

template <class T>
Matrix<T> noise(std::size_t rows, std::size_t cols) {
  Random random(1);
  Matrix<T> values(rows, cols);
  for (T& value : values.values()) value = static_cast<T>(255 * random.uniform());
  return values;
}

void print_share(std::string_view kernel, std::string_view unit, double rate, double limit) {
  std::print("| {} | {} | {:.0f} {} | {:.0f} | {:.0f}% |\n", kernel,
             hwy::TargetName(hwy::SupportedTargets() & -hwy::SupportedTargets()), rate, unit, limit,
             100 * rate / limit);
}

template <class Real>
void time_product(std::string_view kernel, double (*spin)(std::size_t)) {
  constexpr std::size_t kSide = 1536;
  const Matrix<Real> factor = noise<Real>(kSide, kSide);
  Matrix<Real> out(kSide, kSide);
  print_share(kernel, "GMAC/s", rate_of(kSide * kSide * kSide, [&] { multiply<Real>(factor, factor, out); }),
              arithmetic_limit(spin));
}

void time_pixel_kernels() {
  const Matrix<std::uint8_t> pixels = noise<std::uint8_t>(2000, 10'000);
  Matrix<double> gram(pixels.rows(), pixels.rows());
  print_share("Exact Gram matrix of pixels", "GMAC/s",
              rate_of(static_cast<double>(gram.size() * pixels.cols()) / 2, [&] { exact_gram(pixels, false, gram); }),
              arithmetic_limit(HWY_DYNAMIC_DISPATCH(spin_bytes)));
  const std::vector<double> mean(pixels.cols(), 127);
  const Matrix<float> basis = noise<float>(150, pixels.cols());
  const Projector projector(mean, basis, true);
  Matrix<float> coefficients(pixels.rows(), basis.rows());
  print_share(
      "Projecting pixels", "GMAC/s",
      rate_of(static_cast<double>(pixels.size() * basis.rows()), [&] { projector.project(pixels, coefficients); }),
      arithmetic_limit(HWY_DYNAMIC_DISPATCH(spin_words)));
}

void time_scan(const PointSketch& sketch, const Matrix<float>& points) {
  const std::span<const float> values = points.values();
  const double limit = rate_of(static_cast<double>(values.size_bytes()), [&] {
    parallel_ranges(values.size(), 1U << 20, [&](std::size_t begin, std::size_t end) {
      static thread_local volatile float opaque = 0;
      opaque = opaque + HWY_DYNAMIC_DISPATCH(read_through)(values.subspan(begin, end - begin));
    });
  });
  const auto scan = [&] { std::ignore = sketch.lower_bounds(points.view().middle_rows(0, 1)); };
  print_share("Scanning a large gallery", "GB/s", rate_of(static_cast<double>(points.size()), scan), limit);
}

}  // namespace
}  // namespace facespace

int main() {
  using namespace facespace;
  const Matrix<float> points = noise<float>(1U << 21, 128);
  std::print("| Kernel | Instructions | Rate | Limit | Share |\n|---|---|---|---|---|\n");
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (target == HWY_SSSE3 || target == HWY_AVX3) continue;
    hwy::SetSupportedTargetsForTest(target);
    time_product<float>("Product of floats", HWY_DYNAMIC_DISPATCH(spin_floats));
    time_product<double>("Product of doubles", HWY_DYNAMIC_DISPATCH(spin_doubles));
    time_pixel_kernels();
    const auto rows = [&](std::size_t first, std::size_t count) {
      return Samples(points.view().middle_rows(first, count), nullptr);
    };
    time_scan(PointSketch(points.rows(), points.cols(), rows), points);
  }
}
#endif
