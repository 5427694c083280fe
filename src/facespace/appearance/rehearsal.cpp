#include "facespace/appearance/rehearsal.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "facespace/appearance/ridge.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/random.hpp"

namespace facespace::appearance {
namespace {

constexpr std::size_t kGuessesPerView = 4;

struct StepPlan {
  double scale;         ///< Pixels across the object.
  std::size_t watched;  ///< At most so many points.
};

/// Up to `count` points, each far from those before it. Inner points, which are steadier, lie closer.
std::vector<std::size_t> spread_points(const Landmarks& points, std::size_t count) {
  std::vector<double> gaps(points.size());
  std::ranges::transform(points, gaps.begin(), [](Point at) { return 10 + length(at); });
  std::vector<std::size_t> chosen;
  while (chosen.size() < std::min(count, points.size())) {
    chosen.push_back(std::ranges::max_element(gaps) - gaps.begin());
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      gaps[i] = std::min(gaps[i], length(points[i] - points[chosen.back()]) / (0.3 + length(points[i])));
    }
  }
  return chosen;
}

/// Guesses at the examples' shapes, which each new step improves. A few guesses share one view, to save time.
class Rehearsal {
 public:
  Rehearsal(const ShapeModel& model, std::vector<Example> views, std::size_t most_watched)
      : model_(model),
        views_(std::move(views)),
        poses_(views_.size()),
        features_(
            Matrix<std::uint8_t>::uninitialized(views_.size() * kGuessesPerView, most_watched * Regression::kFeatures)),
        moves_(features_.rows(), 2 * model.mean().size()) {
    for (Example& view : views_) {
      // Stretched and sheared pictures stand in for shapes that the examples lack.
      const double stretch = 0.05 * random_.normal();
      const double shear = 0.03 * random_.normal();
      view = view.moved({{1 + stretch, shear}, {shear, 1 - stretch}});
      const Affine pose =
          model.pose_of(view.shape) * Affine::similarity(std::exp(0.07 * random_.normal()), 0.15 * random_.normal());
      for (std::size_t i = 0; i < kGuessesPerView; ++i) {
        const Point shift = 0.07 * Point{random_.normal(), random_.normal()};
        guesses_.push_back((pose * Affine::similarity(std::exp(0.05 * random_.normal()), 0, shift))(model.mean()));
      }
    }
  }

  Regression learn_step(const StepPlan& plan) {
    Regression step{plan.scale, spread_points(model_.mean(), plan.watched)};
    parallel_for(views_.size(), [&](std::size_t view) { observe(step, view); });
    std::vector<double> mean_move = centre_columns(moves_);
    step.experts = learn_experts(features_, moves_, step.watched);
    const Matrix<float> clues = clues_for(step);
    step.joint = learn_joint(clues, moves_, std::move(mean_move));
    moves_ = step.joint.project(clues);
    for (std::size_t row = 0; row < guesses_.size(); ++row) {
      step.apply(moves_.row(row), poses_[row / kGuessesPerView], guesses_[row]);
    }
    unsettle();
    return step;
  }

 private:
  /// Sets one view's pose, and the features and moves of its guesses.
  void observe(const Regression& step, std::size_t view) {
    const std::size_t first = view * kGuessesPerView;
    Landmarks all;
    for (const Landmarks& guess : std::span(guesses_).subspan(first, kGuessesPerView)) {
      all.append_range(guess);
    }
    poses_[view] = model_.pose_of(guesses_[first]);
    const Affine upright = poses_[view].inverse();
    const EdgeMap edges(views_[view].cutout, poses_[view], step.scale, all);
    for (std::size_t row = first; row < first + kGuessesPerView; ++row) {
      step.describe(edges, guesses_[row], features_.row(row));
      for (std::size_t i = 0; i < guesses_[row].size(); ++i) {
        const Point move = upright.step(views_[view].shape[i] - guesses_[row][i]);
        moves_(row, 2 * i) = static_cast<float>(move.x);
        moves_(row, 2 * i + 1) = static_cast<float>(move.y);
      }
    }
  }

  [[nodiscard]] Matrix<float> clues_for(const Regression& step) const {
    constexpr float kMirrorClue = 5;
    auto clues = Matrix<float>::uninitialized(guesses_.size(), Regression::clues_for(step.watched.size()));
    parallel_for(guesses_.size(), [&](std::size_t row) {
      const Landmarks& guess = guesses_[row];
      step.write_clues(features_.row(row), model_.pose_of(guess).inverse()(guess), model_.mean(), clues.row(row));
      // People do not mark left and right alike. This clue takes up the difference.
      if (views_[row / kGuessesPerView].is_mirror_image) clues.row(row).back() = kMirrorClue;
    });
    return clues;
  }

  /// A step does better on its own examples than on new pictures, so each guess also takes on part of another's
  /// error.
  void unsettle() {
    constexpr double kShare = 0.55;
    const std::vector<Landmarks> before = guesses_;
    for (std::size_t row = 0; row < before.size(); ++row) {
      const std::size_t other = random_.below(before.size());
      const Landmarks& truth = views_[other / kGuessesPerView].shape;
      const Affine across = poses_[row / kGuessesPerView] * poses_[other / kGuessesPerView].inverse();
      for (std::size_t i = 0; i < truth.size(); ++i) {
        guesses_[row][i] = guesses_[row][i] + kShare * across.step(before[other][i] - truth[i]);
      }
    }
  }

  const ShapeModel& model_;
  std::vector<Example> views_;
  std::vector<Affine> poses_;  ///< From the mean's plane to each view.
  std::vector<Landmarks> guesses_;
  Matrix<std::uint8_t> features_;  ///< A row for each guess.
  Matrix<float> moves_;            ///< A row for each guess, in the mean's plane.
  Random random_{1};
};

}  // namespace

std::vector<Regression> train_cascade(const ShapeModel& model, const Examples& examples) {
  constexpr std::array<StepPlan, 7> kPlans{{{18, 16}, {26, 20}, {38, 30}, {56, 68}, {84, 68}, {126, 68}, {190, 68}}};
  constexpr std::size_t kViews = 768;  // More add little, but every picture has one.
  Stage stage("Learning to fit", kPlans.size(), Stage::Inner::hidden);
  const std::size_t views = std::max(examples.pictures.size(), std::min(kViews, 16 * examples.size()));
  Rehearsal rehearsal(model, examples.draw(views), std::min(kPlans.back().watched, model.mean().size()));
  std::vector<Regression> steps;
  for (const StepPlan& plan : kPlans) {
    steps.push_back(rehearsal.learn_step(plan));
    stage.advance();
  }
  return steps;
}

}  // namespace facespace::appearance
