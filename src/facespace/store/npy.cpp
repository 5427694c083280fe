#include "facespace/store/npy.hpp"

#include <re2/re2.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <fstream>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/join.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/options.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"

namespace facespace {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view kMagic = "\x93NUMPY";

struct Half {
  std::uint16_t bits;
  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    const float size = exponent == 31  ? INFINITY
                       : exponent == 0 ? std::ldexp(fraction, -24)
                                       : std::ldexp(fraction + 1024, exponent - 25);
    return (bits >> 15) != 0 ? -size : size;
  }
};

/// Calls `use(Stored{}, Kept{})` with the type in the file and the type that holds it in memory.
template <class Use>
auto with_types(const NpyHeader& header, const std::string& source, const Use& use) {
  const std::string& dtype = header.dtype;
  if (dtype == "u1" || dtype == "b1") return use(std::uint8_t{}, std::uint8_t{});
  if (dtype == "i1") return use(std::int8_t{}, float{});
  if (dtype == "u2") return use(std::uint16_t{}, float{});
  if (dtype == "i2") return use(std::int16_t{}, float{});
  if (dtype == "u4") return use(std::uint32_t{}, double{});
  if (dtype == "i4") return use(std::int32_t{}, double{});
  if (dtype == "u8") return use(std::uint64_t{}, double{});
  if (dtype == "i8") return use(std::int64_t{}, double{});
  if (dtype == "f2") return use(Half{}, float{});
  if (dtype == "f4") return use(float{}, float{});
  if (dtype == "f8") return use(double{}, double{});
  throw DataError(source, std::format("holds values of type {}; save integers or floats", dtype));
}

template <class Stored>
Stored item_at(const NpyHeader& header, std::string_view bytes, std::size_t index) {
  std::array<char, sizeof(Stored)> raw{};
  std::memcpy(raw.data(), bytes.data() + header.offset + index * sizeof(Stored), sizeof(Stored));
  if (header.big_endian) std::ranges::reverse(raw);
  return std::bit_cast<Stored>(raw);
}

/// Where the value at C-order position `index` lies in a Fortran-order array.
std::size_t fortran_position(std::span<const std::size_t> shape, std::size_t index) {
  std::size_t position = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    position = position * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return position;
}

/// Values that are usable as they lie are not copied, and keep the `owner` of the bytes alive.
NpyArray decode(std::string_view bytes, const std::string& source, const std::shared_ptr<const void>& owner) {
  const NpyHeader header = parse_npy_header(bytes, bytes.size(), source);
  if (header.count == 0) throw DataError(source, "is an empty array; save at least one value");
  const std::size_t rows = header.shape.empty() ? 1 : header.shape[0];
  const std::size_t cols = header.count / rows;
  Samples values = with_types(header, source, [&]<class Stored, class Kept>(Stored, Kept) {
    if (std::is_same_v<Stored, Kept> && !header.big_endian && !header.fortran_order &&
        header.offset % sizeof(Kept) == 0) {
      return Samples(ConstView<Kept>(reinterpret_cast<const Kept*>(&bytes[header.offset]), rows, cols), owner);
    }
    auto kept = Matrix<Kept>::uninitialized(rows, cols);
    parallel_ranges(header.count, grain_for(1), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t position = header.fortran_order ? fortran_position(header.shape, i) : i;
        kept.data()[i] = static_cast<Kept>(item_at<Stored>(header, bytes, position));
      }
    });
    return Samples(std::move(kept));
  });
  return {header.shape, std::move(values), header.dtype};
}

/// Whether a shape has more axes than NumPy allows, or a side that could overflow.
bool is_absurd(std::span<const std::string> sides) {
  return sides.size() > 32 || std::ranges::any_of(sides, [](const std::string& side) { return side.size() > 18; });
}

std::size_t npy_file_size(const std::filesystem::path& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw FileError(path.string(), std::format("cannot be read ({})", error.message()));
  return size;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view start, std::size_t total_size, const std::string& source) {
  if (start.size() < 12 || !start.starts_with(kMagic)) {
    throw DataError(source, "is not a .npy array; write it with numpy.save");
  }
  if (start[6] < 1 || start[6] > 3) throw DataError(source, "has an unknown .npy version; save it with numpy.save");
  const std::size_t length_bytes = start[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &start[8], length_bytes);
  const std::string_view text = start.substr(8 + length_bytes, length);

  static const RE2 descr(R"(['"]descr['"] *: *['"]([<>|=])([a-zA-Z])(\d{1,6})['"])");
  static const RE2 order(R"(['"]fortran_order['"] *: *(True|False))");
  static const RE2 shape(R"(['"]shape['"] *: *\(( *(?:\d+L? *, *)*(?:\d+L? *)?)\))");
  std::string byte_order, kind, fortran, shape_text;
  NpyHeader header;
  const bool has_fields = RE2::PartialMatch(text, order, &fortran) && RE2::PartialMatch(text, shape, &shape_text);
  std::vector<std::string> sides = split(shape_text, ',');
  if (!has_fields || is_absurd(sides)) {
    throw DataError(source, "has a damaged .npy header; save the array again");
  }
  if (!RE2::PartialMatch(text, descr, &byte_order, &kind, &header.item_size) || header.item_size == 0) {
    throw DataError(source, "holds Python objects or records; save a plain array of numbers");
  }
  header.dtype = kind + std::to_string(header.item_size);
  if (kind == "U") header.item_size *= 4;
  header.big_endian = byte_order == ">";
  header.fortran_order = fortran == "True";
  header.offset = 8 + length_bytes + length;
  header.count = 1;
  bool overflow = false;
  for (std::string& side : sides) {
    std::erase(side, 'L');  // Python 2 marks long integers.
    if (side.empty()) continue;
    parse_text(side, header.shape.emplace_back());
    overflow |= __builtin_mul_overflow(header.count, header.shape.back(), &header.count);
  }
  if (overflow || header.offset > total_size || header.count > (total_size - header.offset) / header.item_size) {
    throw DataError(source, std::format("is cut off: {} bytes cannot hold an array of {}; save or copy it again",
                                        total_size, join(header.shape, " x ")));
  }
  return header;
}

NpyHeader read_npy_header(const std::filesystem::path& path) {
  const std::size_t size = npy_file_size(path);
  std::string start(std::min<std::size_t>(size, 1U << 16), '\0');
  if (!std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start))) throw_file_error(path, "read");
  return parse_npy_header(start, size, path);
}

NpyArray read_npy(const std::filesystem::path& path) {
  const std::size_t size = npy_file_size(path);
  if (!MemoryBudget::current()) {
    require_memory(static_cast<double>(size), "reading " + path.string(), "stream it with --memory");
  }
  const auto bytes = std::make_shared<Matrix<char>>(Matrix<char>::uninitialized(1, size));
  constexpr std::size_t kPieceBytes = 1U << 20;
  std::ifstream file(path, std::ios::binary);
  Stage stage("Reading", (size + kPieceBytes - 1) / kPieceBytes);
  for (std::size_t done = 0; done < size && file; done += kPieceBytes) {
    file.read(bytes->data() + done, static_cast<std::streamsize>(std::min(kPieceBytes, size - done)));
    stage.advance();
  }
  if (!file) throw FileError(path.string(), "cannot be read; check its permissions");
  return decode({bytes->data(), size}, path.string(), bytes);
}

std::vector<std::string> parse_npy_texts(std::string_view bytes, const std::string& source) {
  const NpyHeader header = parse_npy_header(bytes, bytes.size(), source);
  std::vector<std::string> texts(header.count);
  for (std::size_t i = 0; i < header.count; ++i) {
    if (header.dtype.starts_with('U')) {
      std::u32string text(header.item_size / 4, U'\0');
      for (std::size_t j = 0; j < text.size(); ++j) {
        text[j] = item_at<char32_t>(header, bytes, i * text.size() + j);
        if (text[j] > 0x10ffff || (text[j] >> 11) == 0x1b) throw DataError(source, "holds text that is not Unicode");
      }
      texts[i] = std::filesystem::path(text.c_str()).string();
    } else if (header.dtype.starts_with('S')) {
      const std::string_view padded = bytes.substr(header.offset + i * header.item_size, header.item_size);
      texts[i] = padded.substr(0, padded.find('\0'));
    } else {
      texts[i] = with_types(header, source, [&]<class Stored, class Kept>(Stored, Kept) {
        using Printed = std::conditional_t<std::is_integral_v<Stored>, Stored, Kept>;
        const auto value = static_cast<Printed>(item_at<Stored>(header, bytes, i));
        if constexpr (std::is_floating_point_v<Printed>) {
          return to_text(value);
        } else {
          return std::to_string(value);
        }
      });
    }
  }
  return texts;
}

std::string npy_header(std::string_view dtype, std::span<const std::size_t> shape) {
  std::string text = std::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", dtype,
                                 join(shape, ", "), shape.size() == 1 ? "," : "");
  text.append(63 - (10 + text.size()) % 64, ' ').push_back('\n');
  const std::array version_and_length{'\1', '\0', static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
  return std::string(kMagic).append(version_and_length.data(), version_and_length.size()) + text;
}

std::string_view npy_dtype(SamplesView values) {
  return values.as<std::uint8_t>() ? "u1" : values.as<float>() ? "f4" : "f8";
}

std::string to_npy(SamplesView values, std::span<const std::size_t> shape) {
  const std::array table{values.rows(), values.cols()};
  std::string bytes = npy_header(npy_dtype(values), shape.empty() ? table : shape);
  values.visit([&]<class T>(ConstView<T> view) {
    bytes.reserve(bytes.size() + view.rows() * view.cols() * sizeof(T));
    for (std::size_t i = 0; i < view.rows(); ++i) {
      bytes.append(reinterpret_cast<const char*>(view.row(i).data()), view.cols() * sizeof(T));
    }
  });
  return bytes;
}

}  // namespace facespace
