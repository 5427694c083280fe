#include "facespace/linalg/krylov.hpp"

#include <cmath>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/random.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"

namespace facespace {
namespace {

constexpr std::size_t kMostProducts = 500;
/// Vectors beyond those wanted, which widen the gap that sets the rate of convergence.
constexpr std::size_t kSpareVectors = 32;
constexpr std::size_t kNarrowestSolve = 96;
/// Besides the basis and its image, this many blocks are alive at once.
constexpr std::size_t kWorkingBlocks = 3;
constexpr std::size_t kFewestBasisBlocks = 3;

[[noreturn]] void fail_to_converge(std::string_view cure) {
  throw DataError(std::format("the solver did not converge in {} passes; {}", kMostProducts, cure));
}

void fill_randomly(std::span<double> values, Random& random) {
  for (double& value : values) value = random.uniform(-1, 1);
}

double longest_row(ConstView<double> rows) {
  double square = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) square = std::max(square, dot(rows.row(i), rows.row(i)));
  return std::sqrt(square);
}

/// The mixes of some rows that are orthonormal, given their inner products.
Matrix<double> orthonormal_mixes(ConstView<double> inner_products, double floor) {
  if (inner_products.rows() == 0) return {};
  Eigenpairs pairs = dense_eigenpairs(inner_products, {.floor = floor});
  for (std::size_t i = 0; i < pairs.values.size(); ++i) scale(pairs.vectors.row(i), 1 / std::sqrt(pairs.values[i]));
  return std::move(pairs.vectors);
}

/// An orthonormal basis of what `rows` add to the orthonormal `basis`; it may have fewer rows.
Matrix<double> new_directions(Matrix<double> rows, ConstView<double> basis) {
  for (int round = 0; round < 2 && rows.rows() != 0; ++round) {
    for (std::size_t i = 0; i < rows.rows(); ++i) normalize(rows.row(i));
    if (basis.rows() != 0) multiply<double>(product(rows, transposed(basis)), basis, rows, Update::subtract);
    rows = product(orthonormal_mixes(product(rows, transposed(rows)), 1e-13), rows);
  }
  return rows;
}

/// An orthonormal basis Q together with Q A.
class SearchSpace {
 public:
  SearchSpace(std::size_t capacity, std::size_t n)
      : basis_(Matrix<double>::uninitialized(capacity, n)), image_(Matrix<double>::uninitialized(capacity, n)) {}

  [[nodiscard]] ConstView<double> basis() const { return basis_.view().middle_rows(0, size_); }
  [[nodiscard]] ConstView<double> image() const { return image_.view().middle_rows(0, size_); }

  void grow(Matrix<double> rows, const Operator& apply) {
    rows = new_directions(std::move(rows), basis());
    if (rows.rows() == 0) return;
    std::ranges::copy(rows.values(), basis_.row(size_).data());
    const Matrix<double> image = apply(rows);
    std::ranges::copy(image.values(), image_.row(size_).data());
    size_ += rows.rows();
  }

  /// Keeps only these orthonormal mixes of the basis.
  void restart(ConstView<double> mixes) {
    for (Matrix<double>* rows : {&basis_, &image_}) {
      const Matrix<double> mixed = product(mixes, rows->view().middle_rows(0, size_));
      std::ranges::copy(mixed.values(), rows->data());
    }
    size_ = mixes.rows();
  }

  /// A v - λ v for the first `count` Ritz pairs.
  [[nodiscard]] Matrix<double> residuals(const Eigenpairs& ritz, std::size_t count) const {
    auto mixes = Matrix<double>::copy_of(ritz.vectors.view().middle_rows(0, count));
    Matrix<double> result = product(mixes, image());
    for (std::size_t i = 0; i < count; ++i) scale(mixes.row(i), ritz.values[i]);
    multiply<double>(mixes, basis(), result, Update::subtract);
    return result;
  }

 private:
  Matrix<double> basis_;
  Matrix<double> image_;
  std::size_t size_ = 0;
};

/// Moves the residuals that are too long to the top, drops the others, and tells whether one of the first
/// `wanted` was among them.
bool keep_unconverged(Matrix<double>& residuals, std::span<const double> values, std::size_t wanted, double tolerance) {
  std::size_t kept = 0;
  bool unconverged = false;
  for (std::size_t i = 0; i < residuals.rows(); ++i) {
    if (std::sqrt(dot(residuals.row(i), residuals.row(i))) <= tolerance * values[i] + 1e-12 * values[0]) continue;
    unconverged |= i < wanted;
    if (kept != i) std::ranges::copy(residuals.row(i), residuals.row(kept).begin());
    ++kept;
  }
  residuals.keep_rows(kept);
  return unconverged;
}

}  // namespace

std::size_t krylov_eigenpairs_room(std::size_t count) {
  return (2 * kFewestBasisBlocks + kWorkingBlocks) * (count + kSpareVectors);
}

std::size_t krylov_solve_room(std::size_t count) { return 6 * std::max(count, kNarrowestSolve); }

Eigenpairs krylov_eigenpairs(const Operator& apply, std::size_t n, const EigenRequest& request, std::size_t room) {
  const std::size_t widest = std::min(room / (2 * kFewestBasisBlocks + kWorkingBlocks), request.count + kSpareVectors);
  // Past a dozen blocks a larger basis saves few products.
  const std::size_t capacity = std::min((room - kWorkingBlocks * widest) / 2, 12 * widest);
  SearchSpace space(capacity, n);
  Random random(1);
  Matrix<double> next;
  std::size_t width = request.sum ? std::min(widest, 4 * kSpareVectors) : widest;
  for (std::size_t products = 0; products < kMostProducts; ++products) {
    if (next.rows() == 0) {
      next = Matrix<double>::uninitialized(width, n);
      fill_randomly(next.values(), random);
    }
    space.grow(std::move(next), apply);
    const std::size_t size = space.basis().rows();
    Eigenpairs ritz = dense_eigenpairs(product(space.basis(), transposed(space.image())), {.count = 2 * widest});
    const std::size_t wanted = request.wanted(ritz.values, n);
    width = std::min(wanted + kSpareVectors, widest);
    next = space.residuals(ritz, std::min(width, ritz.values.size()));
    if (!keep_unconverged(next, ritz.values, wanted, request.tolerance)) {
      if (wanted > width) {
        throw DataError(
            std::format("that share of the variance takes more than {} components, which is all that fit in "
                        "memory; ask for fewer, or allow more memory",
                        widest));
      }
      // If every vector so far is wanted, more may lie outside the space.
      if (wanted < size || wanted == request.count || size == n) {
        ritz.values.resize(wanted);
        return {std::move(ritz.values), product(ritz.vectors.view().middle_rows(0, wanted), space.basis())};
      }
      next = {};
    }
    if (size + width > capacity) space.restart(ritz.vectors);
  }
  fail_to_converge("ask for fewer components, or allow more memory");
}

Matrix<double> krylov_solve(const Operator& apply, ConstView<double> rows, double tolerance) {
  // Further, random right-hand sides deflate the largest eigenvalues sooner.
  auto residuals = Matrix<double>::uninitialized(std::max(rows.rows(), kNarrowestSolve), rows.cols());
  Random random(1);
  fill_randomly(residuals.values(), random);
  for (std::size_t i = 0; i < rows.rows(); ++i) std::ranges::copy(rows.row(i), residuals.row(i).begin());
  const double allowed = tolerance * longest_row(rows);
  Matrix<double> solution(rows.rows(), rows.cols());
  auto directions = Matrix<double>::copy_of(residuals.view());
  for (std::size_t products = 0; products < kMostProducts; ++products) {
    directions = new_directions(std::move(directions), {});
    Matrix<double> image = apply(directions);
    const Matrix<double> mixes = orthonormal_mixes(product(directions, transposed(image)), 0);
    directions = product(mixes, directions);
    image = product(mixes, image);
    const Matrix<double> steps = product(residuals, transposed(directions));
    multiply<double>(steps.view().middle_rows(0, rows.rows()), directions, solution, Update::add);
    multiply<double>(steps, image, residuals, Update::subtract);
    if (longest_row(residuals.view().middle_rows(0, rows.rows())) <= allowed) return solution;
    auto next = Matrix<double>::copy_of(residuals.view());
    multiply<double>(product(residuals, transposed(image)), directions, next, Update::subtract);
    directions = std::move(next);
  }
  fail_to_converge("raise the shrinkage, or allow more memory");
}

}  // namespace facespace
