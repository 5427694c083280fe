#include "archive_edits.hpp"

#include <array>
#include <cfloat>
#include <cmath>

namespace facespace::fuzz {
namespace {

constexpr std::size_t kEditBytes = 5;

constexpr std::array kOddNumbers = std::to_array<double>(
    {0,   1,     2,   3,   -1,  0.5,  1e-3,  1e-20, 1e-44,   1e-300,  7,        16,       64,        127, 255,
     1e3, 65535, 1e6, 1e8, 3e9, 9e14, -9e14, 2e19,  FLT_MAX, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN});

const std::vector<std::string> kOddWords = split(
    "|0|1|2|3|12|64|256|65535|16777216|4294967296|18446744073709551615|-1|0.5|1e-300|1e300|true|false|1x1|2x2|4x16|"
    "64x1|"
    "1x256|16x16|300x300|eigenfilters|eigenfaces|fisherfaces|lbph|eigenfeatures|nearest|lighting|photos|crops|cosine|"
    "mahalanobis|l1|class-mean|integer|real|boolean|grey|pca:1|pca,lda|haar|tan-triggs|equalize,normalize|\xff|../x",
    '|');

/// What a change is told besides its kind.
struct Edit {
  std::size_t name;
  std::size_t position;
  std::size_t choice;
};

struct Content {
  std::map<std::string, Samples> arrays;
  std::map<std::string, std::vector<std::string>> texts;
};

template <class Map>
auto item_of(Map& map, std::size_t number) {
  return std::next(map.begin(), static_cast<std::ptrdiff_t>(number % map.size()));
}

/// `type` counts uint8, float and double.
Samples with_type(Matrix<double> values, std::size_t type) {
  if (type == 2) return values;
  if (type == 1) return Matrix<float>::copy_of(values.view());
  for (double& value : values.values()) value = value > 0 ? std::min(value, 255.0) : 0;
  return Matrix<std::uint8_t>::copy_of(values.view());
}

std::size_t type_of(const Samples& array) { return array.as<double>() ? 2 : array.as<float>() ? 1 : 0; }

void change_values(Samples& array, const Edit& edit) {
  Matrix<double> values = array.to<double>();
  const double number = kOddNumbers[edit.choice / 4 % kOddNumbers.size()];
  if (values.size() == 0) return;
  const std::size_t first = edit.position % values.size();
  const std::size_t count = edit.choice % 4 == 0 ? 1 : edit.choice % 4 == 1 ? values.cols() : values.size();
  for (std::size_t i = 0; i < count; ++i) {
    double& value = values.data()[(first + i) % values.size()];
    value = edit.choice % 4 == 3 ? value * number : number;
  }
  array = with_type(std::move(values), type_of(array));
}

std::size_t other_length(std::size_t length, std::size_t choice) {
  const auto lengths =
      std::to_array<std::size_t>({0, 1, 2, 3, length + 1, length - (length != 0), length / 2, 2 * length, 9000});
  return lengths[choice % lengths.size()];
}

/// Repeats or drops values. Arrays stay small, so that a large allocation is the library's.
void resize_array(Samples& array, std::size_t rows, std::size_t cols) {
  if (rows * cols > 1U << 20) return;
  const Matrix<double> old = array.to<double>();
  Matrix<double> values(rows, cols);
  for (std::size_t i = 0; i < values.size() && old.size() != 0; ++i) {
    values.data()[i] = old(i / cols % old.rows(), i % cols % old.cols());
  }
  array = with_type(std::move(values), type_of(array));
}

/// Changes one length wherever it occurs under names that begin alike, so that they still fit together.
void resize_together(Content& content, const Edit& edit) {
  const auto [chosen, array] = *item_of(content.arrays, edit.name);
  const std::string prefix = edit.position % 4 < 2 ? "" : chosen.substr(0, chosen.rfind('.'));
  const std::size_t from = edit.position % 2 == 0 ? array.rows() : array.cols();
  const auto changed = [&](std::size_t length) { return length == from ? other_length(from, edit.choice) : length; };
  for (auto& [name, each] : content.arrays) {
    if (name.starts_with(prefix)) resize_array(each, changed(each.rows()), changed(each.cols()));
  }
  for (auto& [name, texts] : content.texts) {
    if (name.starts_with(prefix)) texts.resize(changed(texts.size()));
  }
}

/// Of a setting, only the value changes.
void change_text(std::vector<std::string>& texts, const Edit& edit) {
  if (texts.empty()) return;
  std::string& text = texts[edit.position % texts.size()];
  text = text.substr(0, text.find('=') + 1) + kOddWords[edit.choice % kOddWords.size()];
}

/// The names up to the first dot or the last are alike.
bool in_group(const std::string& name, const std::string& member, std::size_t choice) {
  return name.starts_with(member.substr(0, choice % 2 == 0 ? member.find('.') : member.rfind('.')));
}

void borrow_group(Content& content, const Archive& other, const Edit& edit) {
  const std::string& member = item_of(other.all_arrays(), edit.name)->first;
  for (const auto& [name, array] : other.all_arrays()) {
    if (in_group(name, member, edit.choice)) content.arrays[name] = array;
  }
  for (const auto& [name, texts] : other.all_texts()) {
    if (in_group(name, member, edit.choice)) content.texts[name] = texts;
  }
}

void apply_edit(Content& content, std::size_t kind, const Edit& edit, std::span<const Archive> others) {
  if (content.arrays.empty()) return;
  const std::string name = item_of(content.arrays, edit.name)->first;
  Samples& array = content.arrays[name];
  if (kind <= 3) change_values(array, edit);
  if (kind == 4) resize_array(array, other_length(array.rows(), edit.choice), array.cols());
  if (kind == 5) resize_array(array, array.rows(), other_length(array.cols(), edit.choice));
  if (kind == 6) resize_together(content, edit);
  if (kind == 7) array = with_type(array.to<double>(), edit.choice % 3);
  if (kind == 8) content.arrays.erase(name);
  if (kind == 9)
    std::erase_if(content.arrays, [&](const auto& item) { return in_group(item.first, name, edit.choice); });
  if (kind == 10) borrow_group(content, others[edit.position % others.size()], edit);
  if (content.texts.empty()) return;
  std::vector<std::string>& texts = item_of(content.texts, edit.name)->second;
  if (kind == 11) texts.resize(other_length(texts.size(), edit.choice));
  if (kind >= 12) change_text(texts, edit);
}

}  // namespace

Archive edited(const Archive& archive, std::string_view script, std::span<const Archive> others) {
  Content content{archive.all_arrays(), archive.all_texts()};
  for (; script.size() >= kEditBytes; script.remove_prefix(kEditBytes)) {
    const auto byte = [&](std::size_t i) -> std::size_t { return static_cast<std::uint8_t>(script[i]); };
    apply_edit(content, byte(0) % 16, {byte(1), byte(2) + 256 * byte(3), byte(4)}, others);
  }
  Archive result;
  for (const auto& [name, array] : content.arrays) result.put(name, array);
  for (const auto& [name, texts] : content.texts) result.put_texts(name, texts);
  return result;
}

}  // namespace facespace::fuzz
