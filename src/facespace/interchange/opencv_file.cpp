#include "facespace/interchange/opencv_file.hpp"

#include <cmath>
#include <format>

#include "facespace/base/error.hpp"

namespace facespace {
namespace {

void check(std::string_view name, SamplesView values, std::size_t rows, std::size_t cols) {
  if (values.rows() != rows || values.cols() != cols) {
    throw ModelError(std::format("'{}' has {} x {} values where the rest of the model needs {} x {}", name,
                                 values.rows(), values.cols(), rows, cols));
  }
  if (first_unusable_row(values) != rows) {
    throw ModelError(std::format("'{}' holds a value that is not a number, or is too large", name));
  }
}

void check_lbph(const OpenCvModel& model) {
  try {
    model.lbp.validate();
    check("histograms", model.histograms, model.labels.size(), model.lbp.bins());
    for (std::size_t row = 0; row < model.labels.size(); ++row)
      (void)lbp_histogram_in(model.histograms, row, model.lbp);
  } catch (const Error& error) {
    throw ModelError(error.what());
  }
}

}  // namespace

void OpenCvModel::validate() const {
  if (labels.empty()) throw ModelError("the model has not been trained");
  if (threshold && std::isnan(*threshold)) throw ModelError("'threshold' is not a number");
  if (kind == OpenCvKind::lbph) return check_lbph(*this);
  if (axes.size() == 0) throw ModelError("the model has no axes");
  check("mean", as_row(mean), 1, axes.cols());
  check("eigenvectors", axes, eigenvalues.size(), mean.size());
  check("projections", projections, labels.size(), axes.rows());
  // A nearly singular Fisher model has eigenvalues of any size, and no distance depends on them.
  if (!std::ranges::all_of(eigenvalues, [](double value) { return std::isfinite(value); })) {
    throw ModelError("'eigenvalues' holds a value that is not a number");
  }
}

}  // namespace facespace
