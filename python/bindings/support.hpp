#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/base/options.hpp"
#include "facespace/dataset/collection.hpp"
#include "facespace/recognize/answer.hpp"
#include "facespace/recognize/gallery.hpp"
#include "unlock.hpp"

/// In place of nanobind's own, so that file names which are not UTF-8 pass both ways, as with os.fsdecode.
template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const auto encoded = steal<bytes>(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(encoded.c_str(), encoded.size());
    return true;
  }
  static handle from_cpp(const std::string& text, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  }
};

namespace facespace::python {

namespace nb = nanobind;

/// A contiguous array of uint8, float32 or float64.
using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Vector<T>& values) {
  return {values.data(), values.size()};
}

/// The array's own memory, with a row for each step along its first axis.
Samples borrow_rows(const Array& array);

/// A NumPy array of `shape` on the memory of `samples`, which are contiguous and which nothing else uses.
nb::object to_numpy(const Samples& samples, std::span<const std::size_t> shape);
nb::object to_numpy(const Samples& samples);
/// These copy. A picture becomes H x W or H x W x 3.
nb::object to_numpy(std::span<const double> values);
nb::object to_numpy(const Image& picture);

inline nb::tuple to_tuple(Point point) { return nb::make_tuple(point.x, point.y); }
inline nb::tuple to_tuple(const Box& box) { return nb::make_tuple(box.x, box.y, box.width, box.height); }
inline nb::tuple to_tuple(const Face& face) {
  const auto& [box, score, eyes, mouth] = face;
  return nb::make_tuple(to_tuple(box), score,
                        eyes ? nb::object(nb::make_tuple(to_tuple((*eyes)[0]), to_tuple((*eyes)[1]))) : nb::none(),
                        mouth ? nb::object(to_tuple(*mouth)) : nb::none());
}

using BoxNumbers = std::array<std::size_t, 4>;
inline Box box_of(const BoxNumbers& box) { return {box[0], box[1], box[2], box[3]}; }

inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
inline nb::bytes to_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

/// A tuple for each answer.
nb::list answer_rows(std::span<const Answer> answers);

/// Pictures or vectors, together with the arrays whose memory they borrow.
struct Input {
  Collection collection;
  std::vector<Array> arrays;
};

/// Options from their names and texts. Throws OptionError.
template <class Options>
Options parse_options(const nb::dict& texts) {
  Options options;
  if (texts.empty()) return options;
  const std::vector<Option> fields = options_of(options);
  for (const auto [name, text] : texts) {
    set_option(fields, nb::cast<std::string>(name), nb::cast<std::string>(text));
  }
  return options;
}

/// The values in a sample, and its shape as a picture: empty if pictures have any shape, and None for vectors.
nb::tuple layout_of(const GalleryForm& form);

/// A tuple of name, placeholder, value and help for each option.
nb::list describe_options(std::span<const Option> options);

template <class Options>
nb::list describe_options(Options options = {}) {
  const std::vector<Option> fields = options_of(options);
  return describe_options(std::span(fields));
}

void bind_demo(nb::module_& module);
void bind_detect(nb::module_& module);
void bind_appearance(nb::module_& module);
void bind_channel(nb::module_& module);
void bind_estimators(nb::module_& module);
void bind_evaluate(nb::module_& module);
void bind_file_edits(nb::module_& module);
void bind_input(nb::module_& module);
void bind_opencv(nb::module_& module);
void bind_photos(nb::module_& module);
void bind_recognizer(nb::module_& module);
void bind_shape(nb::module_& module);
void bind_shares(nb::module_& module);

}  // namespace facespace::python
