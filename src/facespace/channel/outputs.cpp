#include <format>

#include "facespace/base/counted.hpp"
#include "facespace/base/json.hpp"
#include "facespace/channel/follower.hpp"
#include "facespace/channel/labelling.hpp"
#include "facespace/dataset/csv_writer.hpp"
#include "facespace/dataset/guesses.hpp"

namespace facespace {
namespace {

/// Absolute, so that a list can be kept anywhere.
std::string listed_path(const Entry& entry) {
  const auto* path = std::get_if<std::filesystem::path>(&entry.content);
  return path != nullptr ? std::filesystem::absolute(*path).string() : entry.source;
}

}  // namespace

std::string labelling_summary(const Labelling& labelling) {
  const std::span<const ChannelImage> answers = labelling.answers();
  const auto share = [&](auto&& counts) {
    const auto count = std::ranges::count_if(answers, counts);
    return std::format("{} ({:.1f}%)", count, 100.0 * static_cast<double>(count) / static_cast<double>(answers.size()));
  };
  std::size_t groups = 0;
  for (const ChannelImage& image : answers) groups = std::max(groups, image.group.value_or(0));
  std::string text = std::format("Of {}, ", counted(answers.size(), "image"));
  if (labelling.given != 0) {
    text += std::format("{} were matched to the labelled ones and {} through new groups; ",
                        share([](const ChannelImage& image) { return image.label && !image.through_group; }),
                        share([](const ChannelImage& image) { return image.label && image.through_group; }));
  }
  text += std::format("{} form {} unnamed {}, and {} stand alone.",
                      share([](const ChannelImage& image) { return image.group.has_value(); }), groups,
                      groups == 1 ? "group" : "groups",
                      share([](const ChannelImage& image) { return !image.label && !image.group; }));
  if (labelling.options.low)
    text += std::format(" L is {:.4g} and H is {:.4g}.", *labelling.options.low, *labelling.options.high);
  if (labelling.options.truth && labelling.given != 0) {
    text +=
        std::format(" Named rightly: {}. Contagions: {}.",
                    share([](const ChannelImage& image) { return image.label && image.label == image.entry.label; }),
                    labelling.contagions().size());
  }
  return text;
}

std::string labelling_json(const Labelling& labelling) {
  std::string lines;
  for (const ChannelImage& image : labelling.answers()) {
    const Json line{
        {"path", image.entry.source},
        {"label", or_null(image.label)},
        {"via", or_null(image.via ? std::optional(labelling.images[*image.via].entry.source) : std::nullopt)},
        {"confidence", image.confidence},
        {"distance", or_null(image.via ? std::optional(image.distance) : std::nullopt)},
        {"group", or_null(image.group)},
        {"through_group", image.label && image.through_group}};
    lines += json_line(line);
  }
  return lines;
}

std::string followed_json(std::span<const FollowedFace> followed) {
  std::string lines;
  for (const FollowedFace& face : followed) {
    lines += json_line({{"path", face.source}, {"label", or_null(face.label)}, {"via", or_null(face.via)}});
  }
  return lines;
}

std::string labelling_csv(const Labelling& labelling) {
  CsvWriter csv(';');
  csv.row({"path", "label", kGuessColumn, "confidence", "group", "reached through"});
  for (std::size_t i = 0; i < labelling.images.size(); ++i) {
    const ChannelImage& image = labelling.images[i];
    if (labelling.is_synthetic(i)) continue;
    const std::string label = image.label.value_or("");
    csv.row({listed_path(image.entry), label, i < labelling.given ? "" : label, std::format("{:.3f}", image.confidence),
             to_text(image.group), image.via ? labelling.images[*image.via].entry.source : ""});
  }
  return csv.str();
}

}  // namespace facespace
