#include <array>
#include <cmath>

#include "facespace/dataset/landmarks.hpp"
#include "facespace/store/npy.hpp"
#include "facespace/testing/testing.hpp"
#include "targets.hpp"

// Lists, label files, vector tables, .npy arrays and landmark files.
namespace facespace::fuzz {
namespace {

using namespace std::string_literals;

constexpr Size kMarkedPicture{40, 30};

/// Reads the file as the labels of three samples, and as the samples themselves.
void read_as_input(const std::filesystem::path& path) {
  static const std::array kThree{scratch("three.npy", to_npy(testing::random_bytes(3, 2, 1)))};
  attempt([&] { return collect(kThree, {.labels = path}); });

  const Collection found = collect(std::array{path});
  require(!found.entries.empty(), "an input has samples or is refused");
  attempt([&] { return landmarks_of(found.entries[0], kMarkedPicture); });
  if (std::holds_alternative<std::filesystem::path>(found.entries[0].content)) return;
  const Dataset dataset = load_dataset(found.entries);
  require(dataset.entries.size() + dataset.failures.size() == found.entries.size(), "each sample is read or reported");
  require(first_unusable_row(dataset.samples) == dataset.samples.rows(), "samples are finite");
}

std::vector<std::string> list_seeds() {
  for (const char* name : {"a.png", "b.pgm", "c"}) scratch(name, "P5 1 1 255\n\x80");
  return {"a.png;ann\nb.pgm;bob;Bob\nc;cy\n",
          "Title\n\nlabel,path,x0,y0\r\n\"A, \"\"n\"\"\",a.png,1,2\r\n'=b,b.pgm,3.5,4\r\n# end\r\n",
          "\xef\xbb\xbfsep=|\nfile|person\n.\\a.png|a\u00a0b\nb.pgm|a b\n",
          "\xff\xfe"s + "c\0\t\0x\0\n\0"s,
          "id,label,a,b\n0,ann,1,2.5\n1,bob,-3e2,+4\n2,total,\u22125,6\n",
          "# x y\n1,5 2,25\n3,5 4\n",
          ",0,1\n0,1,2\n1,3,4\n",
          "label\nann\nbob;;\ncy\n"};
}

std::vector<std::string> npy_seeds() {
  const auto file = [](std::string_view dtype, std::vector<std::size_t> shape, std::size_t bytes) {
    return npy_header(dtype, shape) + std::string(bytes, dtype.starts_with('U') ? '\0' : '\1');
  };
  std::string swapped = file("f4", {2, 3, 2}, 48);
  swapped.replace(swapped.find('<'), 1, ">").replace(swapped.find("False"), 5, "True ");
  return {file("u1", {2, 4, 4}, 32), file("u2", {1, 2, 2, 4}, 32), file("f8", {3, 2}, 48), file("f2", {4}, 8),
          file("i8", {3}, 24),       file("b1", {1, 2, 2}, 4),     file("U2", {3}, 24),    swapped};
}

/// The first byte chooses the format.
std::filesystem::path landmark_path(std::size_t format) {
  const std::span<const std::string_view> names = names_of(LandmarkFormat{});
  return scratch("points." + std::string(names[format % names.size()]));
}

std::vector<std::string> landmark_seeds() {
  std::vector<std::string> seeds{"\3x_1;y_1;x_2;y_2\n1,5;2;3;4\n", "\3nose,1,2\nchin,3,4\n",
                                 "\3"
                                 "1 2 3 4\n"};
  for (std::size_t format = 0; format < names_of(LandmarkFormat{}).size(); ++format) {
    write_landmarks(landmark_path(format), Landmarks{{1, 2.5}, {30, 4}}, kMarkedPicture);
    seeds.push_back(static_cast<char>(format) + read_file(landmark_path(format)));
  }
  return seeds;
}

void run_landmarks(std::string_view input) {
  if (input.empty()) return;
  const std::filesystem::path path = landmark_path(static_cast<std::uint8_t>(input[0]));
  write_file(path, input.substr(1));
  const Landmarks points = read_landmarks(path, kMarkedPicture);
  require(std::ranges::all_of(points, [](Point point) { return std::isfinite(point.x + point.y); }),
          "points are finite");
}

}  // namespace

const Target kLists{list_seeds, [](std::string_view input) { read_as_input(scratch("list.csv", input)); }};
const Target kNpy{npy_seeds, [](std::string_view input) { read_as_input(scratch("array.npy", input)); }};
const Target kLandmarks{landmark_seeds, run_landmarks};

}  // namespace facespace::fuzz
