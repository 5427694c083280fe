#include "facespace/recognize/lbph/encoder.hpp"

#include "facespace/base/error.hpp"
#include "facespace/features/lbp_gallery.hpp"

namespace facespace {
namespace {

Samples as_histograms(const Samples& samples) {
  return samples.as<double>() != nullptr ? Samples(samples.to<float>()) : samples;
}

class LbphIndex final : public Index {
 public:
  LbphIndex(const LbpOptions& options, std::optional<Shape> shape, const Samples& vectors)
      : gallery_(options), shape_(shape) {
    try {
      gallery_.add_histograms(vectors);
    } catch (const DataError& error) {
      throw ModelError(error.what());
    }
  }

  void compare(SamplesView queries, MatrixView<float> distances) const override {
    if (!shape_) return gallery_.compare_histograms(as_histograms({queries, nullptr}), distances);
    std::vector<SamplesView> pictures;
    for (std::size_t i = 0; i < queries.rows(); ++i)
      pictures.push_back(as_image(queries.middle_rows(i, 1), *shape_).pixels);
    gallery_.compare(pictures, distances);
  }

 private:
  LbpGallery gallery_;
  std::optional<Shape> shape_;
};

class LbphEncoder final : public Encoder {
 public:
  LbphEncoder(const Layout& layout, const TrainOptions& options)
      : options_(lbp_options(options)), shape_(layout.shape) {
    if (shape_ && shape_->channels != 1) throw OptionError("lbph works on grey pictures; leave out colour");
  }

  [[nodiscard]] Samples encode(const Samples& samples) const override {
    return shape_ ? lbp_counts(samples, shape_->size, options_) : as_histograms(samples);
  }
  [[nodiscard]] std::unique_ptr<Index> index(const Samples& vectors) const override {
    return std::make_unique<LbphIndex>(options_, shape_, vectors);
  }
  void save(Archive& /*archive*/) const override {}

 private:
  LbpOptions options_;
  std::optional<Shape> shape_;
};

}  // namespace

LbpOptions lbp_options(const TrainOptions& options) { return {options.radius, options.neighbors, options.grid}; }

std::unique_ptr<Encoder> train_lbph_encoder(const TrainingSet& gallery, const TrainOptions& options,
                                            std::vector<std::string>& /*notes*/) {
  return std::make_unique<LbphEncoder>(gallery.layout, options);
}

std::unique_ptr<Encoder> load_lbph_encoder(const Archive& /*archive*/, const Layout& layout,
                                           const TrainOptions& options) {
  lbp_options(options).validate();
  // Without a size, the samples are the histograms.
  Archive::expect(layout.shape || layout.values == lbp_options(options).bins(), "gallery.settings");
  return std::make_unique<LbphEncoder>(layout, options);
}

}  // namespace facespace
