#include "facespace/shape/lamps.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <format>
#include <numbers>

#include "facespace/base/counted.hpp"
#include "facespace/base/error.hpp"
#include "facespace/dataset/numbers.hpp"

namespace facespace {
namespace {

constexpr double kLampDegree = std::numbers::pi / 180;

Lamp lamp_in_name(const std::string& source) {
  static const RE2 kAngles(R"(A([+-]\d{1,3})E([+-]\d{1,3}))", RE2::Latin1);
  Lamp lamp;
  if (!RE2::PartialMatch(std::filesystem::path(source).filename().string(), kAngles, &lamp.azimuth, &lamp.elevation))
    throw DataError(source, "has no angles such as A-035E+15 in its name; rename it, or give the lights in a file");
  lamp.azimuth = 0 - lamp.azimuth;
  return lamp;
}

std::optional<Lamp> lamp_in_row(const input::Row& row) {
  const std::optional<double> azimuth = input::parse_number(row.cell(0)), elevation = input::parse_number(row.cell(1));
  const std::optional<double> strength = row.cells.size() == 2 ? 1 : input::parse_number(row.cell(2));
  if (!azimuth || !elevation || !strength || row.cells.size() > 3) return std::nullopt;
  return Lamp{*azimuth, *elevation, *strength};
}

/// Rows without a number above the first light are titles.
std::vector<Lamp> lamps_in_table(const input::Table& table) {
  const std::optional<char> separator = table.best_separator([](std::span<const input::Row> rows) {
    return static_cast<double>(
        std::ranges::count_if(rows, [](const auto& row) { return lamp_in_row(row).has_value(); }));
  });
  std::vector<Lamp> lamps;
  for (const input::Row& row : table.rows(separator.value_or(' '))) {
    const auto is_number = [](const std::string& cell) { return input::parse_number(cell).has_value(); };
    if (const std::optional<Lamp> lamp = lamp_in_row(row)) {
      lamps.push_back(*lamp);
    } else if (!row.cells[0].starts_with('#') && (!lamps.empty() || std::ranges::any_of(row.cells, is_number))) {
      throw DataError(table.place(row.line),
                      "is not a light; give its azimuth and elevation in degrees, such as -30 15");
    }
  }
  return lamps;
}

}  // namespace

Vec3 Lamp::vector() const {
  const double level = strength * std::cos(elevation * kLampDegree);
  return {static_cast<float>(level * std::sin(azimuth * kLampDegree)),
          static_cast<float>(strength * std::sin(elevation * kLampDegree)),
          static_cast<float>(level * std::cos(azimuth * kLampDegree))};
}

Lamp Lamp::along(Vec3 vector) {
  return {std::atan2(vector.x, vector.z) / kLampDegree,
          std::atan2(vector.y, std::hypot(vector.x, vector.z)) / kLampDegree, std::sqrt(dot(vector, vector))};
}

std::vector<Lamp> read_lamps(const std::string& source, std::span<const Entry> entries) {
  std::vector<Lamp> lamps;
  if (source == "names") {
    for (const Entry& entry : entries) lamps.push_back(lamp_in_name(entry.source));
    return lamps;
  }
  lamps = lamps_in_table(input::Table(source));
  check_lamp_count(lamps.size(), entries.size());
  return lamps;
}

void check_lamp_count(std::size_t lamps, std::size_t pictures) {
  if (lamps != pictures)
    throw DataError(
        std::format("got {} but {}; give one for each", counted(pictures, "picture"), counted(lamps, "light")));
}

}  // namespace facespace
