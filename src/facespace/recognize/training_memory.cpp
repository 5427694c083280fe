#include "facespace/recognize/training_memory.hpp"

#include <format>
#include <unordered_set>

#include "facespace/base/lazy.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/dataset/layout.hpp"
#include "facespace/features/lbp_kernels.hpp"
#include "facespace/recognize/lbph/encoder.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/recognize/trial.hpp"
#include "facespace/subspace/stream_plan.hpp"

namespace facespace {
namespace {

/// An image's record, its places in a few tables, and its copy on the way into the file, besides their texts.
constexpr double kBytesPerRecord = 320;
/// The filters' working matrices, which do not grow with the gallery.
constexpr double kEigenfilterBytes = 32 << 20;

/// About; a person's cone takes four times as much.
constexpr double kLightingVectorBytes = 11'200;

struct Footprint {
  double matrices = 0;  ///< Crops, features, vectors and index. A budget moves them to scratch files.
  double working = 0;   ///< The most that one step needs besides.
};

std::size_t count_labels(std::span<const Entry> entries) {
  std::unordered_set<std::string_view> labels;
  for (const Entry& entry : entries) {
    if (entry.label) labels.insert(*entry.label);
  }
  return labels.size();
}

std::size_t value_bytes_of(const Entry& entry) {
  const auto* image = std::get_if<Image>(&entry.content);
  const Samples* values = image != nullptr ? &image->pixels : std::get_if<Samples>(&entry.content);
  return values == nullptr ? 1 : values->visit([]<class T>(ConstView<T>) { return sizeof(T); });
}

/// Of the learned steps in turn, starting from the features.
Footprint footprint_of_subspace(std::span<const Entry> entries, const TrainOptions& options, FitSize input) {
  Footprint need;
  const std::vector<LearnedStep> steps = steps_of(options);
  for (const LearnedStep& step : steps) {
    FitSize size = input;
    if (step.kind == LearnedStep::Kind::lda) {
      size.classes = count_labels(entries);
      size.textbook = options.textbook;
    } else if (&step != &steps.back()) {
      size.wanted = {step.components};
    } else {
      size.wanted = {step.components ? std::optional(*step.components + options.drop) : std::nullopt, options.variance};
    }
    FitSize refit = size;
    refit.samples = std::min(size.samples, std::max(kMostRefittedRows, strangers_wanted(options)));
    refit.classes = std::min(size.classes, refit.samples);
    const double bases = 6.0 * static_cast<double>(size.axes() * size.dimensions);
    need.working = std::max({need.working, MemoryBudget::current() ? memory_to_stream(size) : memory_to_fit(size),
                             fits_gallery_closely(options) ? bases + memory_to_stream(refit) : 0});
    // How many axes a share of the variance takes is not known yet, and usually they are few.
    input = {size.samples, size.wanted.variance ? 1 : size.axes(), sizeof(float)};
  }
  need.matrices = (steps.empty() ? 1 : 2) * sizeof(float) * static_cast<double>(input.samples * input.dimensions);
  return need;
}

Footprint footprint_of(std::span<const Entry> entries, const TrainOptions& options, const Layout& layout) {
  const auto count = static_cast<double>(entries.size());
  const FitSize features{entries.size(), options.preprocess.output_layout(layout).values,
                         options.preprocess.empty() ? value_bytes_of(entries[0]) : sizeof(float)};
  Footprint need;
  if (options.method == Method::lbph) {
    lbp_options(options).validate();
    // A cell of more than 255 pixels may have counts that take a float.
    const std::size_t count_bytes = features.dimensions / options.grid.area() > 255 ? sizeof(float) : 1;
    const auto histogram = static_cast<double>(lbp_options(options).bins() * count_bytes);
    const double trial_rows = std::min<double>(count, std::max(kMostRows, strangers_wanted(options)));
    // An index has room for a few more, and each thread counts a query's patterns in 4 bytes.
    const auto counting = static_cast<double>(thread_count() * lbp_options(options).bins() * sizeof(float));
    need = {(2 * count + kLbpLanes) * histogram, 1.3 * trial_rows * histogram + counting};
  } else if (options.method == Method::eigenfilters || options.method == Method::eigenfeatures) {
    need = {0, kEigenfilterBytes};
  } else if (options.method == Method::lighting) {
    need = {kLightingVectorBytes * count, 4 * kLightingVectorBytes * static_cast<double>(count_labels(entries))};
  } else {
    need = footprint_of_subspace(entries, options, features);
  }
  if (std::holds_alternative<std::filesystem::path>(entries[0].content))
    need.matrices += count * static_cast<double>(layout.values);
  if (!options.preprocess.empty())
    need.matrices += count * static_cast<double>(features.dimensions * features.value_bytes);
  return need;
}

class DeferredIndex final : public Index {
 public:
  DeferredIndex(const Encoder& encoder, Samples vectors) : encoder_(encoder), vectors_(std::move(vectors)) {}

  void compare(SamplesView queries, MatrixView<float> distances) const override { built().compare(queries, distances); }
  void search(SamplesView queries, std::span<const std::size_t> starts, MatrixView<Hit> hits,
              std::span<double> residuals) const override {
    built().search(queries, starts, hits, residuals);
  }
  void prepare(std::span<const std::size_t> starts) const override { built().prepare(starts); }

 private:
  [[nodiscard]] const Index& built() const {
    return *index_.get([&] { return encoder_.index(vectors_); });
  }

  const Encoder& encoder_;
  Samples vectors_;
  Lazy<std::unique_ptr<Index>> index_;
};

}  // namespace

void require_training_memory(std::span<const Entry> entries, const TrainOptions& options) {
  if (entries.empty()) return;
  const Layout layout = input::likely_layout(entries, load_options(options));
  if (layout.values == 0) return;  // Decoding will tell why.
  const TrainOptions resolved = resolve(options, layout);
  const Footprint need = footprint_of(entries, resolved, layout);
  double bytes = need.working + (MemoryBudget::current() ? 0 : need.matrices);
  for (const Entry& entry : entries) bytes += kBytesPerRecord + 2.0 * static_cast<double>(entry.source.size());
  const bool all_axes = resolved.method == Method::eigenfaces && !options.components && !options.variance;
  const char* const smaller = resolved.method == Method::lbph ? "use fewer --neighbors or a coarser --grid"
                              : all_axes                      ? "give --components, choose a smaller size"
                                                              : "choose a smaller size";
  require_memory(
      bytes,
      std::format("training {} on {} samples of {} values", to_text(resolved.method), entries.size(), layout.values),
      std::format("{}, or {}", smaller,
                  MemoryBudget::current() ? "allow more memory" : "stream from disk with --memory"));
}

std::unique_ptr<Index> deferred_index(const Encoder& encoder, const Samples& vectors) {
  return std::make_unique<DeferredIndex>(encoder, vectors);
}

}  // namespace facespace
