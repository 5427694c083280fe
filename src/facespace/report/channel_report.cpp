#include "facespace/report/channel_report.hpp"

#include <format>
#include <map>

#include "facespace/base/progress.hpp"
#include "facespace/report/page.hpp"
#include "facespace/report/plot.hpp"
#include "facespace/report/report.hpp"
#include "facespace/subspace/pca.hpp"

namespace facespace {
namespace report {
namespace {

// These keep a page to a few megabytes, however large the collection is.
constexpr std::size_t kMostStrips = 100;
constexpr std::size_t kMostFrames = 1500;
constexpr std::size_t kMostPairs = 24;
constexpr std::size_t kMostPlottedImages = 2000;

using Strip = std::vector<std::size_t>;

std::string name_of(const ChannelImage& image) {
  return image.label ? short_label(*image.label) : image.group ? std::format("group {}", *image.group) : "deferred";
}

/// Each channel's or group's images, by the number of steps from its start.
std::vector<Strip> strips_of(const Labelling& labelling, bool named) {
  const std::vector<ChannelImage>& images = labelling.images;
  std::map<std::pair<std::size_t, std::string>, Strip> by_name;
  std::vector<std::size_t> steps(images.size());
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (!images[i].row || images[i].label.has_value() != named) continue;
    by_name[{images[i].group.value_or(images.size()), images[i].label.value_or("")}].push_back(i);
    for (auto via = images[i].via; via; via = images[*via].via) ++steps[i];
  }
  std::vector<Strip> strips;
  for (auto& [name, strip] : by_name) {
    std::ranges::stable_sort(strip, {}, [&](std::size_t image) { return steps[image]; });
    strips.push_back(std::move(strip));
  }
  return strips;
}

class ChannelPage {
 public:
  explicit ChannelPage(const Labelling& labelling)
      : labelling_(labelling), page_("Channels", labelling_summary(labelling)) {}

  void add_strips(const char* id, const char* heading, const char* lead, const std::vector<Strip>& strips) {
    const std::vector<Strip> shown = spread(strips, kMostStrips);
    std::vector<Fields> items;
    for (const Strip& strip : shown) {
      std::vector<Fields> frames;
      for (const std::size_t image : spread(strip, kMostFrames / shown.size())) frames.push_back(frame_of(image));
      const std::string count =
          frames.size() < strip.size() ? std::format("{} of {}", frames.size(), strip.size()) : to_text(strip.size());
      items.push_back(
          {{"name", name_of(labelling_.images[strip.front()])}, {"count", count}, {"frames", std::move(frames)}});
    }
    if (items.empty()) return;
    const std::string more =
        shown.size() < strips.size() ? std::format(" {} of {} are shown.", shown.size(), strips.size()) : "";
    page_.add_section(id, heading, render("strips.html", {{"lead", lead + more}, {"strips", std::move(items)}}));
  }

  void add_pairs(const char* id, const char* heading, const char* lead, std::span<const Cut> pairs) {
    std::vector<Fields> items;
    for (const Cut& pair : pairs.first(std::min(pairs.size(), kMostPairs))) {
      items.push_back({{"distance", std::format("{:.4g}", pair.distance)},
                       {"frames", std::vector{frame_of(pair.first), frame_of(pair.second)}}});
    }
    if (!items.empty())
      page_.add_section(id, heading, render("pairs.html", {{"lead", lead}, {"pairs", std::move(items)}}));
  }

  Page& page() { return page_; }

 private:
  Fields frame_of(std::size_t position) {
    check_cancelled();
    const ChannelImage& image = labelling_.images[position];
    const std::string& source = image.entry.source;
    return {{"source", short_path(source)},
            {"file", short_file_name(source)},
            {"name", name_of(image)},
            {"given", position < labelling_.given},
            {"wrong", labelling_.is_wrong(position)},
            {"truth", short_label(image.entry.label.value_or(""))},
            {"confidence", position < labelling_.given ? "given" : std::format("{:.2f}", image.confidence)},
            {"has_picture", labelling_.layout.shape.has_value()},
            {"classes", page_.thumbnail(labelling_.crops, *image.row, labelling_.layout, labelling_.options.training)}};
  }

  const Labelling& labelling_;
  Page page_;
};

std::vector<Cut> links_into(const Labelling& labelling, std::span<const std::size_t> images) {
  std::vector<Cut> links;
  for (const std::size_t image : images)
    links.push_back({*labelling.images[image].via, image, labelling.images[image].distance});
  return links;
}

std::vector<std::size_t> weakest_first(const Labelling& labelling) {
  std::vector<std::size_t> images;
  for (std::size_t i = labelling.given; i < labelling.images.size(); ++i) {
    if (labelling.images[i].via) images.push_back(i);
  }
  std::ranges::stable_sort(images, {}, [&](std::size_t i) { return labelling.images[i].strength; });
  return images;
}

std::string channel_scatter(const Labelling& labelling, const std::vector<Strip>& channels) {
  if (labelling.crops.rows() < 3 || channels.empty()) return "";
  const Samples drawn = select_rows(labelling.crops, draw_rows(fingerprints(labelling.crops), kMostPlottedImages));
  const Subspace<float> plane = fit_pca(drawn, {.components = 2}).subspace;
  if (plane.components() < 2) return "";
  const auto point_of = [&](std::size_t image) {
    const Matrix<float> place = plane.project(labelling.crops.middle_rows(*labelling.images[image].row, 1));
    return Point{place(0, 0), place(0, 1)};
  };
  Plot plot{.title = "Channels in face space",
            .caption = std::format(
                "Up to {} channels on the first two principal axes. A line is a step that a name took.", kColours),
            .x = {.label = "First principal axis"},
            .y = {.label = "Second principal axis"}};
  const std::vector<Strip> shown = spread(channels, kColours);
  for (std::size_t colour = 0; colour < shown.size(); ++colour) {
    Series dots{shortened(name_of(labelling.images[shown[colour].front()]), 24), colour, Mark::dots};
    for (const std::size_t image : spread(shown[colour], kMostPlottedImages / kColours)) {
      const std::optional<std::size_t>& via = labelling.images[image].via;
      dots.points.push_back(point_of(image));
      if (via) plot.series.push_back({"", colour, Mark::line, {dots.points.back(), point_of(*via)}});
    }
    plot.series.push_back(std::move(dots));
  }
  return render("wide_figure.html", {{"figure", figure_html(plot)}});
}

}  // namespace
}  // namespace report

std::string report_html(const Labelling& labelling) {
  using namespace report;
  const Stage stage("Drawing the report", 0, Stage::Inner::hidden);
  const std::vector<Strip> channels = strips_of(labelling, true);
  const std::vector<Strip> groups = strips_of(labelling, false);
  ChannelPage page(labelling);
  page.add_pairs(
      "review", "To review",
      "The weakest links first. The name went from left to right; if that is wrong, so is all that lies behind it.",
      links_into(labelling, weakest_first(labelling)));
  page.add_pairs("contagions", "Contagions", "Where a wrong name began: the last right image, and the first wrong one.",
                 links_into(labelling, labelling.contagions()));
  page.add_strips("channels", "Channels", "Each from its labelled picture outward, with the confidences.", channels);
  page.add_strips("groups", "New groups", "Images that no name reached. Label one of a group to name it.", groups);
  page.page().add_section("face-space", "Face space",
                          channel_scatter(labelling, labelling.given != 0 ? channels : groups));
  page.add_pairs("cuts", "Cuts", "Close images whose link was not followed, or was undone; closest first.",
                 labelling.cuts);
  return page.page().html();
}

void write_report(const Labelling& labelling, const std::filesystem::path& path) {
  check_report_name(path);
  report::write_page(path, report_html(labelling));
}

}  // namespace facespace
