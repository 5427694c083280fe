#include "facespace/dataset/dataset.hpp"

#include <algorithm>
#include <atomic>
#include <format>
#include <map>
#include <mutex>
#include <numeric>
#include <opencv2/core.hpp>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/limits.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/base/scratch.hpp"
#include "facespace/dataset/layout.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/decode.hpp"

namespace facespace {
namespace {

struct Target {
  Layout layout;
  Size usual;  ///< A picture of another size counts as resized, or fails if `strict`.
  bool strict = false;
  PictureToVector to_vector;  ///< If set, pictures go through it.
};

/// Null for a file.
const Samples* values_of(const Entry& entry) {
  const auto* image = std::get_if<Image>(&entry.content);
  return image != nullptr ? &image->pixels : std::get_if<Samples>(&entry.content);
}

std::size_t value_bytes(SamplesView values) {
  return values.visit([]<class T>(ConstView<T>) { return sizeof(T); });
}

/// Whether the entry is in memory and needs no change.
bool is_ready(const Entry& entry, const Target& target) {
  if (const auto* image = std::get_if<Image>(&entry.content)) {
    return image->shape == target.layout.shape && image->shape.size == target.usual;
  }
  const auto* vector = std::get_if<Samples>(&entry.content);
  return vector != nullptr && vector->rows() == 1 && vector->cols() == target.layout.values &&
         entry.headings.in_order_of(target.layout.headings);
}

/// The entries' own memory, if they are ready and lie one after another in it.
std::optional<Samples> shared_rows(std::span<const Entry> entries, const Target& target) {
  const std::size_t length = target.layout.values;
  if (entries.empty() || length == 0 || !is_ready(entries[0], target)) return std::nullopt;
  const Samples& first = *values_of(entries[0]);
  return first.visit([&]<class T>(ConstView<T> start) -> std::optional<Samples> {
    const T* next = start.data();
    for (const Entry& entry : entries) {
      if (!is_ready(entry, target)) return std::nullopt;
      const Samples& values = *values_of(entry);
      const ConstView<T>* view = values.as<T>();
      if (view == nullptr || view->data() != next || values.owner() != first.owner()) return std::nullopt;
      if (view->rows() > 1 && view->stride() != view->cols()) return std::nullopt;
      next += length;
    }
    const ConstView<T> rows(start.data(), entries.size(), length);
    if (first_unusable_row(rows) != rows.rows()) return std::nullopt;
    return Samples(rows, first.owner());
  });
}

void check_values(const Entry& entry, SamplesView values) {
  if (values.rows() == 0 || values.cols() == 0) throw DataError(entry.source, "is empty; leave it out");
  if (first_unusable_row(values) != values.rows()) {
    throw DataError(
        entry.source,
        std::format("holds a NaN, an infinity or a value beyond {:g}; mend it or leave it out", limits::kMagnitude));
  }
}

void check_room(std::size_t rows, const Layout& layout, std::size_t bytes_each) {
  if (MemoryBudget::current()) return;
  require_memory(static_cast<double>(rows) * static_cast<double>(layout.values * bytes_each),
                 std::format("holding {} samples of {} values", rows, layout.values),
                 "choose a smaller --size, give fewer, or stream them with --memory");
}

/// One pass over the entries, straight into a matrix of T.
template <class T>
class Loader {
 public:
  Loader(std::span<const Entry> entries, const Target& target)
      : entries_(entries), target_(target), sizes_(entries.size()) {
    check_room(entries.size(), target.layout, sizeof(T));
    rows_ = Matrix<T>::uninitialized(entries.size(), target.layout.values);
  }

  /// Nothing if a file has finer levels than T holds.
  std::optional<Dataset> run() && {
    Stage stage("Reading", entries_.size());
    const bool files = std::ranges::any_of(entries_, [](const Entry& entry) { return !values_of(entry); });
    parallel_ranges(entries_.size(), files ? 1 : grain_for(16 * rows_.cols()), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end && !too_narrow_; ++i) load_or_note(i);
      stage.advance(end - begin);
    });
    if (too_narrow_) return std::nullopt;
    return close_gaps();
  }

 private:
  void load_or_note(std::size_t i) {
    try {
      std::visit([&](const auto& content) { load(i, content); }, entries_[i].content);
    } catch (...) {
      std::string message = failure_message(entries_[i]);
      const std::scoped_lock lock(mutex_);
      failures_.push_back({i, std::move(message)});
    }
  }

  void load(std::size_t i, const std::filesystem::path& path) {
    if (target_.to_vector) return place_vector_of(i, decode_image(read_file(path), entries_[i].source));
    const Shape shape = target_.layout.shape.value_or(Shape{});
    const auto [image, size] = decode_for_shape(read_file(path), entries_[i].source, shape);
    place(i, image, size);
  }

  void load(std::size_t i, const Image& image) {
    check_values(entries_[i], image.pixels);
    if (target_.to_vector) return place_vector_of(i, image);
    place(i, image, image.shape.size);
  }

  void load(std::size_t i, const Samples& vector) {
    check_values(entries_[i], vector);
    if (const Headings& own = entries_[i].headings;
        !own.in_order_of(target_.layout.headings) && vector.cols() == own.names().size()) {
      const std::vector<std::size_t> positions = own.positions_of(target_.layout.headings, entries_[i].source);
      return vector.visit([&](auto view) {
        std::ranges::transform(positions, rows_.row(i).begin(), [&](std::size_t column) { return view(0, column); });
      });
    }
    if (!is_ready(entries_[i], target_)) {
      const std::optional<Shape>& shape = target_.layout.shape;
      throw DataError(
          entries_[i].source,
          std::format("has {} values where {} are expected; {}", vector.rows() * vector.cols(), rows_.cols(),
                      shape ? "give pictures as N x H x W, even a single one" : "give vectors of one length"));
    }
    vector.visit([&](auto view) { std::ranges::copy(view.row(0), rows_.row(i).begin()); });
  }

  void place_vector_of(std::size_t i, const Image& image) try {
    const Size size = image.shape.size;
    auto pixels = Matrix<T>::uninitialized(1, size.area());
    conform_into(image, {size}, pixels.row(0));
    const Samples vector = target_.to_vector(std::move(pixels), size);
    if (vector.cols() != rows_.cols()) {
      throw DataError(std::format("gives {} values where {} are expected", vector.cols(), rows_.cols()));
    }
    if (std::max(value_bytes(image.pixels), value_bytes(vector)) > sizeof(T)) {
      too_narrow_ = true;
    } else {
      vector.visit([&](auto view) { std::ranges::copy(view.row(0), rows_.row(i).begin()); });
    }
  } catch (const DataError& error) {
    throw DataError(entries_[i].source, error.what());
  }

  void place(std::size_t i, const Image& image, Size size) {
    sizes_[i] = size;
    if (!target_.layout.shape) {
      throw DataError(entries_[i].source,
                      std::format("is a picture, where vectors of {} values are expected; give those", rows_.cols()));
    }
    if (target_.strict && size != target_.usual) {
      throw DataError(entries_[i].source,
                      std::format("is {} where {} is expected; resize it, or train without --strict-size",
                                  to_text(size), to_text(target_.usual)));
    }
    if (value_bytes(image.pixels) > sizeof(T)) too_narrow_ = true;
    conform_into(image, *target_.layout.shape, rows_.row(i));
  }

  Dataset close_gaps() {
    Dataset dataset{.layout = target_.layout};
    std::ranges::sort(failures_, {}, &Failure::entry);
    auto failure = failures_.begin();
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (failure != failures_.end() && failure->entry == i) {
        ++failure;
        continue;
      }
      if (dataset.entries.size() != i) std::ranges::copy(rows_.row(i), rows_.row(dataset.entries.size()).begin());
      trim_scratch();
      dataset.entries.push_back(i);
      if (sizes_[i].area() != 0 && sizes_[i] != target_.usual) ++dataset.resized;
    }
    rows_.keep_rows(dataset.entries.size());
    dataset.samples = std::move(rows_);
    dataset.failures = std::move(failures_);
    dataset.sizes = std::move(sizes_);
    return dataset;
  }

  std::span<const Entry> entries_;
  const Target& target_;
  std::vector<Size> sizes_;
  Matrix<T> rows_;
  std::atomic<bool> too_narrow_ = false;
  std::mutex mutex_;
  std::vector<Failure> failures_;
};

Dataset load(std::span<const Entry> entries, const Target& target) {
  if (target.layout.values > limits::kDimensions) {
    throw DataError(std::format("samples of {} values are past the limit of {}; choose a smaller size",
                                target.layout.values, limits::kDimensions));
  }
  if (std::optional<Samples> rows = shared_rows(entries, target)) {
    Dataset dataset{target.layout, std::move(*rows), std::vector<std::size_t>(entries.size())};
    std::ranges::iota(dataset.entries, std::size_t{0});
    return dataset;
  }
  std::size_t widest = 1;
  for (const Entry& entry : entries) {
    if (const Samples* values = values_of(entry)) widest = std::max(widest, value_bytes(*values));
  }
  std::optional<Dataset> loaded;
  if (widest == 1) loaded = Loader<std::uint8_t>(entries, target).run();
  if (!loaded && widest <= sizeof(float)) loaded = Loader<float>(entries, target).run();
  if (!loaded) loaded = Loader<double>(entries, target).run();
  return std::move(loaded).value_or(Dataset{});
}

/// The commonest size, or a larger one that enough people have. What is lost by shrinking everybody to some
/// people's thumbnails would not come back when those are removed.
Size size_for_everybody(std::span<const Entry> entries, std::span<const Size> sizes, Size commonest) {
  constexpr std::size_t kThumbnail = std::size_t{64} * 64, kModest = std::size_t{256} * 256;
  const auto is_larger = [&](Size size) { return size.area() >= 2 * commonest.area(); };
  if (std::ranges::none_of(sizes, is_larger)) return commonest;
  std::map<std::optional<std::string>, bool> only_larger;
  std::vector<Size> larger;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (sizes[i].area() == 0) continue;
    only_larger.try_emplace(entries[i].label, true).first->second &= is_larger(sizes[i]);
    if (is_larger(sizes[i])) larger.push_back(sizes[i]);
  }
  const auto people =
      static_cast<std::size_t>(std::ranges::count_if(only_larger, [](const auto& person) { return person.second; }));
  const Size other = input::commonest_size(larger).value();
  const bool is_cheap = commonest.area() < kThumbnail && other.area() <= kModest;
  const bool enough = 2 * people > only_larger.size() || (is_cheap && 10 * people >= only_larger.size());
  return enough ? size_for_everybody(entries, sizes, other) : commonest;
}

}  // namespace

std::string failure_message(const Entry& entry) {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  } catch (const cv::Exception& error) {
    if (error.code != cv::Error::StsNoMem) throw;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
  }
  return entry.source + ": does not fit in memory; shrink it, or allow more memory";
}

Dataset load_dataset(std::span<const Entry> entries, const LoadOptions& options) {
  const bool vectors =
      std::ranges::all_of(entries, [](const Entry& entry) { return std::holds_alternative<Samples>(entry.content); });
  const std::optional<Size> guess = vectors ? std::nullopt : options.size ? options.size : input::likely_size(entries);
  if (!guess) return load(entries, {input::vector_layout(entries)});
  const auto load_as = [&](Size usual) {
    return load(entries, {input::picture_layout(usual, options), usual, options.strict_size});
  };
  Dataset loaded = load_as(*guess);
  if (options.size) return loaded;
  Size usual = input::commonest_size(loaded.sizes).value_or(*guess);
  if (!options.strict_size) usual = size_for_everybody(entries, loaded.sizes, usual);
  if (usual == *guess) return loaded;
  loaded = {};  // Frees the first matrix before the second is made.
  return load_as(usual);
}

Dataset load_dataset(std::span<const Entry> entries, const Layout& layout, bool strict_size) {
  return load(entries, {layout, layout.shape.value_or(Shape{}).size, strict_size});
}

Dataset load_dataset(std::span<const Entry> entries, std::size_t values, const PictureToVector& to_vector) {
  return load(entries, {.layout = {.values = values}, .to_vector = to_vector});
}

}  // namespace facespace
