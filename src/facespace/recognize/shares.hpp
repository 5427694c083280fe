#pragma once

#include <span>
#include <string>
#include <string_view>

#include "facespace/recognize/recognizer.hpp"

// Training on many machines. Shares and sums are bytes, to be sent anywhere; both hold face data. No call changes
// its arguments, so any may be repeated. Bytes of another kind are refused with ModelError.
namespace facespace {

struct PreparedShare {
  std::string bytes;
  std::size_t images = 0;
};

/// Decodes some of the images as Recognizer::train() does, finding and aligning faces if that would.
[[nodiscard]] PreparedShare prepare_share(const Collection& images, const TrainOptions& options = {});

/// A share's part of the scatter matrix of `total` images. It is empty unless the method needs that matrix, the
/// samples are 8-bit, and there are many more of them than they have values.
[[nodiscard]] std::string sum_share(std::string_view share, std::size_t total);
/// In any order and grouping.
[[nodiscard]] std::string add_sums(std::string_view a, std::string_view b);

/// What Recognizer::train() gives for the shares' images in turn. Whatever `sums` lack is summed here. Throws
/// ModelError if the shares differ in their options, or chose different sizes.
[[nodiscard]] Recognizer train_on_shares(std::span<const std::string_view> shares, std::string_view sums = {});

}  // namespace facespace
