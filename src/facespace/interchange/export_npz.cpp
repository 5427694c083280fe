#include <fcntl.h>
#include <minizip/zip.h>

#include <cstdio>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/files.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/base/progress.hpp"
#include "facespace/interchange/export.hpp"
#include "facespace/interchange/integer_text.hpp"
#include "facespace/recognize/subspaces/encoder.hpp"
#include "facespace/store/npy.hpp"

namespace facespace {
namespace {

using Dimensions = std::vector<std::size_t>;

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// Text that is not UTF-8 gets one code point for each byte, as Python's os.fsdecode gives them.
std::u32string code_points(const std::string& text) {
  try {
    return std::filesystem::path(text).u32string();
  } catch (const std::filesystem::filesystem_error&) {
    std::u32string points;
    for (const unsigned char byte : text) points += static_cast<char32_t>(byte < 0x80 ? byte : 0xDC00 + byte);
    return points;
  }
}

/// A pending file has no name, so minizip gets its descriptor in place of one.
zipFile zip_into(const PendingFile& file) {
  zlib_filefunc64_def calls{};
  fill_fopen64_filefunc(&calls);
  calls.zopen64_file = [](void*, const void* pending, int) -> void* {
    return fdopen(fcntl(static_cast<const PendingFile*>(pending)->descriptor(), F_DUPFD_CLOEXEC, 0), "wb");
  };
  return zipOpen2_64(&file, APPEND_STATUS_CREATE, nullptr, &calls);
}

/// A ZIP archive whose first member is an array.
bool is_npz(std::string_view start, const std::filesystem::path& /*file*/) {
  return start.starts_with("PK\3\4") && start.contains(".npy");
}

class NpzWriter {
 public:
  explicit NpzWriter(const std::filesystem::path& path)
      : target_(path), file_(path, PendingFile::Access::owner_only), zip_(zip_into(file_)) {
    check_replaceable(path, {"a .npz file", is_npz});
    check(zip_ ? ZIP_OK : ZIP_ERRNO);
  }

  void put(const std::string& name, SamplesView values, const Dimensions& shape = {}) {
    put_file(name, to_npy(values, shape));
  }
  void put_numbers(const std::string& name, std::span<const double> values) {
    put(name, as_row(values), {values.size()});
  }
  void put_integers(const std::string& name, std::span<const std::int64_t> values) {
    put_file(name, npy_header("i8", Dimensions{values.size()}).append(bytes_of(values)));
  }
  void put_texts(const std::string& name, std::span<const std::string> texts, const Dimensions& shape) {
    std::vector<std::u32string> wide;
    std::size_t longest = 1;
    for (const std::string& text : texts) longest = std::max(longest, wide.emplace_back(code_points(text)).size());
    std::string bytes = npy_header(std::format("U{}", longest), shape);
    for (std::u32string& text : wide) {
      text.resize(longest);
      bytes += bytes_of<char32_t>(text);
    }
    put_file(name, bytes);
  }
  void put_text(const std::string& name, const std::string& text) { put_texts(name, {&text, 1}, {}); }

  void commit() {
    check(zipClose(zip_.release(), nullptr));
    file_.flush();
    file_.commit();
  }

 private:
  struct Close {
    void operator()(zipFile zip) const { zipClose(zip, nullptr); }
  };

  void check(int status) const {
    if (status != ZIP_OK) throw FileError(target_.string(), "cannot be written; see whether the disk is full");
  }

  void put_file(const std::string& name, std::string_view bytes) {
    constexpr std::size_t kPiece = std::size_t{1} << 24;
    const zip_fileinfo info{.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    check(zipOpenNewFileInZip64(zip_.get(), (name + ".npy").c_str(), &info, nullptr, 0, nullptr, 0, nullptr, 0, 0,
                                bytes.size() >= UINT32_MAX ? 1 : 0));
    for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
      check(zipWriteInFileInZip(zip_.get(), &bytes[at], std::min(kPiece, bytes.size() - at)));
      check_cancelled();
    }
    check(zipCloseFileInZip(zip_.get()));
  }

  std::filesystem::path target_;
  PendingFile file_;
  std::unique_ptr<void, Close> zip_;
};

/// Of one sample: height, width and any colours, or else its length.
Dimensions dimensions_of(const Layout& layout) {
  if (!layout.shape) return {layout.values};
  Dimensions dimensions{layout.shape->size.height, layout.shape->size.width};
  if (layout.shape->channels != 1) dimensions.push_back(layout.shape->channels);
  return dimensions;
}

/// Returns whether the method learned anything.
bool put_basis(NpzWriter& npz, const Model& model) {
  if (const auto* encoder = dynamic_cast<const SubspaceEncoder*>(model.encoder.get())) {
    const SubspaceEncoder::Parts& parts = encoder->parts();
    npz.put_text("metric", to_text(parts.metric));
    if (!parts.subspace) return false;
    npz.put_numbers("mean", parts.subspace->mean());
    npz.put("components", parts.subspace->basis());
    npz.put_numbers("eigenvalues", parts.subspace->eigenvalues());
    if (!parts.scales.empty()) npz.put_numbers("scales", parts.scales);
    return true;
  }
  Archive learned;
  model.encoder->save(learned);
  for (const auto& [name, values] : learned.all_arrays()) npz.put(name, values);
  return !learned.all_arrays().empty();
}

void put_gallery(NpzWriter& npz, const Model& model) {
  const Gallery& gallery = model.gallery;
  std::vector<std::string> labels;
  std::vector<std::int64_t> numbers;
  std::vector<std::string> sources;
  for (const std::size_t row : gallery.rows_by_arrival()) {
    labels.push_back(gallery.records()[row].label);
    sources.push_back(gallery.records()[row].source);
    if (const auto number = integer_in<std::int64_t>(labels.back())) numbers.push_back(*number);
  }
  if (gallery.label_kind() == LabelKind::integer && numbers.size() == labels.size()) {
    npz.put_integers("labels", numbers);
  } else {
    npz.put_texts("labels", labels, {labels.size()});
  }
  npz.put_texts("sources", sources, {sources.size()});
  npz.put("vectors", gallery.in_arrival_order(model.vectors));
  if (!gallery.has_crops()) return;
  Dimensions shape = dimensions_of(gallery.layout());
  shape.insert(shape.begin(), gallery.size());
  npz.put("crops", gallery.in_arrival_order(gallery.crops()), shape);
}

}  // namespace

void write_npz(const Model& model, const std::filesystem::path& path, bool basis_only) {
  NpzWriter npz(path);
  const std::string method = to_text(*model.options.method);
  npz.put_text("method", method);
  npz.put_text("preprocess", to_text(model.options.preprocess));
  const Dimensions shape = dimensions_of(model.feature_layout);
  npz.put_integers("shape", std::vector<std::int64_t>(shape.begin(), shape.end()));
  if (!put_basis(npz, model) && basis_only) {
    throw ModelError(std::format("this {} model has no basis, only its gallery; leave out basis-only", method));
  }
  if (!basis_only) put_gallery(npz, model);
  npz.commit();
}

}  // namespace facespace
