#include "console.hpp"
#include "facespace/base/memory.hpp"
#include "facespace/recognize/synthetic_gallery.hpp"
#include "results.hpp"
#include "verb.hpp"

namespace facespace::cli {
namespace {

class Train final : public Verb {
 public:
  Usage usage() override {
    return {"train",
            "Learn people from labelled images",
            "facespace train faces/ -o people.fsp    # faces/ has a folder for each person\n"
            "facespace train faces/ -o people.fsp --method eigenfaces --components 50\n"
            "facespace train vectors.npy --labels names.txt -o people.fsp",
            {{"IMAGES", &images_, kImagesHelp},
             {"-o,--output", &output_, "The model file to write", Role::model, Need::required, ModelKind::recognizer}},
            {options_of(options_), options_of(views_), options_of(input_), options_of(memory_)},
            std::string(recipe_help())};
  }

  int run() override {
    options_.validate();
    if (!memory_.scratch) memory_.scratch = std::filesystem::absolute(output_).parent_path();
    const MemoryBudget budget(memory_);
    const Recognizer model = train_with_views(read(images_, input_), options_, views_);
    if (model.gallery().people().size() == 1) {
      print_message("Note: All the images are taken as one person, '" + model.gallery().people().front() +
                    "'. For several, give each a folder, or use --label-from if the file names tell who is who");
    }
    save_and_report(model, output_, json);
    return 0;
  }

 private:
  std::vector<std::string> images_;
  std::string output_;
  TrainOptions options_;
  SyntheticOptions views_;
  InputOptions input_;
  MemoryOptions memory_;
};

}  // namespace

void add_train_verb(Verbs& verbs) { verbs.push_back(std::make_unique<Train>()); }

}  // namespace facespace::cli
