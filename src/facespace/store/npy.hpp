#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "facespace/base/samples.hpp"

/// NumPy's .npy format. Readers take any byte order and either axis order, and throw DataError naming
/// `source`.
namespace facespace {

struct NpyArray {
  std::vector<std::size_t> shape;
  /// shape[0] rows in C order. uint8 and float64 stay as they are, integers of 32 bits or more become double,
  /// and the other types float.
  Samples values;
  std::string dtype;  ///< Kind and bytes as in the file, without the byte order: "u1", "u2", "i8", "f4", "b1".
};

/// What precedes the values.
struct NpyHeader {
  std::vector<std::size_t> shape;
  std::string dtype;
  bool big_endian = false;
  bool fortran_order = false;
  std::size_t item_size = 0;
  std::size_t count = 0;   ///< The product of `shape`.
  std::size_t offset = 0;  ///< Where the values start.
};

/// Reads the header from `start`, the first bytes of an array that takes `total_size` bytes.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view start, std::size_t total_size, const std::string& source);
/// Also throws FileError.
[[nodiscard]] NpyHeader read_npy_header(const std::filesystem::path& path);

[[nodiscard]] NpyArray read_npy(const std::filesystem::path& path);

/// The values of an array of integers, whole floats or strings as exact text, for labels.
[[nodiscard]] std::vector<std::string> parse_npy_texts(std::string_view bytes, const std::string& source);

/// The header for little-endian values in C order.
[[nodiscard]] std::string npy_header(std::string_view dtype, std::span<const std::size_t> shape);
/// "u1", "f4" or "f8".
[[nodiscard]] std::string_view npy_dtype(SamplesView values);
/// A whole file. An empty `shape` stands for rows x cols.
[[nodiscard]] std::string to_npy(SamplesView values, std::span<const std::size_t> shape = {});

}  // namespace facespace
