#include "toy_models.hpp"

#include "facespace/appearance/testing.hpp"
#include "facespace/detect/detector.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/interchange/interchange.hpp"
#include "facespace/recognize/file_edits.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/recognize/model.hpp"
#include "facespace/recognize/shares.hpp"
#include "facespace/recognize/subspaces/kept_sums.hpp"
#include "facespace/render/head.hpp"
#include "facespace/shape/morphable.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/subspace/statistics.hpp"
#include "facespace/synthesis/synthesis.hpp"
#include "targets.hpp"

namespace facespace::fuzz {
namespace {

namespace fs = std::filesystem;
using Uses = std::initializer_list<std::function<void()>>;

void use_one(std::size_t choice, Uses uses) { uses.begin()[choice % uses.size()](); }

Collection toy_gallery(std::size_t count) {
  Collection gallery{testing::hands(count)};
  for (std::size_t i = 0; i < count; ++i) gallery.entries[i].label = std::to_string(i % 4);
  return gallery;
}

/// A face that the built-in detector finds.
Image toy_portrait(std::uint64_t person) {
  const Head head = make_head(person);
  const Camera camera{.size = {48, 48}, .scale = 14 / (head.eyes[1].x - head.eyes[0].x), .supersampling = 1};
  return conform(render(head.mesh, camera, {.ambient = 0.2F, .cast_shadows = false}), {camera.size});
}

const Image& toy_portrait() {
  static const Image kPortrait = toy_portrait(1);
  return kPortrait;
}

/// Four people. Their landmarks are the eyes, the mouth and the lower corners of the detector's box.
Collection toy_photos() {
  Collection photos;
  for (std::uint64_t person = 1; person <= 4; ++person) {
    const Image picture = toy_portrait(person);
    const Face face = Detector::built_in().detect(picture).at(0);
    const auto [left, right] = face.eyes.value();
    const Point corner{static_cast<double>(face.box.x), static_cast<double>(face.box.y + face.box.height)};
    const Point across{static_cast<double>(face.box.width), 0};
    Entry& entry = photos.entries.emplace_back("photo" + std::to_string(person), std::to_string(person), picture);
    set_landmarks(entry, std::array{left, right, face.mouth.value(), corner, corner + across});
  }
  return photos;
}

Collection toy_vectors(std::size_t count, std::size_t values) {
  std::vector<std::string> labels(count);
  for (std::size_t i = 0; i < count; ++i) labels[i] = std::to_string(i % 4);
  return collect(testing::random_bytes(count, values, count), std::nullopt, labels);
}

/// A picture, and the vector or the photo that this model takes.
Collection toy_queries(const Layout& layout, bool with_photo) {
  static const Collection kPicture = toy_gallery(1);
  Collection queries = kPicture;
  if (!layout.shape) queries.entries.push_back({"vector", "new", Samples(Matrix<std::uint8_t>(1, layout.values))});
  if (with_photo) queries.entries.push_back({"photo", "new", toy_portrait()});
  return queries;
}

Collection toy_queries(const Recognizer& model) {
  return toy_queries(model.layout(), model.options().treat_as == TreatAs::photos);
}

Surface toy_surface(double height) {
  constexpr std::size_t kSide = 12;
  Surface surface{{kSide, kSide}, {kSide, 3 * kSide}, {kSide, kSide}};
  for (std::size_t y = 0; y < kSide; ++y) {
    for (std::size_t x = 0; x < kSide; ++x) {
      surface.depth(y, x) = static_cast<float>(height * std::sin(0.28 * x) * std::sin(0.1 * height * y));
      surface.albedo(y, x) = static_cast<float>(0.5 + 0.3 * std::cos(height * (x + y)));
      surface.set_normal(x, y, {0, 0, 1});
    }
  }
  return surface;
}

Statistics toy_statistics(std::size_t rows) {
  static constexpr std::array<std::uint32_t, 9> kClasses{0, 1, 2, 0, 1, 2, 0, 1, 2};
  return Statistics::of(testing::gaussian_matrix(rows, 6, rows), {{"a", "b", "c"}, {kClasses.data(), rows}});
}

void use_recognizer_file(const fs::path& path, std::size_t choice) {
  if (choice % 8 != 7) return use_recognizer(Recognizer::load(path), choice - choice / 8);
  add_to_file(path, toy_queries(gallery_form_of(path).layout, choice % 16 == 15),
              {.keep_basis = true, .skip_bad = true});
  (void)Recognizer::load(path);
}

/// The least side of a matrix of sums that is kept.
constexpr std::size_t kSummedSide = 512;
const TrainOptions kSummedOptions{.method = Method::eigenfaces, .components = 1, .closed_set = true};

void use_summed_model(const fs::path& path, std::size_t choice) {
  const Recognizer model = load_for_editing(path);
  use_one(choice, {[&] { (void)model.add(toy_queries(model), {.skip_bad = true}); },
                   [&] { (void)model.rename(model.gallery().people().front(), "other"); }});
}

const std::string& toy_share() {
  static const std::string kShare = prepare_share(toy_vectors(8, kSummedSide), kSummedOptions).bytes;
  return kShare;
}

std::string sum_among_many(std::string_view share) { return sum_share(share, 1'000'000); }

void use_share(const fs::path& path, std::size_t choice) {
  const std::string bytes = read_file(path);
  const std::array<std::string_view, 3> shares{bytes, bytes, toy_share()};
  use_one(choice, {[&] { (void)train_on_shares(std::span(shares).first(1)); },
                   [&] { (void)train_on_shares(std::span(shares).first(2)); },
                   [&] { (void)train_on_shares(std::span(shares).last(2)); }, [&] { (void)sum_among_many(bytes); }});
}

void use_share_sums(const fs::path& path, std::size_t choice) {
  const std::string sums = read_file(path);
  (void)add_sums(sums, choice % 2 == 0 ? sums : sum_among_many(toy_share()));
}

void use_detector(const fs::path& path, std::size_t choice) {
  (void)Detector::load(path).detect(toy_portrait(), {.min_size = 28, .threshold = choice % 2 == 0 ? 0 : -1e9});
}

void use_appearance(const fs::path& path, std::size_t choice) {
  static const testing::Hand kHand(99);
  const AppearanceModel model = AppearanceModel::load(path);
  const auto fit = [&](FitAlgorithm algorithm) {
    (void)draw_fit(model, kHand.picture, model.fit(kHand.picture, {.algorithm = {algorithm}, .iterations = 2}));
  };
  use_one(choice,
          {[&] { fit(FitAlgorithm::cascade); }, [&] { fit(FitAlgorithm::alternating); },
           [&] { fit(FitAlgorithm::project_out); }, [&] { (void)Synthesizer(model, {32}).sample({.count = 1}); },
           [&] { (void)Synthesizer(model, {32}).caricature(kHand.entry); }});
}

void use_surface(const fs::path& path, std::size_t choice) {
  const Surface surface = load_surface(path);
  use_one(choice, {[&] { (void)render_views(surface, std::array{ViewOptions{.azimuth = 30, .yaw = 20}}); },
                   [&] { write_surface_files(surface, scratch("surface")); }});
}

void use_morphable(const fs::path& path, std::size_t choice) {
  const MorphableModel model = MorphableModel::load(path);
  use_one(choice, {[&] { (void)model.fit(conform(toy_portrait(), {{16, 16}})); },
                   [&] { (void)render_views(model.mean_face(), std::array{ViewOptions{}}); }});
}

void use_statistics(const fs::path& path, std::size_t choice) {
  const Statistics stored = Statistics::from_archive(load_archive(path));
  use_one(choice,
          {[&] { (void)stored.pca(); }, [&] { (void)stored.lda(); }, [&] { (void)stored.compacted(0.9).pca(); },
           [&] { (void)stored.merged(toy_statistics(4)).lda(); }, [&] { (void)stored.merged(stored).means(); }});
}

/// `settings` are options of `train`, as name=value with spaces between.
ToyModel toy_recognizer(const std::string& name, const std::string& settings) {
  const auto make = [settings](const fs::path& path) {
    TrainOptions options{.treat_as = TreatAs::crops, .size = Size{16, 16}};
    for (const std::string& setting : split(settings, ' ')) {
      const std::vector<std::string> parts = split(setting, '=');
      set_option(options_of(options), parts[0], parts[1]);
    }
    Recognizer::train(toy_gallery(12), options).save(path);
  };
  return {name, make, use_recognizer_file};
}

void make_vector_model(const fs::path& path) {
  const std::array<std::string, 4> labels{"a", "a", "b", "c"};
  Recognizer::train(collect(testing::gaussian_matrix(4, 3, 1), std::nullopt, labels)).save(path);
}

void make_imported_model(const fs::path& path) {
  TrainOptions options{.method = Method::lbph, .size = Size{8, 8}, .neighbors = 2, .grid = {2, 2}};
  export_model(Recognizer::train(toy_gallery(4), options), scratch("toy.yml"));
  import_model(scratch("toy.yml")).save(path);
}

/// A file would hold its sums only if it were far larger.
ToyModel toy_summed_model(const std::string& name, std::size_t count, std::size_t values) {
  const auto make = [=](const fs::path& path) {
    const Recognizer trained = Recognizer::train(toy_vectors(count, values), kSummedOptions);
    require(trained.model().sums != nullptr, "the toy is large enough to keep its sums");
    Archive archive = archive_from_bytes(trained.to_bytes());
    trained.model().sums->save(archive);
    save_archive(archive, path);
  };
  return {name, make, use_summed_model};
}

AppearanceModel toy_appearance(std::span<const Entry> examples) {
  return AppearanceModel::train(examples, {.shape_modes = 2, .texture_modes = 2, .face_size = 32});
}

TrainOptions photo_options(bool warped) {
  TrainOptions options{.method = Method::eigenfaces, .treat_as = TreatAs::photos, .size = Size{12, 12}};
  if (warped) options.appearance = choose_appearance(toy_appearance(toy_photos().entries));
  return options;
}

}  // namespace

void use_recognizer(const Recognizer& model, std::size_t choice) {
  const Collection queries = toy_queries(model);
  const Entry& last = queries.entries.back();
  const std::string& somebody = model.gallery().people().front();
  const EditOptions editing{.keep_basis = choice % 2 == 0, .skip_bad = true};
  for (const Answer& answer : model.identify(queries.entries, {.top = 3})) {
    require(answer.error || answer.verdict == Verdict::not_a_face || !answer.candidates.empty(), "somebody is nearest");
  }
  use_one(choice / 2,
          {[&] { (void)describe(model), (void)model.threshold(0.3), (void)basis_sheet(model, 2); },
           [&] { (void)model.verify(last, last), (void)model.verify_claim(last, somebody); },
           [&] { (void)reconstruct(model, model.crops_of({&last, 1})); },
           [&] { (void)model.add(queries, editing).to_bytes(); }, [&] { (void)model.remove({&somebody, 1}, editing); },
           [&] { (void)Recognizer::merge(std::array{model, model.rename(somebody, "other", editing)}); },
           [&] { (void)model.with_components(1).identify(queries.entries); },
           [&] { export_model(model, scratch(choice % 2 == 0 ? "export.npz" : "export.yml")); },
           [&] { (void)Synthesizer(model).sample({.count = 1}); }});
}

fs::path ToyModel::file() const {
  fs::path path = cache_folder() / "models" / name;
  fs::create_directories(path.parent_path());
  if (!fs::exists(path)) make(path);
  return path;
}

std::span<const ToyModel> toy_models() {
  static const std::vector<ToyModel> kModels{
      {"vectors", make_vector_model, use_recognizer_file},
      toy_recognizer("eigenfaces", "method=eigenfaces size=8x8 components=3"),
      toy_recognizer("whitened", "method=eigenfaces size=8x8 colour=true whiten=true preprocess=log,dog metric=l1"),
      toy_recognizer("fisherfaces", "method=fisherfaces size=8x8 classifier=class-mean"),
      toy_recognizer("lbph", "method=lbph neighbors=3 grid=2x2"),
      toy_recognizer("eigenfilters", "method=eigenfilters"),
      toy_recognizer("eigenfeatures", "method=eigenfeatures"),
      toy_recognizer("lighting", "method=lighting"),
      {"imported", make_imported_model, use_recognizer_file},
      {"detector", [](const fs::path& path) { Detector::built_in().save(path); }, use_detector},
      {"appearance", [](const fs::path& path) { toy_appearance(testing::hands(4, 4)).save(path); }, use_appearance},
      {"surface", [](const fs::path& path) { save_surface(toy_surface(3), path); }, use_surface},
      {"morphable",
       [](const fs::path& path) { MorphableModel::build(std::array{toy_surface(2), toy_surface(3)}).save(path); },
       use_morphable},
      {"rows", [](const fs::path& path) { save_archive(toy_statistics(4).to_archive(), path); }, use_statistics},
      {"sums", [](const fs::path& path) { save_archive(toy_statistics(9).to_archive(), path); }, use_statistics},
      {"factors", [](const fs::path& path) { save_archive(toy_statistics(9).compacted(0.9).to_archive(), path); },
       use_statistics},
      {"photos", [](const fs::path& path) { Recognizer::train(toy_photos(), photo_options(false)).save(path); },
       use_recognizer_file},
      {"warped-photos", [](const fs::path& path) { Recognizer::train(toy_photos(), photo_options(true)).save(path); },
       use_recognizer_file},
      toy_summed_model("stored-scatter", 8 * kSummedSide, kSummedSide),
      toy_summed_model("stored-gram", kSummedSide, 8 * kSummedSide),
      {"share", [](const fs::path& path) { write_file(path, toy_share()); }, use_share},
      {"photo-share",
       [](const fs::path& path) { write_file(path, prepare_share(toy_photos(), photo_options(false)).bytes); },
       use_share},
      {"share-sums", [](const fs::path& path) { write_file(path, sum_among_many(toy_share())); }, use_share_sums}};
  return kModels;
}

}  // namespace facespace::fuzz
