#include <algorithm>
#include <cmath>

#include "facespace/appearance/entries.hpp"
#include "facespace/appearance/parts.hpp"
#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/detect/search.hpp"

namespace facespace {
namespace appearance {
namespace {

/// One run of the algorithms from one start.
class Descent {
 public:
  Descent(const Parts& parts, const Image& picture, const FitOptions& options, Landmarks start)
      : parts_(parts), options_(options), cutout_(picture, bounds_of(start), 0.7), extent_(bounds_of(start).extent()) {
    accept(std::move(start));
    for (const FitAlgorithm algorithm : options.algorithm) {
      if (algorithm == FitAlgorithm::cascade) {
        run_cascade();
      } else {
        for (const Compositional& level : parts.levels) run_level(level, algorithm);
      }
    }
    fit.converged = fit.costs.back() <= parts.judge.limit && share_inside(fit.landmarks, picture.shape.size) >= 0.75;
  }

  Fit fit;

 private:
  /// A shape that has collapsed or exploded is passed over.
  void accept(Landmarks shape) {
    const double growth = parts_.shape.pose_of(shape).scale() / extent_;
    if (fit.landmarks.empty() || (growth > 0.25 && growth < 4)) fit.landmarks = std::move(shape);
    fit.costs.push_back(parts_.judge.level.cost(cutout_, fit.landmarks));
  }

  /// The first steps find the pose for a second run, which then starts nearer than its training did.
  void run_cascade() {
    constexpr std::size_t kPoseSteps = 3;
    const ShapeModel& model = parts_.shape;
    const std::span<const Regression> all = parts_.cascade;
    for (const std::span<const Regression> steps : {all.first(std::min(kPoseSteps, all.size())), all}) {
      Landmarks shape = model.pose_of(fit.landmarks)(model.mean());
      for (const Regression& step : steps) {
        accept(step.improve(model, cutout_, shape));
        shape = fit.landmarks;
      }
    }
  }

  /// An update that raises the level's residual is halved, and if that does not help the level is done.
  void run_level(const Compositional& level, FitAlgorithm algorithm) {
    constexpr double kSettled = 5e-4;  // Of the extent.
    const auto residual = [&](const Landmarks& shape) {
      return level.level().explain(cutout_, shape).squared_residual;
    };
    double least = residual(fit.landmarks);
    for (std::size_t i = 0; i < options_.iterations; ++i) {
      Landmarks shape = level.improve(cutout_, fit.landmarks, algorithm, options_.prior);
      for (;;) {
        if (!(mean_distance(shape, fit.landmarks) > kSettled * extent_)) return;
        if (const double now = residual(shape); now < least) {
          least = now;
          break;
        }
        for (std::size_t k = 0; k < shape.size(); ++k) shape[k] = 0.5 * (shape[k] + fit.landmarks[k]);
      }
      accept(std::move(shape));
    }
  }

  const Parts& parts_;
  const FitOptions& options_;
  Cutout cutout_;
  double extent_;
};

/// Keeps the best of several starts.
class Search {
 public:
  Search(const Parts& parts, const Image& picture, const FitOptions& options)
      : parts_(parts), picture_(picture), options_(options) {}

  void try_pose(const Affine& pose) {
    check_cancelled();
    Fit fit = Descent(parts_, picture_, options_, pose(parts_.shape.mean())).fit;
    const auto rank = [](const Fit& of) { return std::pair(!of.converged, of.costs.back()); };
    if (best.costs.empty() || rank(fit) < rank(best)) best = std::move(fit);
  }

  /// At `pose`, and failing that leaning to either side.
  void try_leaning(const Affine& pose) {
    for (const double angle : {0.0, -0.45, 0.45}) {
      if (!best.converged) try_pose(pose * Affine::similarity(1, angle));
    }
  }

  /// At `pose` and the eight places around it, each in three sizes.
  void try_around(const Affine& pose, double stride) {
    for (const double size : {1.0, 0.75, 1.33}) {
      for (const double y : {0.0, -stride, stride}) {
        for (const double x : {0.0, -stride, stride}) try_pose(pose * Affine::similarity(size, 0, {x, y}));
      }
    }
  }

  /// Until one converges; failing that, around the first.
  void try_faces(std::span<const Face> faces) {
    for (const Face& face : faces) {
      if (!best.converged) try_pose(parts_.starts.pose_at(parts_.shape, face));
    }
    if (!best.converged && !faces.empty()) try_around(parts_.starts.pose_at(parts_.shape, faces[0]), 0.2);
  }

  Fit best;

 private:
  const Parts& parts_;
  const Image& picture_;
  const FitOptions& options_;
};

Fit search_picture(const Parts& parts, const Image& picture, const FitOptions& options) {
  Search search(parts, picture, options);
  if (!options.box.empty()) {
    const Point corner{options.box[0], options.box[1]};
    search.try_leaning(pose_in_box(parts.shape, {corner, corner + Point{options.box[2], options.box[3]}}));
    return search.best;
  }
  search.try_faces(parts.starts.detected(picture));
  if (!search.best.converged) search.try_around(parts.starts.usual(picture.shape.size), 0.3);
  return search.best;
}

Fit with_parameters(const Parts& parts, const Image& picture, Fit fit) {
  fit.picture = picture.shape.size;
  fit.shape = in_deviations(parts.shape.parameters_of(fit.landmarks), parts.shape.modes());
  fit.texture =
      in_deviations(parts.portrait.texture_parameters(picture, fit.landmarks).values(), parts.portrait.texture);
  return fit;
}

}  // namespace
}  // namespace appearance

Fit AppearanceModel::fit(const Image& picture, const FitOptions& options, std::span<const Point> start) const {
  using namespace appearance;
  options.validate();
  if (!start.empty()) check_shape(start, points(), "the start");
  return with_parameters(*parts_, picture,
                         start.empty() ? search_picture(*parts_, picture, options)
                                       : Descent(*parts_, picture, options, {start.begin(), start.end()}).fit);
}

Fit AppearanceModel::fit(const Image& picture, const Face& face) const {
  const FitOptions options;
  appearance::Search search(*parts_, picture, options);
  search.try_faces({&face, 1});
  return appearance::with_parameters(*parts_, picture, std::move(search.best));
}

std::vector<Fit> AppearanceModel::fit(std::span<const Entry> entries, const FitOptions& options) const {
  using namespace appearance;
  options.validate();
  Stage stage("Fitting", entries.size());
  std::vector<Fit> fits(entries.size());
  parallel_for(entries.size(), [&](std::size_t i) {
    try {
      const Image picture = whole_picture(entries[i], texture_shape().channels == 3);
      const Landmarks start = options.from_landmarks ? required_landmarks(entries[i], picture.shape.size) : Landmarks();
      if (!start.empty()) check_shape(start, points(), entries[i].source);
      fits[i] = fit(picture, options, start);
    } catch (const DataError& error) {
      fits[i].error = error.what();
    } catch (const FileError& error) {
      fits[i].error = error.what();
    }
    fits[i].source = entries[i].source;
    stage.advance();
  });
  return fits;
}

}  // namespace facespace
