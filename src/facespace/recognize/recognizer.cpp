#include "facespace/recognize/recognizer.hpp"

#include <cmath>
#include <format>
#include <limits>

#include "facespace/base/error.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/decider.hpp"
#include "facespace/recognize/instalments.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"

namespace facespace {

Recognizer::Recognizer(const std::shared_ptr<const Model>& model)
    : instalments_(std::make_shared<Instalments>(Instalments::Parts{model}, model->notes)) {}

const Model& Recognizer::model() const { return instalments_->joined(); }
const Model& Recognizer::learned() const { return instalments_->first(); }
const TrainOptions& Recognizer::options() const { return learned().options; }
const Gallery& Recognizer::gallery() const { return model().gallery; }
const Layout& Recognizer::layout() const { return learned().gallery.layout(); }
LabelKind Recognizer::label_kind() const { return learned().gallery.label_kind(); }
std::span<const std::string> Recognizer::notes() const { return instalments_->notes(); }
Layout Recognizer::feature_layout() const { return learned().feature_layout; }

ThresholdInfo Recognizer::threshold(std::optional<double> false_accept) const {
  const double needed = needed_standout(learned(), {.false_accept = false_accept});
  if (std::isinf(needed)) return {.value = std::numeric_limits<double>::infinity()};
  const Calibration& calibration = learned().calibration;
  const bool is_outright = options().threshold && !false_accept;
  return {is_outright ? *options().threshold : strangeness_of(needed),
          !is_outright && calibration.supports(false_accept.value_or(options().false_accept)),
          calibration.false_reject(needed)};
}

const Subspace<float>* Recognizer::subspace() const {
  const auto* encoder = dynamic_cast<const SubspaceEncoder*>(learned().encoder.get());
  return encoder != nullptr && encoder->parts().subspace ? &*encoder->parts().subspace : nullptr;
}

Samples Recognizer::preprocess(const Samples& crops) const {
  check_crops(crops, layout());
  return options().preprocess.apply(crops, layout());
}

Samples Recognizer::crops_of(std::span<const Entry> entries, const FaceChoice& choice) const {
  const Dataset decoded = learned().decode(entries, choice).dataset;
  refuse_failures(decoded.failures);
  return decoded.samples;
}

Recognizer Recognizer::with_components(std::size_t count) const {
  if (subspace() == nullptr) throw ModelError(std::format("{} has no components", to_text(method())));
  if (count == 0) throw OptionError("components is 0; use 1 or more");
  count = std::min(count, subspace()->components());
  const Model& old = this->model();
  auto model = old.copy();
  model->options.components = method() == Method::nearest ? options().components : count;
  model->encoder = static_cast<const SubspaceEncoder&>(*old.encoder).truncated(count, metric_for(options(), count));
  model->vectors = old.vectors.visit([&](auto all) { return Matrix<float>::copy_of(all.middle_cols(0, count)); });
  if (model->calibration.people != 0) recalibrate(*model);
  model->complete();
  return Recognizer(model);
}

}  // namespace facespace
