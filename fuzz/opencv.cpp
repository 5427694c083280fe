#include "facespace/interchange/interchange.hpp"
#include "facespace/interchange/opencv_recognizer.hpp"
#include "facespace/testing/testing.hpp"
#include "targets.hpp"

// OpenCV's model files, as `import` and the stand-in for cv2.face read them.
namespace facespace::fuzz {
namespace {

std::vector<std::string> opencv_seeds() {
  const Matrix<std::uint8_t> pixels = testing::random_bytes(9, 3, 1);
  const std::vector<SamplesView> pictures{pixels.view().middle_rows(0, 3), pixels.view().middle_rows(3, 3),
                                          pixels.view().middle_rows(6, 3)};
  std::vector<std::string> seeds;
  for (const OpenCvKind kind : {OpenCvKind::eigen, OpenCvKind::fisher, OpenCvKind::lbph}) {
    OpenCvModel file = OpenCvRecognizer(kind, 1, {1, 2, {1, 1}}).with(pictures, std::array{1, 1, 2}).to_file();
    file.names[1] = "ann";
    for (const char* name : {"seed.yml", "seed.xml", "seed.json", "seed.yml.gz"}) {
      write_opencv_model(file, scratch(name));
      seeds.push_back(read_file(scratch(name)));
    }
  }
  const std::string digits = "MWkgICAgICAgICAgICAgICAgICAgICAgAQAAAA==";
  seeds.push_back("%YAML:1.0\nlabels:\n  data: !!binary |\n    " + digits + "\n");
  seeds.push_back(R"({"labels": {"data": "$base64$)" + digits + "\"}}\n");
  return seeds;
}

void run_opencv(std::string_view input) {
  const std::filesystem::path path = scratch("model.yml", input);
  const OpenCvModel file = read_opencv_model(path);
  attempt([&] { return OpenCvRecognizer(file.kind, file).distances(testing::random_bytes(3, 3, 2)); });
  ImportOptions options{.names = input.size() % 3 == 0};
  if (input.size() % 2 == 0) options.size = Size{3, 3};
  use_recognizer(import_model(path, options), input.size() / 6);
}

}  // namespace

const Target kOpenCv{opencv_seeds, run_opencv};

}  // namespace facespace::fuzz
