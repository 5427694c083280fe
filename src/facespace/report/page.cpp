#include "facespace/report/page.hpp"

#include <algorithm>
#include <cstdint>
#include <mustache.hpp>
#include <stdexcept>

#include "facespace/base/files.hpp"
#include "facespace/base/output_kind.hpp"
#include "facespace/base/text_table.hpp"
#include "facespace/base/version.hpp"
#include "facespace/image/convert.hpp"
#include "facespace/image/encode.hpp"
#include "facespace/recognize/inspect.hpp"
#include "facespace/report/templates.hpp"

namespace facespace::report {
namespace {

namespace mustache = kainjow::mustache;

constexpr std::size_t kThumbnailSide = 64;
constexpr std::size_t kLongestLabel = 200;

mustache::data data_of(const Fields& fields) {
  mustache::data object;
  for (const Field& field : fields) {
    if (const auto* text = std::get_if<std::string>(&field.value)) {
      object.set(field.name, printable(*text, true));
    } else if (const auto* flag = std::get_if<bool>(&field.value)) {
      object.set(field.name, *flag);
    } else {
      mustache::data list(mustache::data::type::list);
      for (const Fields& item : std::get<std::vector<Fields>>(field.value)) list.push_back(data_of(item));
      object.set(field.name, list);
    }
  }
  return object;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view part = bytes.substr(first, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < part.size(); ++i) bits |= static_cast<std::uint8_t>(part[i]) << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i) text += i <= part.size() ? kDigits[(bits >> (18 - 6 * i)) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string render(std::string_view name, const Fields& fields) {
  mustache::mustache form{template_files().at(name)};
  std::string text = form.render(data_of(fields));
  if (!form.is_valid()) throw std::logic_error(std::string(name) + ": " + form.error_message());
  return text;
}

std::vector<Fields> text_items(std::span<const std::string> texts) {
  std::vector<Fields> items;
  for (const std::string& text : texts) items.push_back({{"text", text}});
  return items;
}

std::string table_html(std::span<const std::vector<std::string>> rows) {
  if (rows.empty()) return {};
  std::vector<Fields> body;
  for (const std::vector<std::string>& row : rows.subspan(1)) {
    body.push_back({{"heading", row.front()}, {"cells", text_items(std::span(row).subspan(1))}});
  }
  return render("table.html", {{"headings", text_items(rows.front())}, {"rows", std::move(body)}});
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string short_label(std::string_view label) { return shortened(label, kLongestLabel); }
std::string short_path(std::string_view path) { return shortened(path, 2 * kLongestLabel); }
std::string short_file_name(std::string_view path) { return short_label(path.substr(path.rfind('/') + 1)); }

std::string picture_address(const Image& picture, std::size_t longest_side) {
  const Size size = picture.shape.size;
  const std::size_t longest = std::max({size.width, size.height, longest_side});
  const auto reduced = [&](std::size_t side) { return std::max<std::size_t>(side * longest_side / longest, 1); };
  const Shape shape{{reduced(size.width), reduced(size.height)}, picture.shape.channels};
  return "data:image/png;base64," + base64(encode_png(conform(picture, shape)));
}

void Page::add_section(std::string id, std::string heading, std::string html) {
  if (html.empty()) return;
  sections_.push_back({{"id", std::move(id)}, {"heading", std::move(heading)}, {"html", std::move(html)}});
}

std::string Page::thumbnail(SamplesView crops, std::size_t row, const Layout& layout, const TrainOptions& options) {
  if (!layout.shape) return {};
  if (!thumbnails_.contains(row)) {
    const Image crop = as_image(crops.middle_rows(row, 1), *layout.shape);
    thumbnails_[row] = picture_address(as_shown(crop, options), kThumbnailSide);
  }
  return "thumbnail t" + std::to_string(row);
}

std::string Page::html() const {
  std::vector<Fields> thumbnails;
  thumbnails.reserve(thumbnails_.size());
  for (const auto& [key, address] : thumbnails_)
    thumbnails.push_back({{"key", std::to_string(key)}, {"address", address}});
  return render("page.html", {{"title", title_},
                              {"lead", lead_},
                              {"version", std::string(version())},
                              {"style", template_files().at("page.css")},
                              {"script", template_files().at("page.js")},
                              {"thumbnails", std::move(thumbnails)},
                              {"sections", sections_}});
}

void write_page(const std::filesystem::path& path, std::string_view html) {
  check_replaceable(path, kPageFile);
  PendingFile file(path, PendingFile::Access::owner_only);
  file.append(html);
  file.commit();
}

}  // namespace facespace::report
