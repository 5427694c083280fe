#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/matrix.hpp"

// Nearly all of an OpenCV model file is its matrices' numbers, which cv::FileStorage reads slowly.
namespace facespace {

/// Takes the numbers out of a file's text, which must outlive it.
class NumberLists {
 public:
  explicit NumberLists(std::string_view text);

  /// The text with each matrix's `data` replaced by the position of its list.
  [[nodiscard]] const std::string& outline() const { return outline_; }

  /// The numbers of a list in one or more `rows`. None if there is no such list, it was taken before, it holds anything
  /// else, or the rows would differ in length.
  template <class T>
  [[nodiscard]] Matrix<T> take(std::size_t position, std::size_t rows);

 private:
  std::string outline_;
  std::vector<std::string_view> lists_;
};

}  // namespace facespace
