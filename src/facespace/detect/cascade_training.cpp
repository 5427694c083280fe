#include "facespace/detect/cascade_training.hpp"

#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/quantile.hpp"
#include "facespace/detect/bank_training.hpp"
#include "facespace/detect/windows.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/lda.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace::detection {
namespace {

/// Counts are those for an effort of 1.
struct JudgePlan {
  float side;  ///< In cells, of a square window.
  std::size_t axes;
  Motion jitter;       ///< How far off the object its frames may be.
  double passing;      ///< The share of the mistakes before it that it lets through.
  std::size_t mined;   ///< Windows in each of its two rounds.
  std::size_t scenes;  ///< The most that a round searches.
  std::size_t shown;   ///< Windows in a round's descent.
};

constexpr std::array<JudgePlan, 3> kJudgePlans{{{8, 48, {0.11F, 0.11F, 0.2F, 0.45F}, 0.05, 100'000, 1500, 800'000},
                                                {12, 96, {0.09F, 0.09F, 0.16F, 0.25F}, 0.1, 60'000, 2500, 600'000},
                                                {12, 192, {0.05F, 0.05F, 0.1F, 0.12F}, 0.3, 60'000, 8000, 600'000}}};
constexpr std::size_t kVariations = 80'000;

std::size_t scaled(std::size_t count, double effort) { return static_cast<std::size_t>(count * effort) + 1; }

Size cells_for(float side, float aspect) {
  const float width = std::round(side / std::sqrt(aspect));
  return {static_cast<std::size_t>(width), static_cast<std::size_t>(std::round(width * aspect))};
}

Aim near_object(const Motion& jitter) {
  return [jitter](const Object& object, Random& random, std::span<float> targets) {
    const Frame frame = jittered(object.frame, jitter, random);
    std::ranges::copy(motion_between(frame, object.frame), targets.begin());
    return frame;
  };
}

/// Lets through the share `passing` of the others, or more if too many objects would be lost.
float threshold_between(std::vector<float> objects, std::vector<float> others, double passing) {
  constexpr double kMostLost = 0.25;
  return std::min(quantile(std::move(objects), kMostLost), quantile(std::move(others), 1 - passing));
}

std::vector<float> scores_of(const Bank& bank, ConstView<std::uint8_t> windows) {
  const Matrix<float> outputs = bank.apply(windows);
  std::vector<float> scores(windows.rows());
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = outputs(i, 0);
  return scores;
}

std::vector<float> view_scores(const Cascade& cascade, ConstView<std::uint8_t> windows) {
  const Matrix<float> sums = product<float>(windows, transposed(cascade.view_axes));
  std::vector<float> scores(windows.rows(), std::numeric_limits<float>::lowest());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (std::size_t v = 0; v < kViews; ++v) scores[i] = std::max(scores[i], sums(i, v) + cascade.view_offsets[v]);
  }
  return scores;
}

std::vector<Candidate> random_frames(const Pyramid& picture, Random& random) {
  std::vector<Candidate> frames(100);
  for (Candidate& one : frames) {
    one.frame = {Place{static_cast<float>(random.uniform(0, picture.size().width)),
                       static_cast<float>(random.uniform(0, picture.size().height))},
                 kMinedWidths.least / static_cast<float>(std::sqrt(random.uniform(0.02, 1)))};
  }
  return frames;
}

/// The views are the quadrants of the objects' first two principal components.
void fit_views(Cascade& cascade, const Material& material, std::span<const Scene> scenes, Random& random) {
  constexpr double kPassing = 0.04;
  const Matrix<std::uint8_t> objects =
      object_windows(scenes, 1, cascade.window, 4, near_object({0.07F, 0.07F, 0.14F, 0.35F}), random).windows;
  const Matrix<std::uint8_t> others =
      mine_windows(material, random_frames, cascade.window, scenes.size(), scenes.size(), random);
  const Matrix<float> components = fit_pca(objects, {.components = 2}).subspace.project(objects);
  cascade.view_axes = Matrix<float>(kViews, objects.cols());
  for (std::size_t v = 0; v < kViews; ++v) {
    std::vector<std::size_t> members;
    for (std::size_t i = 0; i < objects.rows(); ++i) {
      if ((components(i, 0) > 0 ? 1U : 0U) + (components(i, 1) > 0 ? 2U : 0U) == v) members.push_back(i);
    }
    const Samples view = select_rows(objects, members);
    std::vector<std::uint32_t> classes(view.rows(), 1);
    classes.resize(view.rows() + others.rows(), 0);
    const Subspace<float> fisher = fit_lda(stack_rows(std::array<SamplesView, 2>{view, others}), classes).subspace;
    const auto mean_along = [&](SamplesView windows) {
      return column_sums(fisher.project(windows))[0] / windows.rows();
    };
    // Log odds, for two normal distributions with the unit spread that the axis gives them.
    const double gap = mean_along(view) - mean_along(others);
    double offset = -gap * (mean_along(others) + gap / 2);
    for (std::size_t j = 0; j < objects.cols(); ++j) {
      cascade.view_axes(v, j) = static_cast<float>(gap * fisher.basis()(0, j));
      offset -= cascade.view_axes(v, j) * fisher.mean()[j];
    }
    cascade.view_offsets.push_back(static_cast<float>(offset));
  }
  const float threshold = threshold_between(view_scores(cascade, objects), view_scores(cascade, others), kPassing);
  for (float& offset : cascade.view_offsets) offset -= threshold;
}

/// Learns from the mistakes of the stages so far, and then again with its own mistakes added.
void add_judge(Cascade& cascade, const Material& material, std::span<const Scene> scenes, const JudgePlan& plan,
               double effort, Random& random) {
  const Size cells = cells_for(plan.side, cascade.aspect);
  const ObjectWindows objects = object_windows(scenes, 2, cells, 4, near_object(plan.jitter), random);
  const auto mine = [&] {
    const Proposer propose = [&](const Pyramid& picture, Random&) {
      return cascade.candidates(picture, kMinedWidths, cascade.judges.size());
    };
    return mine_windows(material, propose, cells, scaled(plan.mined, effort), scaled(plan.scenes, effort), random);
  };
  Matrix<std::uint8_t> first = mine();
  // Where the earlier stages are hardly ever wrong, windows at random stand in.
  const Matrix<std::uint8_t> any =
      mine_windows(material, random_frames, cells, scaled(plan.mined / 20, effort), plan.scenes, random);
  const Samples others = stack_rows(std::array<SamplesView, 2>{first, any});
  BankTrainer trainer(plan.axes, random.bits());
  const auto learn = [&](const Samples& wrong) {
    Bank bank =
        trainer.learn({objects.windows, objects.targets, *wrong.as<std::uint8_t>()}, scaled(plan.shown, effort));
    const float threshold =
        threshold_between(scores_of(bank, objects.windows), scores_of(bank, *others.as<std::uint8_t>()), plan.passing);
    return Judge{{cells, std::move(bank)}, threshold};
  };
  cascade.judges.push_back(learn(others));
  const Matrix<std::uint8_t> second = mine();
  cascade.judges.back() = learn(stack_rows(std::array<SamplesView, 2>{others, second}));
}

/// Never below even odds, which matters where the backgrounds hold nothing like the object.
float calibrated_zero(const Cascade& cascade, const Material& material, std::size_t scenes, double false_rate,
                      Random& random) {
  std::vector<std::vector<Candidate>> wrong(scenes);
  std::atomic<std::size_t> pixels = 0;
  Stage stage("Calibrating the threshold", scenes);
  const std::uint64_t seed = random.bits();
  parallel_for(scenes, [&](std::size_t i) {
    Random own(seed + i);
    const Scene scene = vary_background(material, own);
    wrong[i] = mistakes(cascade.objects(scene.picture, kMinedWidths), scene, material.aspect);
    pixels += scene.picture.size().area();
    stage.advance();
  });
  const auto allowed = static_cast<std::size_t>(false_rate * pixels / 1e6);
  std::vector<float> scores;
  for (const std::vector<Candidate>& part : wrong) {
    for (const Candidate& one : part) scores.push_back(one.score);
  }
  std::ranges::sort(scores, std::greater());
  return allowed < scores.size() ? std::max(0.0F, scores[allowed]) : 0;
}

void put_own(const Frame& frame, std::span<const Place> places, std::span<float> targets) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    targets[2 * i] = frame.to_own(places[i]).real();
    targets[2 * i + 1] = frame.to_own(places[i]).imag();
  }
}

}  // namespace

Cascade train_cascade(const Material& material, double effort, double false_rate, std::uint64_t seed) {
  Random random(seed);
  const std::vector<Scene> scenes = vary_examples(material, scaled(kVariations, effort), 17, random);
  Cascade cascade{.window = cells_for(kJudgePlans[0].side, material.aspect), .aspect = material.aspect};
  fit_views(cascade, material, std::span(scenes).first(std::min<std::size_t>(scenes.size(), 30'000)), random);
  for (const JudgePlan& plan : kJudgePlans) add_judge(cascade, material, scenes, plan, effort, random);
  cascade.zero = calibrated_zero(cascade, material, scaled(3000, effort), false_rate, random);
  return cascade;
}

EyeFinder train_eye_finder(const Material& material, double effort, std::uint64_t seed) {
  Random random(seed);
  const std::vector<Scene> scenes = vary_examples(material, scaled(kVariations / 2, effort), 24, random);
  const auto fit = [&](Size cells, std::size_t axes, std::size_t targets, const Aim& aim) {
    const ObjectWindows objects = object_windows(scenes, 4, cells, targets, aim, random);
    return Look{cells,
                BankTrainer(axes, random.bits()).learn({objects.windows, objects.targets}, scaled(1'000'000, effort))};
  };
  const Aim at_face = [](const Object& object, Random& own, std::span<float> targets) {
    const float reach = own.below(2) == 0 ? 0.06F : 0.16F;
    const Frame frame = jittered(object.frame, {reach, reach, 1.5F * reach, 1.8F * reach}, own);
    put_own(frame, *object.marks, targets);
    return frame;
  };
  const Aim at_eye = [](const Object& object, Random& own, std::span<float> targets) {
    const Place pupil = (*object.marks)[own.below(2)];
    const Frame frame = jittered(EyeFinder::eye_frame(object.frame, pupil), {0.16F, 0.16F, 0.15F, 0.15F}, own);
    put_own(frame, {&pupil, 1}, targets);
    return frame;
  };
  return {fit({12, 12}, 128, 6, at_face), fit({10, 8}, 96, 2, at_eye)};
}

}  // namespace facespace::detection
