#include "facespace/report/templates.hpp"

namespace facespace::report {
namespace {

template <std::size_t N>
std::string embedded_text(const unsigned char (&bytes)[N]) {
  return {bytes, bytes + N};
}

}  // namespace

const std::map<std::string_view, std::string>& template_files() {
  // clang-format off
  static const std::map<std::string_view, std::string> kFiles{
    {"face_space.html", embedded_text({
      #embed "templates/face_space.html"
    })},
    {"figure.html", embedded_text({
      #embed "templates/figure.html"
    })},
    {"figures.html", embedded_text({
      #embed "templates/figures.html"
    })},
    {"fits.html", embedded_text({
      #embed "templates/fits.html"
    })},
    {"misses.html", embedded_text({
      #embed "templates/misses.html"
    })},
    {"modes.html", embedded_text({
      #embed "templates/modes.html"
    })},
    {"page.css", embedded_text({
      #embed "templates/page.css"
    })},
    {"page.html", embedded_text({
      #embed "templates/page.html"
    })},
    {"page.js", embedded_text({
      #embed "templates/page.js"
    })},
    {"pairs.html", embedded_text({
      #embed "templates/pairs.html"
    })},
    {"plot.svg", embedded_text({
      #embed "templates/plot.svg"
    })},
    {"relief.html", embedded_text({
      #embed "templates/relief.html"
    })},
    {"results.html", embedded_text({
      #embed "templates/results.html"
    })},
    {"slider.html", embedded_text({
      #embed "templates/slider.html"
    })},
    {"strips.html", embedded_text({
      #embed "templates/strips.html"
    })},
    {"table.html", embedded_text({
      #embed "templates/table.html"
    })},
    {"wide_figure.html", embedded_text({
      #embed "templates/wide_figure.html"
    })},
  };
  // clang-format on
  return kFiles;
}

}  // namespace facespace::report
