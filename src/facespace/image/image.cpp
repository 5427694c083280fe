#include "facespace/image/image.hpp"

#include <format>

#include "facespace/base/error.hpp"

namespace facespace {

Image as_image(SamplesView sample, Shape shape) {
  if (sample.rows() != 1 || sample.cols() != shape.values()) {
    throw DataError(std::format("{} x {} values are not one picture of {} pixels with {} channels", sample.rows(),
                                sample.cols(), to_text(shape.size), shape.channels));
  }
  return {shape, sample.visit([&](auto view) {
            return Samples(MatrixView(view.data(), shape.size.height, shape.size.width * shape.channels), nullptr);
          })};
}

}  // namespace facespace
