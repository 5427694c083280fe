#include <pango/pangofc-fontmap.h>
#include <pango/pangoft2.h>

#include <mutex>
#include <string>

#include "facespace/image/plugin.hpp"

// Text in any script, through Pango and the system's fonts.
namespace facespace {
namespace {

/// The system's fonts, and the one that comes with the library for a system that has none.
FcConfig* find_fonts() {
  FcConfig* fonts = FcConfigCreate();
  const auto configure = [&](const char* xml) {
    FcConfigParseAndLoadFromMemory(fonts, reinterpret_cast<const FcChar8*>(xml), FcTrue);
  };
  // Coloured fonts cannot be drawn as ink.
  configure(R"(<fontconfig><selectfont><rejectfont><pattern><patelt name="color"><bool>true</bool></patelt></pattern>
               </rejectfont></selectfont></fontconfig>)");
  const Owned<FcChar8, FcStrFree> settings(FcConfigGetFilename(fonts, nullptr));
  if (settings) {
    FcConfigParseAndLoad(fonts, nullptr, FcTrue);
  } else {
    configure(R"(<fontconfig><dir>/usr/share/fonts</dir><dir prefix="xdg">fonts</dir>
                 <cachedir prefix="xdg">fontconfig</cachedir></fontconfig>)");
  }
  FcConfigBuildFonts(fonts);
  FcConfigAppFontAddFile(fonts, reinterpret_cast<const FcChar8*>(beside_library("facespace-font.ttf").c_str()));
  if (!settings) FcConfigSetCurrent(fonts);  // Else Pango looks for the settings again, and complains.
  return fonts;
}

PangoContext* make_context() {
  FcConfig* fonts = find_fonts();
  PangoFontMap* map = pango_ft2_font_map_new();
  pango_fc_font_map_set_config(reinterpret_cast<PangoFcFontMap*>(map), fonts);
  return pango_font_map_create_context(map);
}

Matrix<std::uint8_t> ink(std::string_view text, int height, int width) {
  constexpr std::size_t kMostBytes = 1000;
  static std::mutex turns;  // Pango's objects serve one thread at a time.
  const std::scoped_lock lock(turns);
  static PangoContext* const kContext = make_context();
  const Owned<PangoFontDescription, pango_font_description_free> font(pango_font_description_from_string("sans-serif"));
  pango_font_description_set_absolute_size(font.get(), height * PANGO_SCALE);
  const Owned<char, g_free> valid(g_utf8_make_valid(std::string(text.substr(0, kMostBytes)).c_str(), -1));
  const Owned<PangoLayout, g_object_unref> layout(pango_layout_new(kContext));
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  pango_layout_set_width(layout.get(), width * PANGO_SCALE);
  pango_layout_set_text(layout.get(), valid.get(), -1);

  PangoRectangle line{};
  pango_layout_get_pixel_extents(layout.get(), nullptr, &line);
  const int margin = height / 4, above = height / 10;  // Accents and slanted letters reach past the line.
  Matrix<std::uint8_t> result(line.height + 2 * above, line.width + 2 * margin);
  FT_Bitmap bitmap{.rows = static_cast<unsigned>(result.rows()),
                   .width = static_cast<unsigned>(result.cols()),
                   .pitch = static_cast<int>(result.cols()),
                   .buffer = result.data(),
                   .num_grays = 256,
                   .pixel_mode = FT_PIXEL_MODE_GRAY};
  pango_ft2_render_layout(&bitmap, layout.get(), margin - line.x, above - line.y);
  return result;
}

}  // namespace

extern "C" constexpr Lettering kFacespacePlugin{ink};

}  // namespace facespace
