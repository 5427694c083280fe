#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "facespace/recognize/recognizer.hpp"

namespace facespace {

/// A face in one frame of a video.
struct FollowedFace {
  std::string source;
  std::optional<std::string> label;  ///< Unset if no name reached it.
  std::optional<std::string> via;    ///< The labelled image or the earlier frame that it was reached from.
};

/// A channel through time, in constant memory: a face keeps its name while it turns away, as long as each
/// frame is a small step from one of the last few that had the name.
class Follower {
 public:
  /// `model` knows the labelled images.
  explicit Follower(Recognizer model) : model_(std::move(model)) {}

  /// One for each face, or for the frame if the model works on crops. Throws DataError if it cannot be read.
  [[nodiscard]] std::vector<FollowedFace> next(const Entry& frame);

 private:
  struct Remembered {
    FollowedFace face;
    Samples features;
    Samples vector;
  };

  [[nodiscard]] FollowedFace follow(const std::string& source, SamplesView crop) const;

  Recognizer model_;
  std::deque<Remembered> recent_;
};

/// One JSON object a line.
[[nodiscard]] std::string followed_json(std::span<const FollowedFace> followed);

}  // namespace facespace
