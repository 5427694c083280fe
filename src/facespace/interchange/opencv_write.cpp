#include <cfloat>
#include <charconv>
#include <cstring>
#include <format>
#include <numeric>
#include <opencv2/core.hpp>

#include "facespace/base/error.hpp"
#include "facespace/base/parallel.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/interchange/opencv_file.hpp"
#include "facespace/interchange/opencv_text.hpp"
#include "facespace/linalg/transpose.hpp"

namespace facespace {
namespace {

/// cv::FileStorage writes text that is already in quotes as it stands. Left to itself it would lose a name's
/// own quotes, and write a name such as "true" bare.
std::string quoted(const std::string& name, bool xml) {
  constexpr std::size_t kMostBytes = 600;  // Escaped, it stays within OpenCV's 4096.
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (name.size() > kMostBytes || std::ranges::any_of(name, is_control)) {
    throw ModelError(
        std::format("OpenCV cannot store the name '{:.40}', which has a control character or over {} bytes; rename it",
                    name, kMostBytes));
  }
  const std::string_view special = xml ? "\"'<>&" : "\"\\";
  std::string text = "\"";
  for (const char c : name) {
    if (!special.contains(c)) {
      text += c;
    } else {
      text += xml ? std::format("&#x{:x};", static_cast<int>(c)) : std::string{'\\', c};
    }
  }
  return text + '"';
}

/// OpenCV needs a point or an exponent to read a number as real, and short lines.
template <class T>
void append_numbers(std::span<const T> values, OpenCvSyntax syntax, std::string& text) {
  constexpr std::size_t kPerLine = 8;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % kPerLine == 0) text += "\n            ";
    std::array<char, 32> digits{};
    const std::string_view number(digits.data(), std::to_chars(digits.begin(), digits.end(), values[i]).ptr);
    text += number;
    if (std::is_floating_point_v<T> && std::ranges::none_of(number, [](char c) { return c == '.' || c == 'e'; })) {
      text += syntax == OpenCvSyntax::json ? ".0" : ".";
    }
    text += syntax == OpenCvSyntax::xml ? " " : ", ";
  }
}

std::string joined_text(const auto& pieces) {
  std::string text;
  text.reserve(std::transform_reduce(pieces.begin(), pieces.end(), std::size_t{0}, std::plus(), std::ranges::size));
  for (const auto& piece : pieces) text += piece;
  return text;
}

template <class T>
std::string list_text(std::span<const T> values, OpenCvSyntax syntax) {
  constexpr std::size_t kPiece = 1U << 15;
  std::vector<std::string> pieces(2 + (values.size() + kPiece - 1) / kPiece);
  parallel_ranges(values.size(), kPiece, [&](std::size_t begin, std::size_t end) {
    append_numbers(values.subspan(begin, end - begin), syntax, pieces[1 + begin / kPiece]);
  });
  if (syntax != OpenCvSyntax::xml) {
    pieces.front() = "[";
    std::string& last = pieces[pieces.size() - 2];
    last.erase(last.rfind(','));
    pieces.back() = " ]";
  }
  return joined_text(pieces);
}

/// cv::FileStorage prints numbers slowly, so it gets each matrix with a mark in place of its numbers.
class ModelText {
 public:
  explicit ModelText(OpenCvSyntax syntax)
      : syntax_(syntax),
        storage_(std::array{".yml", ".xml", ".json"}.at(std::to_underlying(syntax)),
                 cv::FileStorage::WRITE | cv::FileStorage::MEMORY) {}

  [[nodiscard]] cv::FileStorage& storage() { return storage_; }

  /// `values` must outlive this.
  template <class T>
  void put(const std::string& key, ConstView<T> values) {
    storage_.startWriteStruct(key, cv::FileNode::MAP, "opencv-matrix");
    storage_ << "rows" << static_cast<int>(values.rows()) << "cols" << static_cast<int>(values.cols());
    storage_ << "dt" << (std::is_integral_v<T> ? "i" : sizeof(T) == 4 ? "f" : "d") << "data" << kMark;
    storage_.endWriteStruct();
    lists_.emplace_back([values, syntax = syntax_] {
      return list_text(std::span(values.data(), values.rows() * values.cols()), syntax);
    });
  }

  template <class T>
  void put_rows(const std::string& key, const Matrix<T>& rows) {
    storage_ << key << "[";
    for (std::size_t row = 0; row < rows.rows(); ++row) put<T>("", as_row(rows.row(row)));
    storage_ << "]";
  }

  /// Names come after all matrices, so none is taken for a mark.
  [[nodiscard]] std::string finish() {
    std::vector<std::string> lists(lists_.size());
    Stage stage("Writing", lists.size());
    parallel_for(lists.size(), [&](std::size_t i) {
      lists[i] = lists_[i]();
      stage.advance();
    });
    const std::string outline = storage_.releaseAndGetString();
    std::vector<std::string_view> pieces;
    std::string_view rest = outline;
    const std::size_t quote = syntax_ == OpenCvSyntax::json ? 1 : 0;
    for (const std::string& list : lists) {
      const std::size_t mark = rest.find(kMark);
      pieces.insert(pieces.end(), {rest.substr(0, mark - quote), list});
      rest.remove_prefix(mark + std::strlen(kMark) + quote);
    }
    pieces.push_back(rest);
    return joined_text(pieces);
  }

 private:
  static constexpr const char* kMark = "NUMBERS";

  OpenCvSyntax syntax_;
  cv::FileStorage storage_;
  std::vector<std::function<std::string()>> lists_;
};

template <class T>
ConstView<T> column(const std::vector<T>& values) {
  return {values.data(), values.size(), 1};
}

void write_lbph(ModelText& text, const OpenCvModel& model) {
  cv::FileStorage& storage = text.storage();
  storage << "radius" << static_cast<int>(model.lbp.radius) << "neighbors" << static_cast<int>(model.lbp.neighbors);
  storage << "grid_x" << static_cast<int>(model.lbp.grid.width) << "grid_y" << static_cast<int>(model.lbp.grid.height);
  text.put_rows("histograms", model.histograms);
}

void write_subspace(ModelText& text, const OpenCvModel& model, ConstView<double> axes_as_columns) {
  text.storage() << "num_components" << static_cast<int>(model.axes.rows());
  text.put<double>("mean", as_row(model.mean));
  text.put<double>("eigenvalues",
                   model.kind == OpenCvKind::eigen ? column(model.eigenvalues) : as_row(model.eigenvalues));
  text.put("eigenvectors", axes_as_columns);
  text.put_rows("projections", model.projections);
}

}  // namespace

void write_opencv_model(const OpenCvModel& model, const std::filesystem::path& path) {
  model.validate();
  const std::string extension = format_extension(path);
  const bool xml = extension == ".xml";
  auto columns = Matrix<double>::uninitialized(model.axes.cols(), model.axes.rows());
  transpose<double>(model.axes, columns);
  ModelText text(xml ? OpenCvSyntax::xml : extension == ".json" ? OpenCvSyntax::json : OpenCvSyntax::yaml);
  cv::FileStorage& storage = text.storage();
  storage << kOpenCvWrappers[static_cast<std::size_t>(model.kind)] << "{";
  storage << "threshold" << model.threshold.value_or(DBL_MAX);
  model.kind == OpenCvKind::lbph ? write_lbph(text, model) : write_subspace(text, model, columns);
  text.put("labels", column(model.labels));
  storage << "labelsInfo"
          << "[";
  for (const auto& [label, name] : model.names)
    storage << "{"
            << "label" << label << "value" << quoted(name, xml) << "}";
  storage << "]";
  if (model.numbers_made_up) storage << kNumbersMadeUpKey << 1;
  storage << "}";
  write_opencv_text(path, text.finish());
}

}  // namespace facespace
