#include "facespace/interchange/opencv_file.hpp"

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/random.hpp"
#include "facespace/features/lbp_gallery.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

namespace fs = std::filesystem;
using testing::largest_difference;
using testing::refuses;

OpenCvModel small_model(OpenCvKind kind) {
  OpenCvModel model{kind, 12.5, {7, INT32_MIN, 7}};
  model.names = {{1, "Zoë [a]: {b} # c!"}, {2, "\"quoted\""}, {3, "true"}, {4, ""}, {5, " <a> & 'b' \\ "}, {7, "12"}};
  if (kind == OpenCvKind::lbph) {
    model.lbp = {2, 3, {2, 1}};
    LbpGallery gallery(model.lbp);
    gallery.add_histograms(lbp_counts(testing::random_bytes(3, 121, 1), {11, 11}, model.lbp));
    model.histograms = gallery.histograms();
  } else {
    model.mean = {1, 2.5, -3, 1e-300, 255};
    model.eigenvalues = {9, 1.0 / 3};
    model.axes = testing::gaussian_matrix(2, 5, 1);
    model.projections = testing::gaussian_matrix(3, 2, 2);
  }
  return model;
}

class OpenCvFile : public ::testing::Test {
 protected:
  std::string text_of(OpenCvKind kind, const char* name) {
    write_opencv_model(small_model(kind), folder_ / name);
    return read_file(folder_ / name);
  }
  OpenCvModel read(const std::string& text) { return read_opencv_model(folder_.write("given", text)); }
  ::testing::AssertionResult refused(const std::string& text, std::string_view word) {
    return refuses<ModelError>([&] { read(text); }, {"given", word});
  }

  testing::ScratchFolder folder_;
};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string repeated(std::string_view piece) {
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += piece;
  return text;
}

TEST_F(OpenCvFile, EveryKindAndFormatComesBackExactlyAndIsPrivate) {
  for (const OpenCvKind kind : {OpenCvKind::eigen, OpenCvKind::fisher, OpenCvKind::lbph}) {
    for (const auto& [name, start] : {std::pair{"m.yml", "%YAML"}, {"m.XML", "<?xml"}, {"m.xml.gz", "\x1f\x8b"}}) {
      const OpenCvModel model = small_model(kind);
      const std::string text = text_of(kind, name);
      EXPECT_TRUE(text.starts_with(start));
      EXPECT_EQ(fs::status(folder_ / name).permissions(), fs::perms::owner_read | fs::perms::owner_write);
      const OpenCvModel back = read(text);
      EXPECT_EQ(back.kind, kind);
      EXPECT_EQ(back.threshold, model.threshold);
      EXPECT_EQ(back.labels, model.labels);
      EXPECT_EQ(back.names, model.names);
      EXPECT_EQ(back.mean, model.mean);
      EXPECT_EQ(back.eigenvalues, model.eigenvalues);
      EXPECT_EQ(back.lbp.grid, model.lbp.grid);
      EXPECT_EQ(largest_difference(back.axes, model.axes), 0);
      EXPECT_EQ(largest_difference(back.projections, model.projections), 0);
      EXPECT_EQ(largest_difference(back.histograms, model.histograms), 0);
    }
  }
}

TEST_F(OpenCvFile, ReadsTheFlatLayoutWithoutAThreshold) {
  for (const auto& [kind, wrapper] :
       {std::pair{OpenCvKind::eigen, "---\nopencv_eigenfaces:\n"}, {OpenCvKind::fisher, "opencv_fisherfaces:\n"}}) {
    const OpenCvModel model =
        read(replaced(replaced(text_of(kind, "m.yml"), wrapper, "# Flat.\r\n"), "threshold", "other"));
    EXPECT_EQ(model.kind, kind);
    EXPECT_FALSE(model.threshold);
    EXPECT_EQ(model.labels.size(), 3U);
  }
}

TEST_F(OpenCvFile, RefusesPartsThatDoNotFit) {
  const std::string eigen = text_of(OpenCvKind::eigen, "m.yml");
  EXPECT_TRUE(refused(replaced(eigen, "rows: 5", "rows: 2000000000"), "eigenvectors"));
  EXPECT_TRUE(refused(replaced(eigen, "rows: 5", "rows: -5"), "rows"));
  EXPECT_TRUE(refused(replaced(eigen, "255.", ".Nan"), "mean"));
  EXPECT_TRUE(refused(replaced(eigen, "255.", "1e200"), "mean"));
  EXPECT_TRUE(refused(replaced(eigen, " 7,", " 7.5,"), "labels"));
  EXPECT_TRUE(refused(replaced(replaced(eigen, " 7,", ""), "rows: 3", "rows: 2"), "projections"));
  const std::string lbph = text_of(OpenCvKind::lbph, "m.yml");
  EXPECT_TRUE(refused(replaced(lbph, "neighbors: 3", "neighbors: 90"), "neighbors"));
  EXPECT_TRUE(refused(replaced(lbph, "grid_x: 2", "grid_x: 3"), "histograms"));
  EXPECT_TRUE(refused("%YAML:1.0\n---\ncascade:\n  stages: 3\n", "no Eigen"));
  EXPECT_TRUE(refused("%YAML:1.0\n   a: 1\n-  - 2\nb: 3\n", "line 3"));
  EXPECT_TRUE(refused("", "not OpenCV's"));
  OpenCvModel model = small_model(OpenCvKind::eigen);
  model.names[1] = "two\nlines";
  EXPECT_TRUE(refuses<ModelError>([&] { write_opencv_model(model, folder_ / "m.yml"); }, {"two", "rename"}));
  EXPECT_EQ(read_file(folder_ / "m.yml"), lbph);
}

TEST_F(OpenCvFile, RefusesDeepNestingHoweverItIsHidden) {
  for (const char* level : {"[", "{ a]: ", "- ", "a: ", "[ \"]\", ", "[ # ]\n  ", "[\r]\n  ", "[ !a] "}) {
    EXPECT_TRUE(refused("%YAML:1.0\n---\na: " + repeated(level), "line")) << level;
  }
  for (const char* level : {"<a>", "<a><!-- </a> -->", "<a b=\"></a>\">", "<a b='></a>'>", "<a>\r</a>\n"}) {
    EXPECT_TRUE(refused("<?xml version=\"1.0\"?>\n<opencv_storage>" + repeated(level), "line")) << level;
  }
}

TEST_F(OpenCvFile, RefusesDeepJsonHoweverItIsHidden) {
  for (const char* level : {"[", R"({"a":)", R"(["]",)", R"({"a\":[ "\"]}",)", "[/*]*/", R"({"data": [}], "a":)"}) {
    EXPECT_TRUE(refused(R"({"a":)" + repeated(level), "line")) << level;
  }
}

TEST_F(OpenCvFile, RefusesHugeFilesUnread) {
  fs::resize_file(folder_.write("huge.yml", "%YAML"), 3'000'000'000);
  EXPECT_TRUE(refuses<ModelError>([&] { (void)read_opencv_model(folder_ / "huge.yml"); }, {"huge.yml", "2 GiB"}));
  std::string zipped = text_of(OpenCvKind::eigen, "m.yml.gz");
  EXPECT_TRUE(refused(zipped.replace(zipped.size() - 4, 4, "\xff\xff\xff\x7f"), "gzip"));
}

TEST_F(OpenCvFile, DamageGivesAModelErrorOrAValidModel) {
  constexpr std::string_view kMarks = "\n \"'<>/[]{}:-,.!#&\\=_0e%?|";
  Random random(1);
  for (const char* name : {"m.yml", "m.xml", "m.json"}) {
    const std::string whole = text_of(OpenCvKind::fisher, name);
    int refusals = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::string text = whole;
      for (int edit = 0; edit <= trial % 3; ++edit) {
        text.replace(random.bits() % text.size(), random.bits() % 8, random.bits() % 4,
                     kMarks[random.bits() % kMarks.size()]);
      }
      if (trial % 4 == 0) text.resize(random.bits() % text.size());
      try {
        read(text);
      } catch (const ModelError&) {
        ++refusals;
      }
    }
    EXPECT_GT(refusals, 500);
  }
}

}  // namespace
}  // namespace facespace
