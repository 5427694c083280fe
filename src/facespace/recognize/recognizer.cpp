#include "facespace/recognize/recognizer.hpp"

#include <fmt/format.h>

#include <limits>

#include "facespace/base/error.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {

const TrainOptions& Recognizer::options() const { return model_->options; }
const Gallery& Recognizer::gallery() const { return model_->gallery; }
std::span<const std::string> Recognizer::notes() const { return model_->notes; }
Layout Recognizer::feature_layout() const { return model_->feature_layout; }

ThresholdInfo Recognizer::threshold(std::optional<double> false_accept) const {
  QueryOptions{.false_accept = false_accept}.validate();
  if (options().closed_set && !false_accept) return {.value = std::numeric_limits<double>::infinity()};
  const Calibration& calibration = model_->calibration;
  const double rate = false_accept.value_or(options().false_accept);
  const double needed = calibration.needed_standout(rate);
  return {strangeness_of(needed), calibration.supports(rate), calibration.false_reject(needed)};
}

const Subspace<float>* Recognizer::subspace() const {
  const auto* encoder = dynamic_cast<const SubspaceEncoder*>(model_->encoder.get());
  return encoder != nullptr && encoder->parts().subspace ? &*encoder->parts().subspace : nullptr;
}

Samples Recognizer::preprocess(const Samples& crops) const {
  check_crops(crops, gallery().layout());
  return options().preprocess.apply(crops, gallery().layout());
}

Samples Recognizer::crops_of(std::span<const Entry> entries) const {
  const Dataset decoded = model_->decode(entries);
  refuse_failures(decoded.failures);
  return decoded.samples;
}

Recognizer Recognizer::with_components(std::size_t count) const {
  if (subspace() == nullptr) throw ModelError(fmt::format("{} has no components", to_text(method())));
  if (count == 0) throw OptionError("components is 0; use 1 or more");
  count = std::min(count, subspace()->components());
  auto model = model_->copy();
  model->options.components = method() == Method::nearest ? options().components : count;
  model->encoder = static_cast<const SubspaceEncoder&>(*model_->encoder).truncated(count, metric_for(options(), count));
  model->vectors = model_->vectors.visit([&](auto all) { return Matrix<float>::copy_of(all.middle_cols(0, count)); });
  if (gallery().has_crops() && model->calibration.people != 0) {
    model->calibration = calibrate(*model, model->training_set(), fingerprints(gallery().crops()));
  }
  model->complete();
  return Recognizer(model);
}

}  // namespace facespace
