#include "facespace/recognize/named_rows.hpp"

#include <algorithm>
#include <format>

#include "facespace/base/error.hpp"
#include "facespace/base/names.hpp"
#include "facespace/recognize/image_keys.hpp"
#include "facespace/shape/synthetic.hpp"

namespace facespace {
namespace {

namespace fs = std::filesystem;
using RowList = std::vector<std::size_t>;

template <class Test>
RowList rows_where(const Gallery& gallery, Test test) {
  RowList rows;
  for (std::size_t row = 0; row < gallery.size(); ++row) {
    if (test(gallery.records()[row], row)) rows.push_back(row);
  }
  return rows;
}

fs::path resolved_path(const std::string& path) {
  std::error_code unusable;
  return fs::weakly_canonical(fs::absolute(path, unusable), unusable);
}

RowList rows_at_path(const Gallery& gallery, const std::string& name) {
  const std::string file_name = fs::path(name).filename();
  const fs::path wanted = resolved_path(name);
  return rows_where(gallery, [&](const Record& record, std::size_t /*row*/) {
    if (name.ends_with(record.source) && name == record.label + ":" + record.source) return true;
    if (record.source == name) return true;
    return !wanted.empty() && record.source.ends_with(file_name) && resolved_path(record.source) == wanted;
  });
}

RowList rows_with_picture(const Model& model, const fs::path& file) {
  const Dataset decoded = model.decode(std::array{Entry{.source = file, .content = file}});
  if (decoded.entries.empty() || !model.gallery.has_crops()) return {};
  const std::uint64_t wanted = content_keys(decoded.samples).front();
  const std::vector<std::uint64_t> keys = content_keys(model.gallery.crops());
  return rows_where(model.gallery, [&](const Record& /*record*/, std::size_t row) { return keys[row] == wanted; });
}

/// Sources are stored as they were typed, so either path may be the longer.
RowList rows_with_path_ending(const Gallery& gallery, const std::string& name) {
  const auto spelling = [](const std::string& path) { return "/" + fs::path(path).lexically_normal().string(); };
  const std::string file_name = fs::path(name).filename();
  const std::string wanted = spelling(name);
  return rows_where(gallery, [&](const Record& record, std::size_t /*row*/) {
    if (file_name.empty() || !record.source.ends_with(file_name)) return false;
    const std::string own = spelling(record.source);
    return own.ends_with(wanted) || (record.source != file_name && wanted.ends_with(own));
  });
}

RowList rows_of_image(const Model& model, const std::string& name) {
  const Gallery& gallery = model.gallery;
  const auto is_ambiguous = [&](const RowList& rows) {
    return !rows.empty() && gallery.person_of_row()[rows.front()] != gallery.person_of_row()[rows.back()];
  };
  RowList rows = rows_at_path(gallery, name);
  if (rows.empty()) {
    std::error_code absent;
    rows = fs::is_regular_file(name, absent) ? rows_with_picture(model, name) : rows_with_path_ending(gallery, name);
  }
  if (rows.empty()) {
    // Also for a person's folder, given in place of their label.
    const std::optional<std::string> meant =
        nearest_name((fs::path(name) / "").parent_path().filename().string(), gallery.people());
    throw DataError(
        std::format("'{}' is neither a person nor an image in the model; {}`facespace info` lists the people", name,
                    meant ? "did you mean '" + *meant + "'? " : ""));
  }
  if (is_ambiguous(rows)) {
    const Record& first = gallery.records()[rows.front()];
    const Record& last = gallery.records()[rows.back()];
    throw DataError(std::format("'{}' fits images of several people; name one, such as '{}:{}' or '{}:{}'", name,
                                first.label, first.source, last.label, last.source));
  }
  if (rows.size() > 1 && name.ends_with(']')) {
    throw DataError(
        std::format("'{}' is a row of several arrays of that name, as after a merge; remove it before "
                    "merging, or remove the person",
                    name));
  }
  return rows;
}

RowList views_made_from(const Gallery& gallery, std::size_t origin) {
  const std::size_t person = gallery.person_of_row()[origin];
  RowList rows;
  for (std::size_t row = gallery.starts()[person]; row < gallery.starts()[person + 1]; ++row) {
    if (origin_of_view(gallery.records()[row].source) == gallery.records()[origin].source) rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<bool> named_rows(const Model& model, std::span<const std::string> names) {
  std::vector<bool> named(model.gallery.size());
  for (const std::string& name : names) {
    if (const std::optional<std::size_t> person = model.gallery.find(name)) {
      const std::span<const std::size_t> starts = model.gallery.starts();
      for (std::size_t row = starts[*person]; row < starts[*person + 1]; ++row) named[row] = true;
    } else {
      for (const std::size_t row : rows_of_image(model, name)) {
        named[row] = true;
        for (const std::size_t view : views_made_from(model.gallery, row)) named[view] = true;
      }
    }
  }
  return named;
}

}  // namespace facespace
