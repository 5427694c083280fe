#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "facespace/recognize/model.hpp"

namespace facespace {

/// Each query's nearest people, best first.
struct Findings {
  /// A picture in one of the parts.
  struct Place {
    const Model* part = nullptr;
    std::size_t row = 0;

    [[nodiscard]] const Record& record() const { return part->gallery.records()[row]; }
  };

  Matrix<Hit> hits;           ///< With rows of the joined gallery. Their `person` is that of their part.
  std::vector<Place> places;  ///< Of those rows, in the same order.

  [[nodiscard]] Place place(std::size_t query, std::size_t rank) const { return places[query * hits.cols() + rank]; }
  [[nodiscard]] const Record& record(std::size_t query, std::size_t rank) const { return place(query, rank).record(); }
};

/// A model whose gallery may have grown on a kept basis. The images that came later lie in models of their own,
/// each much smaller than the one before, so that neither enrolling nor searching copies the others.
class Instalments {
 public:
  using Parts = std::vector<std::shared_ptr<const Model>>;

  /// The parts are complete, differ only in their galleries, and are in order of arrival.
  Instalments(Parts parts, std::vector<std::string> notes) : parts_(std::move(parts)), notes_(std::move(notes)) {}

  /// Right for everything but who is enrolled.
  [[nodiscard]] const Model& first() const { return *parts_.front(); }
  /// All as one model, made at the first call.
  [[nodiscard]] const Model& joined() const;
  /// The joined model if search() uses it, and else the first.
  [[nodiscard]] const Model& searched() const { return searches_joined() ? joined() : first(); }
  [[nodiscard]] std::size_t images() const;
  [[nodiscard]] bool knows(std::string_view label) const;
  [[nodiscard]] std::span<const std::string> notes() const { return notes_; }

  /// With those of the images that are not enrolled yet. `vectors` has a row for each of theirs.
  [[nodiscard]] std::shared_ptr<const Instalments> enrolled(const Gallery& images, const Samples& vectors,
                                                            std::vector<std::string> notes) const;

  /// As joined().search(), though for most methods without joining.
  [[nodiscard]] Findings search(SamplesView crops, std::size_t top, std::span<double> residuals = {}) const;

  /// Before searching on several threads; see Index::prepare.
  void prepare() const;

  /// The level of a row of the joined gallery, which is measured only the first time.
  [[nodiscard]] double level_of(std::size_t row, const std::function<double()>& measure) const;

 private:
  [[nodiscard]] bool searches_joined() const;
  [[nodiscard]] std::size_t joined_row(std::size_t part, Hit hit) const;

  Parts parts_;
  std::vector<std::string> notes_;
  Lazy<std::shared_ptr<const Model>> joined_;
  mutable std::mutex levels_mutex_;
  mutable std::unordered_map<std::size_t, double> levels_;
};

}  // namespace facespace
