#include "facespace/recognize/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace facespace {
namespace {

// Two pictures that share a light, a pose, a blur or a camera with nobody else are near each other whoever they show,
// and both lie far from the other people. Their standout is discounted by how far; all in usual spreads.
constexpr double kTolerableRemoteness = 0.9;
constexpr double kDiscountPerSpread = 6;
/// A known scale bounds how much nearer a shared condition can bring two people. Other distances can shrink far more.
constexpr double kLargestDiscountOnScale = 13;
constexpr double kLargestDiscount = 30;
/// Pictures from several sources widen the usual spread, which must not hide how remote one is.
constexpr double kWidestSpread = 0.08;
/// Of a pair, nothing tells an odd picture from a distinctive face, so its remoteness counts more.
constexpr double kPairWeight = 1.6;
/// One pair has about this many times fewer chances to stand out than the nearest of a gallery.
constexpr double kChancesOfSearch = 4;
/// By this discount, a cohort's spread is widened to the usual one.
constexpr double kDiscountForUsualSpread = 10;
/// A picture that is more remote than its person's others is odd, and not just of a distinctive face.
constexpr double kOddnessWeight = 0.5;
/// A query that is not remote itself shares no such condition. It bounds the remoteness at this times its own, plus 1.
constexpr double kQueryWeight = 4;
/// Nor does one that is far more remote than the picture: this share of the excess over one spread is taken off.
constexpr double kOtherConditionWeight = 0.7;
/// A standout below the first is no likeness to explain. One that stays above the second under that bound is a match at
/// any usual threshold, so the bound stands in for the picture's true remoteness.
constexpr double kHopeless = 2.5;
constexpr double kBeyondDoubt = 9;

/// Divided by the size of a cohort, this is taken off, since few people may all lie far off by chance.
constexpr double kSmallCohortDiscountOnScale = 3.4;
constexpr double kSmallCohortDiscount = 10;
/// A distance needs no cohort, so remoteness tells less against it.
constexpr double kLoneDiscountShare = 0.55;
/// Fitted axes can bring all that is odd onto one person, so there a remote pair stands out by no more than this.
constexpr double kMostFittedWhenRemote = 10;
/// On a kept basis, a gallery may grow by this share before it is measured again, unless it has few people.
constexpr double kTolerableGrowth = 0.125;
constexpr std::size_t kFewestToGrow = 10;

std::vector<Option> settings_of(Calibration& calibration) {
  return {{"greatest-distance", "D", calibration.greatest_distance, ""},
          {"people", "C", calibration.people, ""},
          {"images", "N", calibration.images, ""},
          {"usual-spread", "S", calibration.usual_spread, ""},
          {"on-known-scale", calibration.on_known_scale, ""},
          {"usual-level", "L", calibration.usual_level, ""},
          {"lone-distance", "D", calibration.lone_distance, ""},
          {"fitted-spread", "S", calibration.fitted_spread, ""},
          {"strangers", "C", calibration.strangers.people, ""},
          {"paired-strangers", "C", calibration.pairs.people, ""},
          {"by-user", calibration.by_user, ""}};
}

}  // namespace

bool Calibration::is_outgrown_by(std::size_t count) const {
  const double allowed = static_cast<double>(images) * (people < kFewestToGrow ? 1 : 1 + kTolerableGrowth);
  return people != 0 && static_cast<double>(count) > allowed;
}

std::optional<double> Calibration::level_of(std::size_t arrival) const {
  return arrival < levels.size() && levels[arrival] != kNotMeasured ? std::optional(levels[arrival]) : std::nullopt;
}

double Calibration::discount_for(double remoteness, double most) const {
  return std::clamp(kDiscountPerSpread * (remoteness / std::min(usual_spread, kWidestSpread) - kTolerableRemoteness),
                    0.0, most);
}

double Calibration::discounted(const Evidence& evidence, double discount) const {
  const auto& [distance, cohort] = evidence.plain;
  if (greatest_distance) return distance == 0 ? HUGE_VAL : *greatest_distance / distance;
  // Far from everybody, all distances are much alike, so their own spread is too narrow.
  Cohort others = cohort;
  others.spread += std::min(discount / kDiscountForUsualSpread, 1.0) * std::max(usual_spread - cohort.spread, 0.0);
  double standout = others.standout(distance, usual_spread);
  if (evidence.fitted && fitted_spread) {
    const double fitted = evidence.fitted->cohort.standout(evidence.fitted->distance, *fitted_spread);
    standout = discount > 0 ? std::min(fitted, std::max(standout, kMostFittedWhenRemote)) : fitted;
  }
  if (cohort.size != 0)
    standout -= discount + (on_known_scale ? kSmallCohortDiscountOnScale : kSmallCohortDiscount) /
                               static_cast<double>(cohort.size);
  if (!lone_distance) return standout;
  // Rounding keeps a copy of an enrolled picture from lying at exactly no distance.
  const double margin = (std::log(std::max(*lone_distance, 1e-6)) - log_distance(distance)) / usual_spread;
  return std::max(standout, ImpostorScores().needed(0.01) + margin - kLoneDiscountShare * discount);
}

Score Calibration::score(const Evidence& evidence, const std::function<PictureLevel()>& nearest) const {
  const double undiscounted = discounted(evidence, 0);
  if (greatest_distance || evidence.plain.cohort.size == 0 || undiscounted < kHopeless) return {undiscounted};
  double discount = discount_for(kQueryWeight * (evidence.plain.cohort.level - usual_level) + usual_spread,
                                 on_known_scale ? kLargestDiscountOnScale : kLargestDiscount);
  if (discount > 0 && discounted(evidence, discount) < kBeyondDoubt) {
    const auto [own, person] = nearest();
    const double oddness = std::max(own - person, 0.0);
    const double beyond = std::max(evidence.plain.cohort.level - own - usual_spread, 0.0);
    discount = discount_for(own - usual_level + kOddnessWeight * oddness - kOtherConditionWeight * beyond, discount);
  }
  const double standout = std::max(discounted(evidence, discount), 0.0);
  return {standout, discount > 0 ? undiscounted - standout : 0};
}

Score Calibration::score_pair(double plain, double fitted, Evidence a, Evidence b) const {
  a.plain.distance = b.plain.distance = plain;
  if (a.fitted && b.fitted) a.fitted->distance = b.fitted->distance = fitted;
  const auto mean = [&](double discount) { return (discounted(a, discount) + discounted(b, discount)) / 2; };
  const double undiscounted = mean(0);
  if (greatest_distance || a.plain.cohort.size == 0 || undiscounted < 0) return {undiscounted};
  const double remoteness = std::min(a.plain.cohort.level, b.plain.cohort.level) - usual_level;
  const double standout = std::max(mean(discount_for(kPairWeight * remoteness, kLargestDiscount)), 0.0);
  return {standout, undiscounted - standout};
}

double Calibration::needed_standout(double false_accept) const {
  return greatest_distance ? 1 : strangers.needed(false_accept);
}

double Calibration::needed_of_pair(double false_accept) const {
  return greatest_distance ? 1 : pairs.needed(false_accept, pairs.standouts.empty() ? 1 : kChancesOfSearch);
}

bool Calibration::supports(double false_accept) const {
  const std::size_t most = std::max(people, strangers.people);
  return static_cast<double>(std::min(strangers.standouts.size(), most * (most - 1))) * false_accept > 0.999;
}

std::optional<double> Calibration::false_reject(double needed) const {
  if (enrolled.empty()) return std::nullopt;
  return static_cast<double>(std::ranges::count_if(enrolled, [&](double value) { return value <= needed; })) /
         static_cast<double>(enrolled.size());
}

void Calibration::save(Archive& archive) const {
  Calibration copy = *this;
  archive.put_options("calibration.settings", settings_of(copy));
  archive.put_numbers("calibration.strangers", strangers.standouts);
  archive.put_numbers("calibration.enrolled", enrolled);
  if (!pairs.standouts.empty()) archive.put_numbers("calibration.pairs", pairs.standouts);
  if (!levels.empty()) archive.put_numbers("calibration.levels", levels);
}

Calibration Calibration::load(const Archive& archive) {
  Calibration result{.strangers = {archive.numbers("calibration.strangers")},
                     .enrolled = archive.numbers("calibration.enrolled")};
  if (archive.has("calibration.pairs")) result.pairs.standouts = archive.numbers("calibration.pairs");
  if (archive.has("calibration.levels")) result.levels = archive.numbers("calibration.levels");
  archive.get_options("calibration.settings", settings_of(result));
  Archive::expect(result.images == 0 || result.usual_spread > 0, "calibration.settings");
  return result;
}

}  // namespace facespace
