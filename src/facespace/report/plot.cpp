#include "facespace/report/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "facespace/report/page.hpp"

namespace facespace::report {
namespace {

// The frame, which plot.svg draws at the same place.
constexpr double kLeft = 64;
constexpr double kTop = 36;
constexpr double kWidth = 440;
constexpr double kHeight = 260;
constexpr double kLegendTop = 358;
constexpr double kLegendLine = 18;

/// The first six are Okabe and Ito's, which colour-blind readers can tell apart. Dashes serve in grey print.
constexpr std::array<const char*, kColours> kPalette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                                     "#56b4e9", "#222222", "#7b4fb8", "#8c613c", "#8f9aa3"};
constexpr std::array<const char*, 4> kDashes{"none", "7 3", "none", "2 3"};

std::string number(double value) { return std::format("{:.1f}", value); }

Ruler ruler_of(const Plot& plot, const Axis& axis, double Point::* coordinate) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const Point& point : series.points) values.push_back(point.*coordinate);
  }
  return {axis, values};
}

class Canvas {
 public:
  explicit Canvas(const Plot& plot) : x_(ruler_of(plot, plot.x, &Point::x)), y_(ruler_of(plot, plot.y, &Point::y)) {}

  [[nodiscard]] std::vector<Fields> x_ticks() const { return ticks(x_, &Canvas::left_of); }
  [[nodiscard]] std::vector<Fields> y_ticks() const { return ticks(y_, &Canvas::top_of); }

  [[nodiscard]] std::string line(std::span<const Point> points) const {
    std::string path;
    for (const Point& point : points) {
      const std::string step = std::format("{:.1f},{:.1f} ", left_of(point.x), top_of(point.y));
      if (!path.ends_with(" " + step)) path += step;
    }
    return path;
  }

  [[nodiscard]] std::vector<Fields> dots(std::span<const Point> points) const {
    std::vector<Fields> places;
    for (const Point& point : points)
      places.push_back({{"x", number(left_of(point.x))}, {"y", number(top_of(point.y))}});
    return places;
  }

 private:
  [[nodiscard]] double left_of(double value) const { return kLeft + kWidth * x_.position(value); }
  [[nodiscard]] double top_of(double value) const { return kTop + kHeight * (1 - y_.position(value)); }

  [[nodiscard]] std::vector<Fields> ticks(const Ruler& ruler, double (Canvas::*place)(double) const) const {
    std::vector<Fields> items;
    for (const Tick& tick : ruler.ticks())
      items.push_back({{"at", number((this->*place)(tick.value))}, {"text", tick.text}});
    return items;
  }

  Ruler x_;
  Ruler y_;
};

Fields style_of(const Series& series) {
  const std::string colour = colour_of(series.colour);
  return {{"colour", colour},
          {"fill", series.mark == Mark::rings ? "none" : colour},
          {"dashes", kDashes[series.colour % kDashes.size()]},
          {"has_line", series.mark == Mark::line || series.mark == Mark::line_and_dots},
          {"has_dots", series.mark != Mark::line}};
}

/// Returns the items, and sets `bottom` to where they end.
std::vector<Fields> legend_of(const Plot& plot, double& bottom) {
  constexpr std::size_t kLetters = 70;  // That fit in one line.
  constexpr std::size_t kSwatch = 6;
  std::size_t longest = 0;
  for (const Series& series : plot.series) longest = std::max(longest, series.name.size());
  const std::size_t columns = std::clamp<std::size_t>(kLetters / (longest + kSwatch), 1, 5);
  std::vector<Fields> items;
  bottom = kLegendTop - kLegendLine / 2;
  for (const Series& series : plot.series) {
    if (series.name.empty()) continue;
    const std::size_t row = items.size() / columns;
    const double left = 28 + 486.0 * static_cast<double>(items.size() % columns) / static_cast<double>(columns);
    const double top = kLegendTop + kLegendLine * static_cast<double>(row);
    Fields& item = items.emplace_back(style_of(series));
    item.insert(item.end(),
                {{"x", number(left)}, {"y", number(top)}, {"text", shortened(series.name, kLetters - kSwatch)}});
    bottom = top + kLegendLine;
  }
  return items;
}

}  // namespace

std::string colour_of(std::size_t colour) { return kPalette[colour % kColours]; }

std::string figure_html(const Plot& plot) {
  const Canvas canvas(plot);
  std::vector<Fields> drawn;
  for (const Series& series : plot.series) {
    Fields& fields = drawn.emplace_back(style_of(series));
    fields.push_back({"line", canvas.line(series.points)});
    if (series.mark != Mark::line) fields.push_back({"dots", canvas.dots(series.points)});
  }
  double height = 0;
  std::vector<Fields> legend = legend_of(plot, height);
  const std::string svg = render("plot.svg", {{"title", plot.title},
                                              {"height", number(height)},
                                              {"x_label", plot.x.label},
                                              {"y_label", plot.y.label},
                                              {"x_ticks", canvas.x_ticks()},
                                              {"y_ticks", canvas.y_ticks()},
                                              {"series", std::move(drawn)},
                                              {"legend", std::move(legend)}});
  return render("figure.html", {{"svg", svg}, {"caption", plot.caption}});
}

}  // namespace facespace::report
