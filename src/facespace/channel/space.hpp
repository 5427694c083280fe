#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "facespace/recognize/encoder.hpp"

namespace facespace::channel {

/// The distances among a collection's samples under one method. It never holds all of them at once.
class Space {
 public:
  /// `samples` have been through the recipe.
  Space(Samples samples, const Layout& layout, TrainOptions options);

  [[nodiscard]] std::size_t size() const { return samples_.rows(); }
  [[nodiscard]] const Samples& samples() const { return samples_; }
  [[nodiscard]] const TrainOptions& options() const { return options_; }
  [[nodiscard]] std::vector<std::size_t> all_nodes() const;
  [[nodiscard]] std::vector<std::size_t> nodes_where(const std::function<bool(std::size_t)>& holds) const;

  /// Whether this is plain Euclidean eigenfaces, with nothing but the number of axes chosen.
  [[nodiscard]] bool is_plain_pca() const;
  /// With all axes, a PCA that follows the training set ranks it as the samples themselves do, so none is
  /// needed.
  void skip_complete_pca();
  /// Whether the method finds axes, which depend on the training set.
  [[nodiscard]] bool has_axes() const;
  [[nodiscard]] bool needs_labels() const;

  /// Finds the axes of `nodes`, of which `names` gives each node's person. A method without axes is fitted
  /// just once, to all nodes and without labels.
  void fit(std::vector<std::size_t> nodes, std::span<const std::uint32_t> names);

  /// The same distances among `nodes` alone, which are numbered afresh. Needs fit().
  [[nodiscard]] Space subset(std::span<const std::size_t> nodes) const;

  /// Calls `visit(node, distances to all nodes)` for each of `nodes` in turn.
  void for_each_row(std::span<const std::size_t> nodes,
                    const std::function<void(std::size_t, std::span<const float>)>& visit) const;
  /// For each of `nodes`, up to `count` nearest others, as Hit::row.
  [[nodiscard]] Matrix<Hit> neighbours(std::span<const std::size_t> nodes, std::size_t count) const;
  /// For each of `nodes`, up to `count` nearest people among the `targets`, whose people `names` gives, each
  /// with their nearest target as Hit::row.
  [[nodiscard]] Matrix<Hit> nearest_people(std::span<const std::size_t> nodes, std::vector<std::size_t> targets,
                                           std::span<const std::uint32_t> names, std::size_t count) const;

 private:
  Samples samples_;
  Layout layout_;
  TrainOptions options_;
  std::shared_ptr<const Encoder> encoder_;
  std::shared_ptr<void> memo_;  ///< The encoder's, since each node is asked about several times.
  Samples vectors_;
  std::unique_ptr<Index> index_;
};

}  // namespace facespace::channel
