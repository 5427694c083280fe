#include "support.hpp"

#include <nanobind/stl/optional.h>

#include <array>

namespace facespace::python {

Samples borrow_rows(const Array& array) {
  const std::size_t rows = array.ndim() == 0 ? 1 : array.shape(0);
  std::size_t cols = 1;
  for (std::size_t axis = 1; axis < array.ndim(); ++axis) cols *= array.shape(axis);
  const auto rows_of = [&]<class T>(T /*type*/) {
    return Samples(ConstView<T>(static_cast<const T*>(array.data()), rows, cols), nullptr);
  };
  if (array.dtype() == nb::dtype<std::uint8_t>()) return rows_of(std::uint8_t{});
  if (array.dtype() == nb::dtype<float>()) return rows_of(float{});
  if (array.dtype() == nb::dtype<double>()) return rows_of(double{});
  throw nb::type_error("the array must hold uint8, float32 or float64");
}

nb::object to_numpy(const Samples& samples, std::span<const std::size_t> shape) {
  const nb::capsule owner(new Samples(samples), [](void* held) noexcept { delete static_cast<Samples*>(held); });
  return samples.visit([&]<class T>(ConstView<T> view) -> nb::object {
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(view.data()), shape.size(), shape.data(), owner).cast();
  });
}

nb::object to_numpy(const Samples& samples) { return to_numpy(samples, std::array{samples.rows(), samples.cols()}); }

nb::object to_numpy(std::span<const double> values) {
  return to_numpy(Matrix<double>::copy_of(as_row(values)), std::array{values.size()});
}

nb::object to_numpy(const Image& picture) {
  const auto [size, channels] = picture.shape;
  const std::array shape{size.height, size.width, channels};
  const Samples copy =
      picture.pixels.visit([]<class T>(ConstView<T> view) { return Samples(Matrix<T>::copy_of(view)); });
  return to_numpy(copy, std::span(shape).first(channels == 1 ? 2 : 3));
}

nb::list answer_rows(std::span<const Answer> answers) {
  nb::list rows;
  for (const Answer& answer : answers) {
    nb::list candidates;
    for (const Candidate& near : answer.candidates) {
      candidates.append(nb::make_tuple(near.label, near.distance, near.image));
    }
    rows.append(nb::make_tuple(answer.source, to_text(answer.verdict), candidates, answer.strangeness,
                               answer.face_space_distance, answer.error,
                               answer.face ? nb::object(to_tuple(answer.face->box)) : nb::none(), answer.advice));
  }
  return rows;
}

nb::tuple layout_of(const GalleryForm& form) {
  const auto& [shape, values, headings] = form.layout;
  if (shape) return nb::make_tuple(values, nb::make_tuple(shape->size.height, shape->size.width, shape->channels));
  return form.lacks_size ? nb::make_tuple(values, nb::tuple()) : nb::make_tuple(values, nb::none());
}

nb::list describe_options(std::span<const Option> options) {
  nb::list rows;
  for (const Option& option : options) {
    rows.append(nb::make_tuple(std::string(option.name), std::string(option.placeholder), option.get(),
                               std::string(option.help)));
  }
  return rows;
}

}  // namespace facespace::python
