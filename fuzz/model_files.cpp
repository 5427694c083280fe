#include "facespace/store/model_file.hpp"

#include "archive_edits.hpp"
#include "targets.hpp"
#include "toy_models.hpp"

// Model files: their raw bytes, and well-formed files whose arrays and texts have been changed.
namespace facespace::fuzz {
namespace {

void run_model_bytes(std::string_view input) {
  attempt([&] { return archive_from_bytes(input); });
  toy_models().front().use(scratch("model", input), input.empty() ? 0 : static_cast<std::uint8_t>(input.back()));
}

const std::vector<Archive>& toy_archives() {
  static const std::vector<Archive> kArchives = [] {
    std::vector<Archive> archives;
    for (const ToyModel& model : toy_models()) archives.push_back(load_archive(model.file()));
    return archives;
  }();
  return kArchives;
}

/// An input is a model's number, the number of a use, and changes.
std::vector<std::string> model_content_seeds() {
  std::vector<std::string> seeds;
  for (std::size_t number = 0; number < toy_archives().size(); ++number) {
    const auto model = static_cast<char>(number);
    seeds.push_back({model, 0});
    for (const char kind : {0, 12}) seeds.push_back({model, kind, kind, model, 0, 0, 4});
  }
  return seeds;
}

void run_model_content(std::string_view input) {
  if (input.size() < 2) return;
  const std::size_t model = static_cast<std::uint8_t>(input[0]) % toy_models().size();
  const Archive archive = edited(toy_archives()[model], input.substr(2), toy_archives());
  toy_models()[model].use(scratch("model", archive_to_bytes(archive)), static_cast<std::uint8_t>(input[1]));
}

}  // namespace

const Target kModelBytes{[] { return std::vector{read_file(toy_models().front().file())}; }, run_model_bytes};
const Target kModelContent{model_content_seeds, run_model_content};

}  // namespace facespace::fuzz
