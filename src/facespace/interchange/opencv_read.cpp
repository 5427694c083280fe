#include <opencv2/core.hpp>

#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/interchange/opencv_file.hpp"
#include "facespace/interchange/opencv_numbers.hpp"
#include "facespace/interchange/opencv_text.hpp"
#include "facespace/linalg/transpose.hpp"

namespace facespace {
namespace {

void expect(bool sound, std::string_view name) {
  if (!sound) throw ModelError(std::format("'{}' is missing or damaged", name));
}

template <class T>
T number(const cv::FileNode& node, std::string_view name) {
  expect(node.isInt() || (node.isReal() && std::is_floating_point_v<T>), name);
  return static_cast<T>(node.real());
}

std::size_t count(const cv::FileNode& map, const char* key) {
  const int value = number<int>(map[key], key);
  expect(value >= 0, key);
  return static_cast<std::size_t>(value);
}

/// The room comes from the values that are there, never from the size that the file claims. OpenCV 5 writes a
/// list of labels with `sizes` in place of `rows` and `cols`.
template <class T>
Matrix<T> matrix(NumberLists& lists, const cv::FileNode& node, std::string_view name) {
  expect(node.isMap(), name);
  const std::size_t position = count(node, "data");
  if (!node["sizes"].empty()) return lists.take<T>(position, 1);
  const std::size_t rows = count(node, "rows");
  const std::size_t cols = count(node, "cols");
  if (rows * cols == 0) return {};
  Matrix<T> values = lists.take<T>(position, rows);
  expect(values.cols() == cols, name);
  return values;
}

template <class T>
std::vector<T> list(NumberLists& lists, const cv::FileNode& map, const char* key) {
  const Matrix<T> values = matrix<T>(lists, map[key], key);
  expect(values.rows() <= 1 || values.cols() == 1, key);
  return {values.values().begin(), values.values().end()};
}

/// A sequence of matrices, as the rows of one.
template <class T>
Matrix<T> rows(NumberLists& lists, const cv::FileNode& map, const char* key) {
  const cv::FileNode sequence = map[key];
  if (sequence.begin() == sequence.end()) return {};
  expect(sequence.isSeq(), key);
  std::vector<Matrix<T>> parts;
  for (const cv::FileNode& item : sequence) {
    parts.push_back(matrix<T>(lists, item, key));
    expect(parts.back().size() == parts.front().size(), key);
  }
  auto result = Matrix<T>::uninitialized(parts.size(), parts.front().size());
  for (std::size_t row = 0; row < parts.size(); ++row) std::ranges::copy(parts[row].values(), result.row(row).begin());
  return result;
}

std::map<std::int32_t, std::string> names(const cv::FileNode& sequence) {
  std::map<std::int32_t, std::string> result;
  for (const cv::FileNode& item : sequence) {
    expect(item.isMap() && item["value"].isString(), "labelsInfo");
    result[number<std::int32_t>(item["label"], "labelsInfo")] = item["value"].string();
  }
  return result;
}

/// In a flat file only the shape of the eigenvalues tells Eigen from Fisher.
OpenCvKind kind_of(const cv::FileNode& map, bool wrapped) {
  if (!map["histograms"].empty()) return OpenCvKind::lbph;
  if (map["eigenvectors"].empty()) throw ModelError("it holds no Eigen, Fisher or LBPH face recogniser");
  expect(map["eigenvalues"].isMap(), "eigenvalues");
  const bool fisher = wrapped ? map.name() == kOpenCvWrappers[static_cast<std::size_t>(OpenCvKind::fisher)]
                              : count(map["eigenvalues"], "cols") > 1;
  return fisher ? OpenCvKind::fisher : OpenCvKind::eigen;
}

OpenCvModel parse(const std::string& text) {
  NumberLists lists(text);
  // cv::FileStorage keeps sizes in 32 bits, and takes up to 7 bytes for each byte of text.
  if (lists.outline().size() > 1U << 28) throw ModelError("its text outside the matrices is past the limit of 256 MiB");
  const cv::FileStorage storage(lists.outline(), cv::FileStorage::READ | cv::FileStorage::MEMORY);
  expect(storage.root().isMap(), "labels");
  const bool wrapped = storage["labels"].empty();
  const cv::FileNode map = wrapped ? storage.getFirstTopLevelNode() : storage.root();
  expect(map.isMap(), "labels");

  OpenCvModel model{kind_of(map, wrapped)};
  if (!map["threshold"].empty()) model.threshold = number<double>(map["threshold"], "threshold");
  model.labels = list<std::int32_t>(lists, map, "labels");
  model.names = names(map["labelsInfo"]);
  model.numbers_made_up = !map[kNumbersMadeUpKey].empty();
  if (model.kind == OpenCvKind::lbph) {
    model.lbp = {count(map, "radius"), count(map, "neighbors"), {count(map, "grid_x"), count(map, "grid_y")}};
    model.histograms = rows<float>(lists, map, "histograms");
  } else {
    model.mean = list<double>(lists, map, "mean");
    model.eigenvalues = list<double>(lists, map, "eigenvalues");
    const Matrix<double> columns = matrix<double>(lists, map["eigenvectors"], "eigenvectors");
    model.axes = Matrix<double>::uninitialized(columns.cols(), columns.rows());
    transpose<double>(columns, model.axes);
    model.projections = rows<double>(lists, map, "projections");
  }
  model.validate();
  return model;
}

}  // namespace

OpenCvModel read_opencv_model(const std::filesystem::path& path) {
  const Stage stage("reading the OpenCV model");
  const auto damaged = [&](std::string_view reason) {
    return ModelError(path.string(), std::format("cannot be used: {}; train and write it again with OpenCV", reason));
  };
  const std::string text = read_opencv_text(path);
  try {
    return parse(text);
  } catch (const ModelError& error) {
    throw damaged(error.what());
  } catch (const cv::Exception&) {
    throw damaged("its text is malformed");
  } catch (const std::length_error&) {
    throw damaged("its text is malformed");
  }
}

}  // namespace facespace
