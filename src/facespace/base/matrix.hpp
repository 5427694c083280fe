#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace facespace {

/// Borrowed row-major values. `stride` is the number of elements from one row to the next.
template <class T>
class MatrixView {
 public:
  using value_type = std::remove_const_t<T>;

  MatrixView() = default;
  MatrixView(T* data, std::size_t rows, std::size_t cols) : MatrixView(data, rows, cols, cols) {}
  MatrixView(T* data, std::size_t rows, std::size_t cols, std::size_t stride)
      : data_(data), rows_(rows), cols_(cols), stride_(stride) {}
  operator MatrixView<const T>() const { return {data_, rows_, cols_, stride_}; }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] T& operator()(std::size_t row, std::size_t col) const { return data_[row * stride_ + col]; }
  [[nodiscard]] std::span<T> row(std::size_t index) const { return {data_ + index * stride_, cols_}; }
  [[nodiscard]] MatrixView middle_rows(std::size_t first, std::size_t count) const {
    return {data_ + first * stride_, count, cols_, stride_};
  }
  [[nodiscard]] MatrixView middle_cols(std::size_t first, std::size_t count) const {
    return {data_ + first, rows_, count, stride_};
  }

 private:
  T* data_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
};

template <class T>
using ConstView = MatrixView<const T>;

namespace detail {
/// Cache-line aligned, and on huge pages when large. Throws std::bad_alloc.
void* allocate(std::size_t rows, std::size_t cols, std::size_t element_size);
struct Release {
  void operator()(void* memory) const noexcept;
};
}  // namespace detail

/// Owned, contiguous, row-major values. Moves only: a copy is spelled `Matrix<T>::copy_of(view)`.
template <class T>
class Matrix {
 public:
  using value_type = T;

  Matrix() = default;
  /// Filled with zeros.
  Matrix(std::size_t rows, std::size_t cols) : Matrix(uninitialized(rows, cols)) { std::fill_n(data(), size(), T{}); }
  [[nodiscard]] static Matrix uninitialized(std::size_t rows, std::size_t cols) {
    Matrix result;
    result.data_.reset(static_cast<T*>(detail::allocate(rows, cols, sizeof(T))));
    result.rows_ = rows;
    result.cols_ = cols;
    return result;
  }
  /// Converts each value as static_cast does.
  template <class U>
  [[nodiscard]] static Matrix copy_of(MatrixView<U> source) {
    Matrix result = uninitialized(source.rows(), source.cols());
    for (std::size_t i = 0; i < source.rows(); ++i) {
      std::copy_n(source.row(i).data(), source.cols(), result.row(i).data());
    }
    return result;
  }

  [[nodiscard]] auto view(this auto&& self) { return MatrixView(self.data(), self.rows_, self.cols_); }
  [[nodiscard]] ConstView<T> const_view() const { return view(); }
  operator MatrixView<T>() { return view(); }
  operator ConstView<T>() const { return view(); }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return cols_; }
  [[nodiscard]] std::size_t size() const { return rows_ * cols_; }
  [[nodiscard]] auto values(this auto&& self) { return std::span(self.data(), self.size()); }
  [[nodiscard]] auto& operator()(this auto&& self, std::size_t row, std::size_t col) { return self.view()(row, col); }
  [[nodiscard]] auto row(this auto&& self, std::size_t index) { return self.view().row(index); }

  /// Drops the rows from `count` on, without reallocating.
  void keep_rows(std::size_t count) { rows_ = std::min(rows_, count); }

 private:
  std::unique_ptr<T, detail::Release> data_;
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
};

/// A span or vector seen as a matrix of one row.
template <class Range>
[[nodiscard]] auto as_row(Range&& values) {
  return MatrixView(values.data(), 1, values.size());
}

}  // namespace facespace
