#include "facespace/channel/follower.hpp"

#include "facespace/base/quantile.hpp"
#include "facespace/linalg/point_set.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/pair_distances.hpp"
#include "facespace/recognize/photos.hpp"

namespace facespace {
namespace {

constexpr std::size_t kRememberedFaces = 16;
/// A step is small if it is below this share of the distance to the labelled images of other people.
constexpr double kSmallStep = 0.7;
/// Below this share, on a known scale, it is the same picture but for noise.
constexpr double kTinyStep = 0.25;
constexpr double kMostQuickening = 1.5;

/// Whether the last of one face's `frames` is about as near to an earlier one as those mostly are to the one before.
/// It compares the values themselves, since a method's axes may be blind to a change of person.
bool keeps_pace(SamplesView frames) {
  const std::size_t last = frames.rows() - 1;
  if (last < 2) return false;
  const auto apart = euclidean_distances_among(frames);
  std::vector<double> paces;
  for (std::size_t i = 1; i < last; ++i) paces.push_back(apart(i, i - 1));
  return std::ranges::min(apart.row(last).first(last)) <= kMostQuickening * quantile(std::move(paces), 0.75);
}

}  // namespace

// In a light or pose that the gallery lacks, everybody is far from it and near to each other, so a step that is short
// by the gallery's measure may still lead to a stranger. The video's own pace tells such a cut from a movement.
FollowedFace Follower::follow(const std::string& source, SamplesView crop) const {
  const Answer answer = model_.identify(crop, {.top = 2}).front();
  const Candidate& nearest = answer.candidates.front();
  if (answer.label()) return {source, nearest.label, nearest.image};
  if (recent_.empty()) return {source};
  const Model& model = model_.model();
  std::vector<SamplesView> vectors;
  for (const Remembered& known : recent_) vectors.push_back(known.vector);
  const Samples features = model.features(crop);
  std::vector<float> steps(recent_.size());
  model.encoder->index(stack_rows(vectors))->compare(features, as_row(steps));
  const std::size_t shortest = position_of_least(steps);
  const FollowedFace& earlier = recent_[shortest].face;
  const double rival = (nearest.label == earlier.label ? answer.candidates.back() : nearest).distance;
  if (steps[shortest] >= kSmallStep * rival) return {source};
  std::vector<SamplesView> track;
  for (const Remembered& known : recent_) {
    if (known.face.label == earlier.label) track.push_back(known.features);
  }
  track.push_back(features);
  const bool is_tiny = method_row(*model.options.method).scale && steps[shortest] < kTinyStep * rival;
  return is_tiny || keeps_pace(stack_rows(track)) ? FollowedFace{source, earlier.label, earlier.source}
                                                  : FollowedFace{source};
}

std::vector<FollowedFace> Follower::next(const Entry& frame) {
  const Gallery& gallery = model_.gallery();
  const Dataset faces =
      load_alike({&frame, 1}, gallery.layout(), model_.options(), Faces::all, gallery.crops()).dataset;
  refuse_failures(faces.failures);
  std::vector<FollowedFace> followed;
  for (std::size_t i = 0; i < faces.samples.rows(); ++i)
    followed.push_back(follow(frame.source, faces.samples.middle_rows(i, 1)));
  for (std::size_t i = 0; i < followed.size(); ++i) {
    if (!followed[i].label) continue;
    if (recent_.size() == kRememberedFaces) recent_.pop_front();
    const Samples features = model_.preprocess(select_rows(faces.samples, {&i, 1}));
    recent_.push_back({followed[i], features, model_.model().encoder->encode(features)});
  }
  return followed;
}

}  // namespace facespace
