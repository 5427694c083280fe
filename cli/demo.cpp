#include "facespace/demo/demo.hpp"

#include <format>

#include "console.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class RunDemo final : public Verb {
 public:
  Usage usage() override {
    return {"demo",
            "Render made-up faces, learn them, identify unseen views and write a report",
            "facespace demo -o facespace-demo",
            {{"-o,--output", &folder_, "The folder to write [facespace-demo]", Role::folder, Need::optional}}};
  }

  int run() override {
    const Demo demo = run_demo(folder_);
    print_answers(demo.answers, json);
    if (json) {
      print_paragraphs(demo.summary);
      return 0;
    }
    print_text("\n" + demo.summary + "\n\n");
    std::vector<TableRow> rows;
    for (const DemoFile& file : demo.files) rows.push_back({file.path, file.content});
    print_table(rows);
    print_text(std::format("\nTry: facespace identify {0}/people.fsp {0}/strangers\n", folder_));
    return 0;
  }

 private:
  std::string folder_ = "facespace-demo";
};

}  // namespace

void add_demo_verb(Verbs& verbs) { verbs.push_back(std::make_unique<RunDemo>()); }

}  // namespace facespace::cli
