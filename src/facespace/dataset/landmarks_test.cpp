#include "facespace/dataset/landmarks.hpp"

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/dataset/testing.hpp"

namespace facespace::testing {
namespace {

constexpr Size kMarkedPicture{200, 100};
using NamedText = std::pair<std::string, std::string>;

// Case 61.
TEST(Landmarks, PtsCountsFromOneAndComesBackUnchanged) {
  const ScratchFolder folder;
  const std::string text = "version: 1\nn_points:  3\n{\n1 1\n59.452 0.1\n-2.5 1234.567891\n}\n";
  const Landmarks points = read_landmarks(folder.write("a.pts", text), kMarkedPicture);
  EXPECT_EQ(points[0], (Point{0, 0}));
  write_landmarks(folder / "b.pts", points, kMarkedPicture);
  EXPECT_EQ(read_file(folder / "b.pts"), text);
}

TEST(Landmarks, PtsWithBioIdsPointsCountsFromZero) {
  const ScratchFolder folder;
  Landmarks points(20, {5, 5});
  const auto first_as_written = [&] {
    write_landmarks(folder / "a.pts", points, kMarkedPicture);
    EXPECT_EQ(read_landmarks(folder / "a.pts", kMarkedPicture), points);
    return read_file(folder / "a.pts").substr(27, 5);
  };
  points[0] = {30, 40};
  points[1] = {70, 40};
  EXPECT_EQ(first_as_written(), "31 41");
  std::ranges::copy(Landmarks{{22, 41}, {38, 41}, {62, 41}, {78, 41}}, points.begin() + 9);  // The eyes' corners.
  EXPECT_EQ(first_as_written(), "30 40");
}

TEST(Landmarks, EveryFormatKeepsThePoints) {
  const ScratchFolder folder;
  const Landmarks points{{50, 12.5}, {-25, 75}};
  for (const std::string_view name : names_of(LandmarkFormat{})) {
    const std::filesystem::path path = folder / ("a." + std::string(name));
    write_landmarks(path, points, kMarkedPicture);
    EXPECT_EQ(read_landmarks(path, kMarkedPicture), points) << name;
  }
}

TEST(Landmarks, ReadsFilesAsPeopleSaveThem) {
  const ScratchFolder folder;
  for (const auto& [name, text] : std::vector<NamedText>{
           {"a.PTS", "\xef\xbb\xbfversion: 1\r\nn_points:2\r\nimage_size_x: 9\r\n{\r\n 51\t13.5 \r\n\r\n26 76\r\n}"},
           {"a.asf",
            "# it's \"old\"\n2\n#\n0 \t4 \t0.25 \t0.125 \t0 \t0 \t1\n0 4 0.125 0.75 1 0 1 0 0 0\n\nmy "
            "a.bmp\n"},
           {"a.tem", "2\r50\t12,5\r25\t75\r1\r0\r2\r0 1 \r"},
           {"a.eye", "#LX\tLY\tRX\tRY\n50\t12.5\t25\t75\n"},
           {"a.csv", "50,12.5\n25,75"},
           {"a.csv", "Y;X\n12,5;50\n75;25\n;\n"},
           {"a.csv", "# x y\n5.0e+01 1.25e+01\n2.5e+01 7.5e+01\n"},
           {"a.csv", ",0,1\n0,50,12.5\n1,25,75\n"},
           {"a.csv", "nose, 50, 12.5\nchin, 25, 75\n"},
           {"a.csv", "50,12.5,25,75\n"},
           {"a.csv", "face, x_0, x_1, y_0, y_1\n0, 50, 25, 12.5, 75\n"}}) {
    EXPECT_EQ(read_landmarks(folder.write(name, text), kMarkedPicture), (Landmarks{{50, 12.5}, {25, 75}})) << text;
  }
}

TEST(Landmarks, RefusesDamagedFilesByName) {
  const ScratchFolder folder;
  for (const auto& [name, text] : std::vector<NamedText>{{"a.pts", "n_points: 3\n{\n1 2\n3 4\n}"},
                                                         {"a.pts", "n_points: 1\n{\n1 2\n3 4\n}"},
                                                         {"a.pts", "n_points: 2\n{\n1 2\nnan 4\n}"},
                                                         {"a.tem", ""},
                                                         {"a.csv", "1,2\n3,5\n4,1\n2,2\n10,10\n"},
                                                         {"a.csv", "x,y\n1,2\n3,\n"},
                                                         {"a.csv", "1,2\n3,5,4,5\n"},
                                                         {"a.csv", "5,2,3\n9,5,6\n"}}) {
    const std::filesystem::path path = folder.write(name, text);
    EXPECT_TRUE(refuses<DataError>([&] { return read_landmarks(path, kMarkedPicture); }, {name})) << text;
  }
}

TEST(Landmarks, ComeFromTheListOrFromBesideThePicture) {
  const ScratchFolder folder;
  for (const char* name : {"a.pgm", "b.pgm"}) folder.write(name, pgm({4, 4}));
  folder.write("a.pgm.tem", "1\n3 4\n0\n");
  const Collection found = collect_one(folder.path());
  EXPECT_EQ(landmarks_of(found.entries[0], kMarkedPicture), (Landmarks{{3, 4}}));
  EXPECT_EQ(landmarks_of(found.entries[1], kMarkedPicture), std::nullopt);
  const Collection listed = collect_one(folder.write("list.csv", "path,x1,y1,x2,y2\na.pgm,1,2,3,4\n"));
  EXPECT_EQ(landmarks_of(listed.entries[0], kMarkedPicture), (Landmarks{{1, 2}, {3, 4}}));
}

}  // namespace
}  // namespace facespace::testing
