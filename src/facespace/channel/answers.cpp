#include "facespace/channel/answers.hpp"

#include <cmath>
#include <map>

#include "facespace/base/quantile.hpp"
#include "facespace/recognize/cohort.hpp"

namespace facespace::channel {
namespace {

/// For each link, how much shorter it is than the way to another channel, on a scale where the usual link has 0.95.
std::vector<double> link_strengths(const Forest& forest, ConstView<Hit> neighbours,
                                   std::span<const std::uint32_t> channels) {
  std::vector<double> leads(channels.size());
  std::vector<double> sizes;
  for (std::size_t node = 0; node < leads.size(); ++node) {
    if (forest.links[node].via == kNone) continue;
    const auto near = neighbours.row(node);
    const auto rival =
        std::find_if(near.begin(), near.end() - 1, [&](const Hit& hit) { return channels[hit.row] != channels[node]; });
    leads[node] = log_distance(rival->distance) - log_distance(forest.links[node].distance);
    sizes.push_back(std::abs(leads[node]));
  }
  const double usual = sizes.empty() ? 1 : std::max(quantile(sizes, 0.5), 1e-6);
  for (std::size_t node = 0; node < leads.size(); ++node) {
    leads[node] = forest.links[node].via == kNone ? 1 : 1 / (1 + std::exp(-3 * leads[node] / usual));
  }
  return leads;
}

/// Numbers the unnamed roots that reach two or more images, largest first.
std::map<std::uint32_t, std::size_t> number_groups(const Labelling& labelling, std::span<const std::uint32_t> roots,
                                                   Names names) {
  std::map<std::uint32_t, std::size_t> sizes;
  for (const ChannelImage& image : labelling.images) {
    if (image.row && names[roots[*image.row]] == kNone) ++sizes[roots[*image.row]];
  }
  std::vector<std::pair<std::uint32_t, std::size_t>> by_size(sizes.begin(), sizes.end());
  std::ranges::stable_sort(by_size, std::greater(), [](const auto& group) { return group.second; });
  std::map<std::uint32_t, std::size_t> numbers;
  for (const auto& [root, size] : by_size) {
    if (size > 1) numbers.emplace(root, numbers.size() + 1);
  }
  return numbers;
}

}  // namespace

void write_answers(const Forest& forest, ConstView<Hit> neighbours, Names names, Labelling& labelling) {
  std::vector<ChannelImage>& images = labelling.images;
  std::vector<std::size_t> image_of(names.size());  // The first, which is a labelled one if there is any.
  for (std::size_t i = images.size(); i-- > 0;) {
    if (images[i].row) image_of[*images[i].row] = i;
  }
  const std::vector<std::uint32_t> roots = forest.roots();
  std::vector<std::uint32_t> channels = roots;
  for (std::uint32_t& channel : channels) channel = names[channel] != kNone ? names[channel] : names.size() + channel;
  const std::vector<double> strengths = link_strengths(forest, neighbours, channels);
  std::vector<double> confidences = strengths;
  for (const std::uint32_t node : forest.outward()) {
    if (const std::uint32_t via = forest.links[node].via; via != kNone)
      confidences[node] = std::min(confidences[node], confidences[via]);
  }
  const std::map<std::uint32_t, std::size_t> groups = number_groups(labelling, roots, names);

  for (std::size_t i = 0; i < images.size(); ++i) {
    ChannelImage& image = images[i];
    if (i < labelling.given) {
      image.label = image.entry.label;
      image.strength = image.confidence = 1;
    }
    if (i < labelling.given || !image.row) continue;
    const std::size_t node = *image.row;
    const Link& link = forest.links[node];
    if (names[roots[node]] != kNone) image.label = images[image_of[roots[node]]].entry.label;
    if (groups.contains(roots[node])) image.group = groups.at(roots[node]);
    if (!image.label && !image.group) continue;
    const bool is_copy = image_of[node] != i;
    if (is_copy || link.via != kNone) image.via = image_of[is_copy ? node : link.via];
    image.distance = is_copy ? 0 : link.distance;
    image.strength = is_copy ? 1 : strengths[node];
    image.confidence = confidences[node];
    image.through_group = link.through_group;
  }
  for (const Cut& cut : forest.cuts)
    labelling.cuts.push_back({image_of[cut.first], image_of[cut.second], cut.distance});
  std::ranges::stable_sort(labelling.cuts, {}, &Cut::distance);
}

}  // namespace facespace::channel
