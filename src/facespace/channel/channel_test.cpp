#include <cmath>

#include "facespace/base/error.hpp"
#include "facespace/channel/labelling.hpp"
#include "facespace/channel/tracked_pca.hpp"
#include "facespace/linalg/product.hpp"
#include "facespace/linalg/vector_ops.hpp"
#include "facespace/subspace/pca.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;

/// Points in a plane, set into 30 dimensions with a little noise.
class Points {
 public:
  void add(double x, double y, const std::string& label) {
    coordinates_.insert(coordinates_.end(), {x, y});
    labels_.push_back(label);
  }
  /// From `first` to `last` in steps of 1.
  void add_line(int first, int last, double y, const std::string& label) {
    for (int x = first; x <= last; ++x) add(x, y, label);
  }
  [[nodiscard]] Collection collection() const {
    Matrix<double> rows =
        product(ConstView<double>(coordinates_.data(), labels_.size(), 2), testing::orthonormal_rows(2, 30, 1));
    add_scaled(testing::gaussian_matrix(labels_.size(), 30, labels_.size()).values(), 0.003, rows.values());
    return collect(std::move(rows), std::nullopt, labels_);
  }

 private:
  std::vector<double> coordinates_;
  std::vector<std::string> labels_;
};

/// Two people's sweeps side by side. A spur from the end of a's leads towards b's, and b's far end comes
/// early.
struct Bridge {
  Bridge() {
    labelled.add(0, 0, "a");
    labelled.add(0, 6, "b");
    unlabelled.add_line(1, 30, 0, "a");
    for (const double y : {1.0, 2.0, 3.0, 4.0}) unlabelled.add(30, y, "a");
    for (int x = 30; x >= 1; --x) unlabelled.add(x, 6, "b");
  }
  [[nodiscard]] Labelling run(Strategy strategy, TrainOptions training = {}) const {
    return label(labelled.collection(), unlabelled.collection(),
                 {.strategy = strategy, .truth = true, .training = std::move(training)});
  }

  Points labelled;
  Points unlabelled;
};

std::size_t named_rightly(const Labelling& labelling) {
  return std::ranges::count_if(labelling.answers(),
                               [](const ChannelImage& image) { return image.label == image.entry.label; });
}

TEST(Channels, APlantedBridgeInfectsOnlyTheUncorrectedStrategies) {
  const Bridge bridge;
  for (const TrainOptions& training : {TrainOptions{}, TrainOptions{.method = Method::eigenfaces, .components = 2}}) {
    const Labelling infected = bridge.run(Strategy::channel, training);
    EXPECT_LT(named_rightly(infected), 40);
    EXPECT_EQ(infected.contagions(), std::vector<std::size_t>{2 + 34});
    EXPECT_EQ(named_rightly(bridge.run(Strategy::graph, training)), 64);
  }
  EXPECT_LT(named_rightly(bridge.run(Strategy::enrol)), 40);
  const Labelling corrected = bridge.run(Strategy::corrected);
  EXPECT_EQ(named_rightly(corrected), 64);
  EXPECT_LT(*corrected.options.low, *corrected.options.high);
}

TEST(Channels, CorrectedCutsWhatStopsMatchingOnceThePcaHasGrown) {
  // The first PCA has the one axis between the two labelled points, on which all of a sweep is in one place.
  const Bridge bridge;
  const Labelling result =
      label(bridge.labelled.collection(), bridge.unlabelled.collection(),
            {Strategy::corrected, 1.2, 1.6, true, {.method = Method::eigenfaces, .components = 2}});
  EXPECT_FALSE(result.cuts.empty());
  EXPECT_EQ(named_rightly(result), 64);
}

TEST(Channels, EveryChainLeadsToALabelledImageOfTheSameName) {
  for (const Strategy strategy :
       {Strategy::graph, Strategy::fixed, Strategy::enrol, Strategy::channel, Strategy::corrected}) {
    const Labelling result = Bridge().run(strategy);
    for (const ChannelImage& image : result.answers()) {
      const ChannelImage* at = &image;
      for (std::size_t steps = 0; at->via && steps < result.images.size(); ++steps) {
        const ChannelImage& before = result.images[*at->via];
        EXPECT_LE(at->confidence, before.confidence);
        at = &before;
      }
      EXPECT_LT(static_cast<std::size_t>(at - result.images.data()), result.given) << to_text(strategy);
      EXPECT_EQ(at->entry.label, image.label);
    }
  }
}

TEST(Channels, WhatNoChannelReachesStaysUnnamed) {  // Case 56.
  Bridge scene;
  scene.unlabelled.add_line(1, 30, -20, "stranger");
  scene.unlabelled.add_line(10, 14, 40, "visitor");
  scene.unlabelled.add(100, 100, "alone");
  for (const Strategy strategy : {Strategy::graph, Strategy::corrected}) {
    const Labelling result = scene.run(strategy);
    EXPECT_EQ(named_rightly(result), 64);
    for (const ChannelImage& image : result.answers().subspan(64)) EXPECT_FALSE(image.label) << *image.entry.label;
  }
  const Labelling result = scene.run(Strategy::graph);
  for (const ChannelImage& image : result.answers().subspan(64)) {
    EXPECT_EQ(image.group.value_or(0), image.entry.label == "stranger" ? 1 : image.entry.label == "visitor" ? 2 : 0);
  }
}

TEST(Channels, TheDefaultDoesNotDependOnTheOrder) {
  const Samples cloud = testing::gaussian_matrix(300, 4, 1);
  const Collection known =
      collect({cloud.middle_rows(0, 3), cloud.owner()}, std::nullopt, std::vector<std::string>{"a", "b", "c"});
  Collection others = collect({cloud.middle_rows(3, 297), cloud.owner()}, std::nullopt);
  const Labelling forward = label(known, others);
  std::ranges::reverse(others.entries);
  const Labelling backward = label(known, others);
  for (std::size_t i = 0; i < 297; ++i) {
    EXPECT_EQ(forward.answers()[i].label, backward.answers()[296 - i].label);
    EXPECT_EQ(forward.answers()[i].confidence, backward.answers()[296 - i].confidence);
  }
}

TEST(Channels, GroupingNeedsNoLabelButLabellingDoes) {  // Case 57.
  Points points;
  points.add_line(1, 40, 0, "a");
  points.add_line(1, 25, 9, "b");
  Collection images = points.collection();
  for (const Labelling result = group(images); const ChannelImage& image : result.answers()) {
    EXPECT_EQ(image.group, image.entry.label == "a" ? 1U : 2U);
  }
  for (Entry& entry : images.entries) entry.label.reset();
  EXPECT_TRUE(refuses<DataError>([&] { return label(images, images); }, {"no image has a label", "group"}));
}

TEST(Channels, TheirLabelsAreMarkedInAModelAndLeaveTogether) {
  const Recognizer model = Recognizer::from_bytes(to_recognizer(Bridge().run(Strategy::graph)).to_bytes());
  EXPECT_EQ(std::ranges::count(model.gallery().records(), true, &Record::by_channel), 64);
  const Recognizer plain = withdraw(model);
  EXPECT_EQ(plain.gallery().size(), 2);
  EXPECT_TRUE(refuses<DataError>([&] { return withdraw(plain); }, {"no image"}));
  EXPECT_EQ(extend(plain, Bridge().run(Strategy::graph)).gallery().size(), 66);
}

TEST(TrackedPca, FindsWhatARefitForEachSampleFinds) {
  const Matrix<double> rows = testing::gaussian_matrix(40, 60, 3);
  channel::TrackedPca tracked(60, 5);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const auto [position, distance] = tracked.add(rows.view().middle_rows(i, 1));
    if (i < 2) continue;
    Matrix<double> places = fit_pca<double>(rows.view().middle_rows(0, i), {.components = 5}).subspace.project(rows);
    std::vector<double> distances;
    for (std::size_t j = 0; j < i; ++j) {
      add_scaled(places.row(i), -1, places.row(j));
      distances.push_back(std::sqrt(dot(places.row(j), places.row(j))));
    }
    EXPECT_NEAR(distance, std::ranges::min(distances), 1e-7) << i;
    EXPECT_NEAR(distance, distances[position], 1e-7) << i;
  }
}

}  // namespace
}  // namespace facespace
