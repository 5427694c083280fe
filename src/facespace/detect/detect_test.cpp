#include <opencv2/imgproc.hpp>

#include "facespace/base/parallel.hpp"
#include "facespace/detect/channels.hpp"
#include "facespace/detect/distance_map.hpp"
#include "facespace/detect/scale_space.hpp"
#include "facespace/detect/scenes.hpp"
#include "facespace/detect/training.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/decode.hpp"
#include "facespace/image/mat.hpp"
#include "facespace/render/head.hpp"
#include "facespace/store/model_file.hpp"
#include "facespace/testing/testing.hpp"

namespace facespace {
namespace {

using testing::refuses;

Image image_of(const cv::Mat& levels) {
  Matrix<std::uint8_t> pixels(levels.rows, levels.cols);
  levels.convertTo(as_mat(pixels.view(), 1), CV_8U);
  return {{{pixels.cols(), pixels.rows()}}, std::move(pixels)};
}

double gap(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

/// Pastes a head that no training saw, and gives its eyes.
std::array<Point, 2> paste_head(cv::Mat& canvas, cv::Point corner, Size size, Pose pose, std::uint64_t seed) {
  const Head head = make_head(1'000'000 + seed);
  const Camera camera = portrait_camera(size, pose);
  const Image grey = conform(render(head.mesh, camera, {.azimuth = 30, .fill = 0.2F, .ambient = 0.1F}), {size});
  const cv::Rect shown = cv::Rect(corner, cv::Size(size.width, size.height)) & cv::Rect({}, canvas.size());
  as_mat(grey)(shown - corner).convertTo(canvas(shown), CV_8U);
  const auto place = [&](Vec3 eye) {
    return Point{project(camera, eye).x + corner.x, project(camera, eye).y + corner.y};
  };
  return {place(head.eyes[0]), place(head.eyes[1])};
}

cv::Mat clutter(std::uint64_t seed) {
  Random random(seed);
  return as_mat(detection::draw_clutter(random)).clone();
}

double plain_distance(ConstView<std::uint8_t> window, ConstView<float> axes) {
  auto f = Matrix<double>::copy_of(window);
  cv::Mat1d row(1, static_cast<int>(f.size()), f.data());
  cv::Mat1d w;
  as_mat(axes, 1).convertTo(w, CV_64F);
  row /= cv::norm(row);
  return cv::norm(row - row * w.t() * w);
}

TEST(FaceSpaceSearch, EqualsThePlainLoopOnEveryInstructionSet) {
  for (const Shape window : {Shape{{7, 5}}, Shape{{19, 11}}, Shape{{4, 6}, 3}}) {
    const Shape shape{{83, 61}, window.channels};
    const Image image{shape, testing::random_bytes(61, 83 * window.channels, 1)};
    const auto axes = Matrix<float>::copy_of(testing::orthonormal_rows(33, window.values(), 2).view());
    Matrix<double> expected(62 - window.size.height, 84 - window.size.width);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const auto rows = image.pixels.as<std::uint8_t>()->middle_rows(i / expected.cols(), window.size.height);
      expected.data()[i] = plain_distance(
          rows.middle_cols(i % expected.cols() * window.channels, window.size.width * window.channels), axes);
    }
    testing::for_each_instruction_set(
        [&] { EXPECT_LT(testing::largest_difference(FaceSpaceSearch(axes, window).map(image), expected), 1e-6); });
  }
}

TEST(FaceSpaceSearch, AWindowInFaceSpaceComesFirstAtDistanceZero) {
  Matrix<std::uint8_t> pixels = testing::random_bytes(50, 70, 3);
  as_mat(pixels.view().middle_rows(0, 12), 1) = 0;
  auto axis = Matrix<float>::copy_of(pixels.view().middle_rows(20, 10).middle_cols(31, 8));
  cv::normalize(as_mat(axis.view(), 1), as_mat(axis.view(), 1));
  const FaceSpaceSearch search(as_row(axis.values()), {{8, 10}});
  const Matrix<float> map = search.map({{{70, 50}}, std::move(pixels)});
  EXPECT_EQ(map(0, 0), 1);
  const std::vector<Face> faces = search.minima(map);
  ASSERT_EQ(faces.size(), 5);
  EXPECT_EQ(faces[0].box, (Box{31, 20, 8, 10}));
  EXPECT_NEAR(faces[0].score, 0, 1e-5);
  EXPECT_TRUE(search.minima(search.map(image_of(cv::Mat1b(40, 40, 90)))).empty());
  EXPECT_EQ(search.map(image_of(cv::Mat1b(9, 40, 90))).size(), 0);
}

TEST(Blobs, DiscsAreFoundWithTheirSizeAndContrastButEdgesAreNot) {
  cv::Mat1b canvas(200, 300, 100);
  cv::circle(canvas, {60, 71}, 5, 220, cv::FILLED);
  cv::circle(canvas, {191, 80}, 22, 30, cv::FILLED);
  canvas.rowRange(170, 200) = 200;
  const std::vector<Blob> blobs = find_blobs(image_of(canvas), {.min_contrast = 40});
  ASSERT_EQ(blobs.size(), 2);
  EXPECT_LT(gap(blobs[0].centre, {60, 71}), 0.5);
  EXPECT_NEAR(blobs[0].radius, 5, 0.5);
  EXPECT_NEAR(blobs[0].contrast, 120, 12);
  EXPECT_LT(gap(blobs[1].centre, {191, 80}), 1);
  EXPECT_NEAR(blobs[1].radius, 22, 2);
  EXPECT_NEAR(blobs[1].contrast, -70, 7);
}

TEST(Channels, AMirroredPictureGivesTheMirroredWindow) {
  const Size cells{11, 6};
  cv::Mat picture = clutter(1)(cv::Rect(0, 0, 61, 50)).clone();
  const auto window = [&] {
    Matrix<std::uint8_t> values(1, cells.area() * detection::kDirections);
    detection::Channels(detection::Pyramid(image_of(picture)), {{30, 25}, 40}, cells)
        .copy_window(0, 0, cells, values.row(0));
    return values;
  };
  const Matrix<std::uint8_t> plain = window();
  Matrix<std::uint8_t> mirrored(1, plain.cols());
  detection::mirror_window(plain.row(0), cells, mirrored.row(0));
  ASSERT_GT(testing::largest_difference(plain, mirrored), 50);
  cv::flip(picture, picture, 1);
  testing::for_each_instruction_set([&] { EXPECT_LE(testing::largest_difference(window(), mirrored), 1); });
}

TEST(Detector, FindsFacesOfTwoSizesWithOneAtTheEdge) {  // Case 58.
  cv::Mat canvas = clutter(2);
  const std::array eyes{paste_head(canvas, {-62, 40}, {230, 270}, {.roll = 15}, 1),
                        paste_head(canvas, {400, 380}, {60, 70}, {.yaw = 15, .roll = -10}, 2)};
  testing::for_each_instruction_set([&] {
    std::vector<Face> faces = Detector::built_in().detect(image_of(canvas));
    ASSERT_EQ(faces.size(), 2);
    EXPECT_GE(faces[0].score, faces[1].score);
    std::ranges::sort(faces, {}, [](const Face& face) { return face.box.x; });
    EXPECT_EQ(faces[0].box.x, 0);
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_LT(gap((*faces[i / 2].eyes)[i % 2], eyes[i / 2][i % 2]), 0.08 * gap(eyes[i / 2][0], eyes[i / 2][1]));
    }
  });
  const auto widths = [&](const DetectOptions& options) {
    std::vector<bool> is_large;
    for (const Face& face : Detector::built_in().detect(image_of(canvas), options))
      is_large.push_back(face.box.width > 80);
    return is_large;
  };
  EXPECT_EQ(widths({.min_size = 80}), std::vector{true});
  EXPECT_EQ(widths({.max_size = 60}), std::vector{false});
  EXPECT_EQ(widths({.top = 1}).size(), 1);
  EXPECT_TRUE(widths({.threshold = 1000}).empty());
}

TEST(Detector, SeesNothingInBlankSmoothNoisyOrTinyPictures) {  // Case 59.
  cv::Mat slope;
  cv::resize(cv::Mat1b({2, 2}, {0, 90, 160, 255}), slope, {300, 200});
  std::vector<Image> images{image_of(slope), {{{300, 200}}, testing::random_bytes(200, 300, 1)}};
  for (const int level : {0, 128, 255}) images.push_back(image_of(cv::Mat1b(120, 160, level)));
  for (const Size size : {Size{1, 1}, Size{10, 10}, Size{900, 2}, Size{2, 900}}) {
    images.push_back({{size}, testing::random_bytes(size.height, size.width, 2)});
  }
  for (const Image& image : images)
    EXPECT_TRUE(Detector::built_in().detect(image).empty()) << to_text(image.shape.size);
}

TEST(Detector, GivesTheSameAfterSavingAndOnOneThread) {
  cv::Mat canvas = clutter(3);
  paste_head(canvas, {100, 100}, {96, 112}, {}, 3);
  const std::vector<Face> faces = Detector::built_in().detect(image_of(canvas), {.threshold = -100});
  ASSERT_FALSE(faces.empty());
  const testing::ScratchFolder folder;
  Detector::built_in().save(folder / "faces.fsd");
  EXPECT_LT(std::filesystem::file_size(folder / "faces.fsd"), 1'000'000);
  set_thread_count(1);
  EXPECT_EQ(Detector::load(folder / "faces.fsd").detect(image_of(canvas), {.threshold = -100}), faces);
  set_thread_count(0);
}

TEST(Detector, RefusesAFileWithAnyPartOfTheWrongSize) {
  const Archive sound = archive_from_bytes(Detector::built_in().to_bytes());
  for (const auto& [name, array] : sound.all_arrays()) {
    Archive damaged = sound;
    damaged.put(name, Matrix<double>(1, 17));
    EXPECT_TRUE(refuses<ModelError>([&] { return Detector::from_bytes(archive_to_bytes(damaged)); }, {"detector."}))
        << name;
  }
}

/// A flag twice as wide as high.
Box draw_flag(cv::Mat& canvas, cv::Point corner, int width) {
  const cv::Rect box(corner, cv::Size(width, width / 2));
  canvas(box) = 220;
  cv::circle(canvas, corner + cv::Point(width / 4, width / 4), width / 6, 40, cv::FILLED);
  cv::line(canvas, corner + cv::Point(width / 2, width / 10), box.br() - cv::Point(width / 10, width / 10), 70,
           width / 10);
  return {static_cast<std::size_t>(box.x), static_cast<std::size_t>(box.y), static_cast<std::size_t>(box.width),
          static_cast<std::size_t>(box.height)};
}

TEST(DetectorTraining, LearnsAnyObjectFromBoxes) {
  std::vector<DetectorExample> examples;
  for (int i = 0; i < 3; ++i) {
    cv::Mat canvas = clutter(10 + i);
    const std::vector boxes{draw_flag(canvas, {30, 40}, 60 + 10 * i), draw_flag(canvas, {200, 300}, 120)};
    examples.push_back({{.source = "scene", .content = image_of(canvas)}, boxes});
  }
  const Detector detector = train_detector(examples, {}, {.effort = 0.02});
  cv::Mat canvas = clutter(20);
  const Box flag = draw_flag(canvas, {310, 123}, 90);
  const std::vector<Face> found = detector.detect(image_of(canvas));
  ASSERT_EQ(found.size(), 1);
  EXPECT_FALSE(found[0].eyes);
  for (const auto side : {&Box::x, &Box::y, &Box::width, &Box::height}) EXPECT_NEAR(found[0].box.*side, flag.*side, 8);
}

TEST(DetectorTraining, NamesUnusableBoxes) {
  const auto train_with = [](const std::map<std::string, std::string>& columns) {
    return [columns] {
      const Entry entry{.source = "a.png", .content = image_of(cv::Mat1b(100, 100, 9)), .columns = columns};
      return train_detector(detector_examples({&entry, 1}), {});
    };
  };
  EXPECT_TRUE(refuses<DataError>(train_with({{"x", "1"}, {"y", "1"}}), {"a.png", "part of a box"}));
  EXPECT_TRUE(refuses<DataError>(train_with({{"x", "-1"}, {"y", "1"}, {"w", "9"}, {"h", "9"}}), {"a.png", "'-1'"}));
  EXPECT_TRUE(refuses<DataError>(train_with({{"x", "0"}, {"y", "0"}, {"w", "0.5"}, {"h", "0.5"}}), {"too small"}));
  EXPECT_TRUE(refuses<DataError>(train_with({{"x", "90"}, {"y", "0"}, {"w", "50"}, {"h", "50"}}), {"outside"}));
  EXPECT_TRUE(refuses<DataError>(train_with({{"x", "0"}, {"y", "0"}, {"w", "90"}, {"h", "9"}}), {"long side"}));
}

class DetectorOnPhotos : public testing::RealData {};

TEST_F(DetectorOnPhotos, FindsOneFaceInEveryYalePictureHoweverItIsTurnedOrScaled) {
  std::size_t count = 0;
  for (const auto& file : std::filesystem::directory_iterator(testing::data_folder() / "yalea")) {
    const std::string name = file.path().filename().string();
    if (!name.starts_with("subject")) continue;
    const Image image = read_image(file);
    const std::vector<Face> upright = Detector::built_in().detect(image);
    ASSERT_EQ(upright.size(), 1) << name;
    for (const auto& [angle, scale] : {std::pair(15, 0.7), std::pair(-15, 1.4)}) {
      const Point eye = (*upright[0].eyes)[0];
      const cv::Matx23d turn = cv::getRotationMatrix2D(cv::Point2d(eye.x, eye.y), angle, scale);
      cv::Mat turned;
      cv::warpAffine(as_mat(image), turned, turn, as_mat(image).size());
      const std::vector<Face> faces = Detector::built_in().detect(image_of(turned));
      ASSERT_EQ(faces.size(), 1) << name;
      EXPECT_LT(gap((*faces[0].eyes)[0], eye), 0.1 * gap((*faces[0].eyes)[0], (*faces[0].eyes)[1])) << name;
    }
    ++count;
  }
  EXPECT_GE(count, 165);
}

}  // namespace
}  // namespace facespace
