#include "facespace/channel/follower.hpp"

#include "facespace/linalg/point_set.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/photos.hpp"

namespace facespace {
namespace {

constexpr std::size_t kRememberedFaces = 16;
/// A step is small if it is below this share of the distance to the labelled images of other people.
constexpr double kSmallStep = 0.7;

}  // namespace

FollowedFace Follower::follow(const std::string& source, SamplesView crop) const {
  const Answer answer = model_.identify(crop, {.top = 2}).front();
  const Candidate& nearest = answer.candidates.front();
  if (answer.label()) return {source, nearest.label, nearest.image};
  if (recent_.empty()) return {source};
  std::vector<SamplesView> vectors;
  for (const Remembered& known : recent_) vectors.push_back(known.vector);
  std::vector<float> steps(recent_.size());
  const Model& model = model_.model();
  model.encoder->index(stack_rows(vectors))->compare(model.features(crop), as_row(steps));
  const std::size_t shortest = position_of_least(steps);
  const FollowedFace& earlier = recent_[shortest].face;
  const Candidate& rival = nearest.label == earlier.label ? answer.candidates.back() : nearest;
  return steps[shortest] < kSmallStep * rival.distance ? FollowedFace{source, earlier.label, earlier.source}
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
    recent_.push_back(
        {followed[i], model_.model().encoder->encode(model_.preprocess(select_rows(faces.samples, {&i, 1})))});
  }
  return followed;
}

}  // namespace facespace
