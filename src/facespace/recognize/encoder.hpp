#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/dataset.hpp"
#include "facespace/recognize/train_options.hpp"
#include "facespace/store/archive.hpp"

// What a method provides. Here every sample has been through the recipe, and every object is immutable, so
// any number of threads may use it.
namespace facespace {

/// A person found by a search.
struct Hit {
  std::uint32_t person = 0;
  std::uint32_t row = 0;  ///< Their nearest vector.
  float distance = 0;
  float by_labels = 0;  ///< The part of it that comes from a term fitted to the gallery's labels.
};

/// Stored vectors, laid out for search.
class Index {
 public:
  virtual ~Index() = default;

  /// Fills `distances` (queries x vectors): finite, at least 0, and lower for more alike. Callers pass at
  /// most a few dozen queries, from several threads at once.
  virtual void compare(SamplesView queries, MatrixView<float> distances) const = 0;
  /// The same less Hit::by_labels.
  virtual void compare_without_labels(SamplesView queries, MatrixView<float> distances) const {
    compare(queries, distances);
  }

  /// Fills each row of `hits` with a query's nearest people, best first, and by number among equals. Person p
  /// has the vectors from starts[p] up to starts[p + 1]. A method with a face space of its own also fills
  /// `residuals` with each query's distance from it; others leave them. The default ranks what compare()
  /// gives.
  virtual void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
                      std::span<double> residuals) const;

  /// Does on all threads what the first search() would do on one, while the others waited. Optional.
  virtual void prepare(std::span<const std::size_t> /*starts*/) const {}
};

/// Fills `hits` as search() does, from one query's distance to each vector.
void rank_people(std::span<const float> distances, std::span<const std::size_t> starts, std::span<Hit> hits);

/// Where each person's rows start, and then their number. `people` is as in TrainingSet.
[[nodiscard]] std::vector<std::size_t> starts_of(std::span<const std::uint32_t> people);

/// The same for people with one row each.
[[nodiscard]] std::vector<std::size_t> one_row_each(std::size_t people);

/// What a method learned: how a sample becomes a stored vector. It holds nothing per person.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// A vector for each sample, on all threads. A vector depends on its own sample alone.
  [[nodiscard]] virtual Samples encode(const Samples& samples) const = 0;

  /// `vectors` are rows from encode(), and may come from a file: throws ModelError if their type or length is
  /// wrong. The index may use this encoder and borrowed vectors, which must outlive it.
  [[nodiscard]] virtual std::unique_ptr<Index> index(const Samples& vectors) const = 0;

  /// Adds what was learned, under names that start with "encoder.".
  virtual void save(Archive& archive) const = 0;

  /// Whether its distances, whatever the options, set the gallery's people further apart than strangers.
  [[nodiscard]] virtual bool fits_closely() const { return false; }
  /// Whether Hit::by_labels can be above 0.
  [[nodiscard]] virtual bool uses_labels() const { return false; }
};

struct KeptSums;

/// The gallery as a method sees it.
struct TrainingSet {
  Layout layout;
  Samples samples;
  std::span<const std::uint32_t> people;  ///< Each row's person: from 0, ascending, without gaps.
  const KeptSums* sums = nullptr;         ///< Of the samples, if they have been summed.
  mutable std::shared_ptr<void> memo;  ///< A Memo, if the method made one. A part of the gallery starts with the same.

  [[nodiscard]] std::size_t person_count() const { return people.back() + 1; }
};

/// Rounding aside, the result does not depend on the order of the rows. `notes` receives remarks for the
/// user, such as a fallback that was taken.
using TrainEncoder = std::unique_ptr<Encoder>(const TrainingSet& gallery, const TrainOptions& options,
                                              std::vector<std::string>& notes);
/// Throws ModelError if the archive is damaged or does not fit `layout`.
using LoadEncoder = std::unique_ptr<Encoder>(const Archive& archive, const Layout& layout, const TrainOptions& options);

}  // namespace facespace
