#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace facespace {

/// Twins stand out as no more than this share of strangers would.
inline constexpr double kTwinRate = 0.01;

/// Finds labels that seem to be one person: most of the pictures of one are taken for the other.
class TwinTally {
 public:
  /// Their margins must also add up to more than `least_margin`.
  explicit TwinTally(double least_margin = 0) : least_margin_(least_margin) {}

  /// A picture of `label` was nearest to `other`, with a standout `margin` above that of kTwinRate. The labels must
  /// outlive the tally.
  void add(std::string_view label, std::string_view other, double margin);

  [[nodiscard]] bool are_twins(std::string_view a, std::string_view b) const;
  /// Appends a note for each of the first few pairs.
  void note(std::vector<std::string>& notes) const;

 private:
  struct Matches {
    std::size_t count = 0;
    double margins = 0;
  };
  /// 0 unless at least half of the pictures of `label` were taken for `other`.
  [[nodiscard]] double margins(std::string_view label, std::string_view other) const;

  double least_margin_;
  std::map<std::string_view, std::size_t> tries_;
  std::map<std::pair<std::string_view, std::string_view>, Matches> matches_;
};

}  // namespace facespace
