#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "facespace/dataset/dataset.hpp"

namespace facespace {

/// One enrolled image.
struct Record {
  std::string label;
  std::string source;
  bool by_channel = false;  ///< A channel gave the label, not a person.
  /// OpenCV has a number and a name for a person: after an import, whichever is not the label.
  std::string alias;
};

/// What a model's images and labels are like.
struct GalleryForm {
  Layout layout;
  LabelKind label_kind = LabelKind::text;
  bool lacks_size = false;  ///< It was imported without a size, and takes each picture at its own.
};

/// Who is enrolled. Rows are grouped by person, with people in the order of their labels (numbers within a
/// label count by value), and each person's rows in the order in which they came. Copies share their content.
class Gallery {
 public:
  Gallery() : rows_(std::make_shared<Rows>()) {}
  /// `crops` has a row for each record, in the order given, or no rows. Borrowed crops are copied.
  Gallery(std::vector<Record> records, LabelKind kind, const Layout& layout, const Samples& crops);
  /// The decoded entries of a collection. Throws DataError if one has no label.
  Gallery(const Collection& collection, const Dataset& dataset);

  [[nodiscard]] std::size_t size() const { return rows_->records.size(); }
  [[nodiscard]] std::span<const Record> records() const { return rows_->records; }
  [[nodiscard]] LabelKind label_kind() const { return label_kind_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// The samples as decoded and resized, before the recipe. An imported model has none.
  [[nodiscard]] const Samples& crops() const { return crops_; }
  [[nodiscard]] bool has_crops() const { return crops_.rows() != 0; }
  [[nodiscard]] GalleryForm form() const { return {layout_, label_kind_, !layout_.shape && !has_crops()}; }

  /// Each person's label.
  [[nodiscard]] std::span<const std::string> people() const { return rows_->people; }
  [[nodiscard]] std::optional<std::size_t> find(std::string_view label) const;
  [[nodiscard]] std::span<const std::uint32_t> person_of_row() const { return rows_->person_of_row; }
  /// Person p has the rows from starts()[p] up to starts()[p + 1].
  [[nodiscard]] std::span<const std::size_t> starts() const { return rows_->starts; }
  /// For each row, the position of its record among those given to the constructor.
  [[nodiscard]] std::span<const std::size_t> arrival() const { return rows_->arrival; }
  [[nodiscard]] std::vector<std::size_t> rows_by_arrival() const;
  /// Reorder values that have a row for each record. They copy only to reorder, or to own what was borrowed.
  [[nodiscard]] Samples in_row_order(const Samples& arrived) const;
  [[nodiscard]] Samples in_arrival_order(const Samples& rows) const;

  /// The same records with other crops, which are in the order of the rows, or with none.
  [[nodiscard]] Gallery with_crops(Samples crops) const;

 private:
  struct Rows {
    std::vector<Record> records;
    std::vector<std::string> people;
    std::vector<std::uint32_t> person_of_row;
    std::vector<std::size_t> starts;
    std::vector<std::size_t> arrival;
  };

  std::shared_ptr<const Rows> rows_;
  LabelKind label_kind_ = LabelKind::text;
  Layout layout_;
  Samples crops_;
};

}  // namespace facespace
