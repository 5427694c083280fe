#include "facespace/recipe/recipe.hpp"

#include <algorithm>
#include <format>
#include <opencv2/core.hpp>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/recipe/steps.hpp"

namespace facespace {
namespace {

constexpr std::size_t kOperationsPerValue = 16;

template <class T>
cv::Mat as_picture(std::span<T> row, const Layout& layout) {
  const Shape shape = layout.shape.value_or(Shape{{layout.values, 1}});
  return as_mat(MatrixView(row.data(), shape.size.height, shape.size.width * shape.channels), shape.channels);
}

/// Gathers `first` and `make_row(i)` for the further rows, which all have its type T.
template <class T, class MakeRow>
Samples gather(const cv::Mat& first, std::size_t rows, const Layout& layout, MakeRow make_row) {
  auto result = Matrix<T>::uninitialized(rows, layout.values);
  first.copyTo(as_picture(result.row(0), layout));
  if (rows == 1) return result;
  Stage stage("preprocessing", rows - 1);
  parallel_ranges(rows - 1, grain_for(kOperationsPerValue * layout.values), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin + 1; i <= end; ++i) make_row(i).copyTo(as_picture(result.row(i), layout));
    stage.advance(end - begin);
  });
  return result;
}

constexpr auto uses_colour = [](const auto& step) {
  return step_kinds()[step.kind].input == StepKind::Input::colour_picture;
};

}  // namespace

bool Recipe::needs_colour() const { return std::ranges::any_of(steps_, uses_colour); }

Recipe Recipe::with_grey_result() const {
  if (!needs_colour()) return *this;
  const auto kinds = step_kinds();
  const Step grey{static_cast<std::size_t>(std::ranges::find(kinds, "grey", &StepKind::name) - kinds.begin())};
  Recipe result = *this;
  std::vector<Step>& steps = result.steps_;
  if (std::ranges::count(steps, grey) == 0) {
    steps.insert(std::find_if(steps.rbegin(), steps.rend(), uses_colour).base(), grey);
  }
  return result;
}

Layout Recipe::output_layout(const Layout& input) const {
  Layout layout = input;
  for (const Step& step : steps_) {
    const StepKind& kind = step_kinds()[step.kind];
    try {
      if (kind.input != StepKind::Input::anything && !layout.shape) {
        throw OptionError("needs pictures but the samples are plain vectors; leave it out, or give pictures");
      }
      if (kind.reshape == nullptr) continue;
      layout.shape = kind.reshape(*layout.shape, step.arguments);
      layout.values = layout.shape->values();
    } catch (const OptionError& error) {
      throw OptionError(std::format("step {}", kind.name), error.what());
    }
  }
  return layout;
}

Samples Recipe::apply(const Samples& samples, const Layout& layout) const {
  if (empty()) return samples;
  const Layout output = output_layout(layout);
  if (samples.rows() == 0) return Matrix<float>(0, output.values);
  if (samples.cols() != layout.values) {
    throw DataError(std::format("the samples have {} values but their layout has {}", samples.cols(), layout.values));
  }
  const auto make_row = [&](std::size_t row) {
    cv::Mat picture = samples.visit([&](auto view) { return as_picture(view.row(row), layout); });
    for (const Step& step : steps_) picture = step_kinds()[step.kind].run(picture, step.arguments);
    return picture;
  };
  const cv::Mat first = make_row(0);
  if (first.depth() == CV_8U) return gather<std::uint8_t>(first, samples.rows(), output, make_row);
  if (first.depth() == CV_32F) return gather<float>(first, samples.rows(), output, make_row);
  return gather<double>(first, samples.rows(), output, make_row);
}

}  // namespace facespace
