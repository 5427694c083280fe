#include "facespace/recognize/storage.hpp"

#include <cstring>

#include "facespace/base/limits.hpp"
#include "facespace/recognize/calibrate.hpp"
#include "facespace/recognize/image_keys.hpp"
#include "facespace/recognize/methods.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/store/model_file.hpp"

namespace facespace {
namespace {

constexpr std::size_t kKeysPerList = 4096;

struct GallerySettings {
  LabelKind label_kind = LabelKind::text;
  std::optional<Size> size;
  std::size_t values = 0;
};

std::vector<Option> options_of(GallerySettings& settings) {
  return {{"label-kind", "K", settings.label_kind, ""},
          {"size", "WxH", settings.size, ""},
          {"values", "D", settings.values, ""}};
}

void put_gallery_settings(Archive& archive, const Gallery& gallery) {
  const Layout& layout = gallery.layout();
  GallerySettings settings{.label_kind = gallery.label_kind(), .values = layout.values};
  if (layout.shape) settings.size = layout.shape->size;
  archive.put_options("gallery.settings", options_of(settings));
  const std::span<const std::string> headings = layout.headings.names();
  if (!headings.empty()) archive.put_texts("headings", {headings.begin(), headings.end()});
}

const Samples& usable_rows(const Archive& archive, const std::string& name, std::size_t rows) {
  const Samples& values = archive.array(name);
  Archive::expect(values.rows() == rows && first_unusable_row(values) == rows, name);
  return values;
}

Gallery get_gallery(const Archive& archive) {
  const Gallery none = get_empty_gallery(archive);
  const std::vector<std::string>& labels = archive.texts("gallery.labels");
  const std::vector<std::string>& sources = archive.texts("gallery.sources");
  Archive::expect(!labels.empty() && labels.size() == sources.size(), "gallery.labels");
  const ConstView<std::uint8_t> by_channel = archive.view<std::uint8_t>("gallery.by-channel", labels.size(), 1);
  std::vector<Record> records;
  records.reserve(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) records.push_back({labels[i], sources[i], by_channel(i, 0) != 0});
  const std::vector<std::string>& aliases = archive.texts("gallery.aliases");
  Archive::expect(aliases.empty() || aliases.size() == records.size(), "gallery.aliases");
  for (std::size_t i = 0; i < aliases.size(); ++i) records[i].alias = aliases[i];
  return {std::move(records), none.label_kind(), none.layout(),
          archive.has("gallery.crops") ? usable_rows(archive, "gallery.crops", labels.size()) : Samples()};
}

}  // namespace

Gallery get_empty_gallery(const Archive& archive) {
  if (!archive.has("gallery.settings")) {
    throw ModelError("is a facespace file but not a recogniser; give a model made by `facespace train`");
  }
  GallerySettings settings;
  archive.get_options("gallery.settings", options_of(settings));
  const std::vector<std::string>& headings = archive.texts("headings");
  Archive::expect(headings.empty() || headings.size() == settings.values, "headings");
  Layout layout{.values = settings.values, .headings = Headings(headings)};
  if (settings.size) layout.shape = Shape{*settings.size, settings.values == settings.size->area() ? 1U : 3U};
  Archive::expect(layout.values != 0 && layout.values <= limits::kDimensions &&
                      (!layout.shape || layout.shape->values() == layout.values),
                  "gallery.settings");
  return {{}, settings.label_kind, layout, {}};
}

std::string key_list_of(std::uint64_t key, std::size_t lists) { return "keys." + std::to_string(key % lists); }

std::size_t key_list_count(const Archive& archive) {
  const std::vector<double> count = archive.numbers("key-lists");
  Archive::expect(count.size() == 1 && count[0] >= 1 && count[0] <= limits::kSamples, "key-lists");
  return static_cast<std::size_t>(count[0]);
}

std::vector<std::uint64_t> get_keys(const Archive& archive) {
  std::vector<std::uint64_t> keys;
  for (const auto& [name, texts] : archive.all_texts()) {
    for (const std::string& text : texts) {
      for (std::size_t at = 0; at + sizeof(std::uint64_t) <= text.size(); at += sizeof(std::uint64_t)) {
        std::memcpy(&keys.emplace_back(), &text[at], sizeof(std::uint64_t));
      }
    }
  }
  return keys;
}

void put_rows(Archive& archive, const Model& model, std::size_t key_lists) {
  const Gallery& gallery = model.gallery;
  std::vector<std::string> labels;
  std::vector<std::string> sources;
  std::vector<std::string> aliases;
  Matrix<std::uint8_t> by_channel(gallery.size(), 1);
  for (const std::size_t row : gallery.rows_by_arrival()) {
    const Record& record = gallery.records()[row];
    by_channel(labels.size(), 0) = record.by_channel ? 1 : 0;
    labels.push_back(record.label);
    sources.push_back(record.source);
    aliases.push_back(record.alias);
  }
  archive.put_texts("gallery.labels", std::move(labels));
  archive.put_texts("gallery.sources", std::move(sources));
  if (!std::ranges::all_of(aliases, &std::string::empty)) archive.put_texts("gallery.aliases", std::move(aliases));
  archive.put("gallery.by-channel", std::move(by_channel));
  if (gallery.has_crops()) archive.put("gallery.crops", gallery.in_arrival_order(gallery.crops()));
  if (!model.vectors_are_crops()) archive.put("gallery.vectors", gallery.in_arrival_order(model.vectors));

  std::map<std::size_t, std::string> lists;
  for (const std::uint64_t key : image_keys(gallery, model.vectors)) {
    lists[key % key_lists].append(reinterpret_cast<const char*>(&key), sizeof(key));
  }
  for (auto& [list, keys] : lists) archive.put_text(key_list_of(list, key_lists), std::move(keys));
}

void put_untrained(Archive& archive, const Model& model) {
  TrainOptions options = model.options;
  archive.put_options("options", options_of(options));
  if (options.appearance) options.appearance->model.value().put_into(archive);
  put_gallery_settings(archive, model.gallery);
  const std::size_t key_lists = model.gallery.size() / kKeysPerList + 1;
  archive.put_numbers("key-lists", std::array{static_cast<double>(key_lists)});
  put_rows(archive, model, key_lists);
}

Archive to_archive(const Model& model) {
  Archive archive;
  put_untrained(archive, model);
  if (model.sums && model.sums->worth_storing(model.feature_layout.values)) model.sums->save(archive);
  model.encoder->save(archive);
  model.calibration.save(archive);
  if (model.face_space) model.face_space->save(archive);
  return archive;
}

std::shared_ptr<Model> get_untrained(const Archive& archive) {
  auto model = std::make_shared<Model>();
  model->gallery = get_gallery(archive);
  // The option `appearance` would open whatever file the stored text names, so the stored model stands in for
  // it.
  std::vector<Option> fields = options_of(model->options);
  std::string unread;
  *std::ranges::find(fields, "appearance", &Option::name) = Option("appearance", "MODEL", unread, "");
  archive.get_options("options", fields);
  if (AppearanceModel::is_in(archive))
    model->options.appearance = choose_appearance(AppearanceModel::get_from(archive));
  Archive::expect(model->options.method.has_value(), "options");
  model->options.validate();
  return model;
}

Recognizer from_archive(const Archive& archive, const std::string& source) {
  return naming_source(source, [&] {
    const std::shared_ptr<Model> model = get_untrained(archive);
    const Gallery& gallery = model->gallery;
    model->sums = KeptSums::load(archive);
    model->encoder = method_row(*model->options.method)
                         .load(archive, model->options.preprocess.output_layout(gallery.layout()), model->options);
    model->vectors = gallery.has_crops() && !archive.has("gallery.vectors")
                         ? gallery.crops()
                         : gallery.in_row_order(usable_rows(archive, "gallery.vectors", gallery.size()));
    model->calibration = Calibration::load(archive);
    if (gallery.layout().shape) model->face_space = FaceSpace::load(archive, *gallery.layout().shape);
    if (model->calibration.images == 0 && gallery.has_crops()) {
      // Version 0.1.0 measured no levels.
      model->calibration = {};
      recalibrate(*model);
      model->notes.clear();
    }
    model->complete();
    return Recognizer(model);
  });
}

Recognizer Recognizer::load(const std::filesystem::path& path) {
  const auto extent = [](std::string_view name) { return KeptSums::stored_as(name) ? Extent::hashes : Extent::all; };
  return from_archive(load_archive(path, extent), path);
}

Recognizer Recognizer::from_bytes(std::string_view bytes) {
  return from_archive(archive_from_bytes(bytes), "the model");
}

void Recognizer::save(const std::filesystem::path& path) const { save_archive(to_archive(model()), path); }

std::string Recognizer::to_bytes() const { return archive_to_bytes(to_archive(model())); }

}  // namespace facespace
