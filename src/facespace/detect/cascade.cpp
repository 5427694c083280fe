#include "facespace/detect/cascade.hpp"

#include <cmath>

#include "facespace/base/parallel.hpp"

namespace facespace::detection {
namespace {

constexpr float kScaleStep = 1.26F;
constexpr std::size_t kTileWindows = 160;  ///< Along each side of the piece that one thread scans.
constexpr float kDuplicateOverlap = 0.8F;
constexpr float kSameObjectOverlap = 0.4F;

/// A block of windows of one size.
struct Tile {
  Place corner;  ///< Of the top left cell.
  float cell;    ///< A cell's side in pixels.
  Size windows;
};

/// Windows may reach a quarter of their size past the picture's edge.
std::vector<Tile> plan_tiles(Size picture, Size window, Widths widths) {
  std::vector<Tile> tiles;
  // Each level finds objects up to half a step narrower and wider than its window.
  const float half_step = std::sqrt(kScaleStep);
  for (float width = widths.least * half_step; width <= widths.most * half_step * 1.001F; width *= kScaleStep) {
    const float cell = width / window.width;
    const auto count = [&](std::size_t pixels, std::size_t cells) { return pixels / cell - cells / 2.0F + 1; };
    if (picture.width < 0.75F * width || picture.height < 0.75F * cell * window.height) break;
    const Size all{static_cast<std::size_t>(count(picture.width, window.width)),
                   static_cast<std::size_t>(count(picture.height, window.height))};
    const Place corner = (Place(picture.width - 1.0F, picture.height - 1.0F) -
                          cell * Place(all.width + window.width - 1.0F, all.height + window.height - 1.0F)) /
                         2.0F;
    for (std::size_t y = 0; y < all.height; y += kTileWindows) {
      for (std::size_t x = 0; x < all.width; x += kTileWindows) {
        tiles.push_back({corner + cell * Place(x, y),
                         cell,
                         {std::min(kTileWindows, all.width - x), std::min(kTileWindows, all.height - y)}});
      }
    }
  }
  return tiles;
}

/// The limits keep a frame finite and near its start whatever the bank says.
Frame corrected(const Frame& frame, std::span<const float> outputs) {
  Motion motion;
  for (std::size_t i = 0; i < motion.size(); ++i) motion[i] = std::fmin(std::fmax(outputs[i + 1], -0.4F), 0.4F);
  return moved(frame, motion);
}

std::vector<Candidate> passed(const Judge& judge, std::span<const Frame> frames, const Matrix<float>& outputs) {
  std::vector<Candidate> kept;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (outputs(i, 0) >= judge.threshold) kept.push_back({corrected(frames[i], outputs.row(i)), outputs(i, 0)});
  }
  return kept;
}

std::vector<Candidate> scan_tile(const Cascade& cascade, const Pyramid& picture, const Tile& tile, bool judged) {
  const Size window = cascade.window;
  const auto frame_at = [&](std::size_t x, std::size_t y, Size cells) {
    return Frame{tile.corner + tile.cell * Place(x + cells.width / 2.0F, y + cells.height / 2.0F),
                 tile.cell * cells.width};
  };
  const Size cells{tile.windows.width + window.width - 1, tile.windows.height + window.height - 1};
  const Channels channels(picture, frame_at(0, 0, cells), cells);
  const Matrix<float> scores = channels.best_view(window, cascade.view_axes, cascade.view_offsets);
  std::vector<std::pair<std::size_t, std::size_t>> places;
  std::vector<Frame> frames;
  std::vector<Candidate> unjudged;
  for (std::size_t y = 0; y < tile.windows.height; ++y) {
    for (std::size_t x = 0; x < tile.windows.width; ++x) {
      if (scores(y, x) <= 0) continue;
      places.emplace_back(x, y);
      frames.push_back(frame_at(x, y, window));
      if (!judged) unjudged.push_back({frames.back(), scores(y, x)});
    }
  }
  if (!judged) return unjudged;
  auto windows = Matrix<std::uint8_t>::uninitialized(places.size(), window.area() * kDirections);
  for (std::size_t i = 0; i < places.size(); ++i) {
    channels.copy_window(places[i].first, places[i].second, window, windows.row(i));
  }
  return passed(cascade.judges[0], frames, cascade.judges[0].look.bank.apply(windows));
}

void sort_best_first(std::vector<Candidate>& candidates) {
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
}

/// Keeps, best first, each candidate that is not `same` as a better one that was kept.
template <class Same>
std::vector<Candidate> suppress(std::vector<Candidate> candidates, const Same& same) {
  sort_best_first(candidates);
  std::vector<Candidate> kept;
  for (const Candidate& next : candidates) {
    if (std::ranges::none_of(kept, [&](const Candidate& better) { return same(better.frame, next.frame); })) {
      kept.push_back(next);
    }
  }
  return kept;
}

/// The mean opinion of the last judge on slightly different frames, which is steadier than any one.
Candidate second_opinion(const Judge& judge, const Pyramid& picture, const Frame& frame) {
  constexpr std::array<Motion, 4> kNudges{
      {{0.02F, 0.02F, 0.04F, 0}, {-0.02F, -0.02F, 0.04F, 0}, {0.02F, -0.02F, -0.04F, 0}, {-0.02F, 0.02F, -0.04F, 0}}};
  std::array<Frame, kNudges.size()> frames;
  std::ranges::transform(kNudges, frames.begin(), [&](const Motion& nudge) { return moved(frame, nudge); });
  const Matrix<float> outputs = judge.look.at(picture, frames);
  constexpr float kShare = 1.0F / kNudges.size();
  Candidate mean;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const Frame better = corrected(frames[i], outputs.row(i));
    mean.frame.centre += kShare * better.centre;
    mean.frame.axis += kShare * better.axis;
    mean.score += kShare * outputs(i, 0);
  }
  return mean;
}

}  // namespace

void describe_frames(const Pyramid& picture, std::span<const Frame> frames, Size cells, MatrixView<std::uint8_t> out) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    Channels(picture, frames[i], cells).copy_window(0, 0, cells, out.row(i));
  }
}

Matrix<float> Look::at(const Pyramid& picture, std::span<const Frame> frames) const {
  auto windows = Matrix<std::uint8_t>::uninitialized(frames.size(), cells.area() * kDirections);
  describe_frames(picture, frames, cells, windows);
  return bank.apply(windows);
}

std::vector<Candidate> Cascade::candidates(const Pyramid& picture, Widths widths, std::size_t depth) const {
  const std::vector<Tile> tiles = plan_tiles(picture.size(), window, widths);
  std::vector<std::vector<Candidate>> found(tiles.size());
  parallel_for(tiles.size(), [&](std::size_t t) {
    found[t] = scan_tile(*this, picture, tiles[t], depth > 0);
    for (std::size_t stage = 0; stage < depth; ++stage) {
      if (stage > 0) {
        std::vector<Frame> frames;
        for (const Candidate& candidate : found[t]) frames.push_back(candidate.frame);
        found[t] = passed(judges[stage], frames, judges[stage].look.at(picture, frames));
      }
      found[t] = suppress(std::move(found[t]), [&](const Frame& a, const Frame& b) {
        return Overlap(a, b, aspect).of_union > kDuplicateOverlap;
      });
    }
  });
  std::vector<Candidate> all;
  for (const std::vector<Candidate>& part : found) all.append_range(part);
  return all;
}

std::vector<Candidate> Cascade::objects(const Pyramid& picture, Widths widths) const {
  const auto same = [&](const Frame& a, const Frame& b) {
    return Overlap(a, b, aspect).of_smaller > kSameObjectOverlap;
  };
  std::vector<Candidate> found = suppress(candidates(picture, widths, judges.size()), same);
  parallel_ranges(found.size(), 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      found[i] = second_opinion(judges.back(), picture, found[i].frame);
      found[i].score -= zero;
    }
  });
  std::erase_if(found,
                [&](const Candidate& one) { return !std::isfinite(one.score) || !picture.contains(one.frame.centre); });
  return suppress(std::move(found), same);
}

}  // namespace facespace::detection
