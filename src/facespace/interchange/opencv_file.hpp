#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "facespace/base/matrix.hpp"
#include "facespace/features/lbp.hpp"

namespace facespace {

enum class OpenCvKind { eigen, fisher, lbph };

/// The content of a model file of OpenCV's face recognisers: N images, K axes, D pixels.
struct OpenCvModel {
  OpenCvKind kind = OpenCvKind::eigen;
  /// A match needs a distance below it. Unset if the file has none, which is written as the largest double.
  std::optional<double> threshold;
  std::vector<std::int32_t> labels;           ///< N.
  std::map<std::int32_t, std::string> names;  ///< OpenCV's labelsInfo.
  /// The labels only stand in for the names. It has a key of its own, which OpenCV passes over.
  bool numbers_made_up = false;

  // Eigen and Fisher.
  std::vector<double> mean;         ///< D.
  std::vector<double> eigenvalues;  ///< K. OpenCV divides Eigen's covariance by N.
  Matrix<double> axes;              ///< K x D: the transpose of OpenCV's eigenvectors.
  Matrix<double> projections;       ///< N x K.

  // LBPH.
  LbpOptions lbp;
  Matrix<float> histograms;  ///< N x lbp.bins() shares.

  /// Throws ModelError unless there is an image, the sizes agree and every value is usable.
  void validate() const;
};

/// Reads YAML, XML or JSON, with or without gzip and Base64, wrapped or flat, whatever the file's name. The result is
/// valid. Throws FileError and ModelError.
[[nodiscard]] OpenCvModel read_opencv_model(const std::filesystem::path& path);

/// Writes XML for a name in .xml, JSON for .json and else YAML, gzipped if .gz follows. Replaces the file
/// in one step, readable by its owner only. Throws FileError, and ModelError if the model is not valid.
void write_opencv_model(const OpenCvModel& model, const std::filesystem::path& path);

}  // namespace facespace
