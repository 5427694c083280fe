#include <map>
#include <span>

#include "facespace/base/parallel.hpp"
#include "facespace/testing/testing.hpp"
#include "targets.hpp"

// Usage: facespace_fuzz --target=NAME [libFuzzer's flags] [files or folders]. scripts/fuzz runs it.
namespace facespace::fuzz {
namespace {

const Target* chosen_target = nullptr;

void start(std::span<char*> arguments) {
  const std::map<std::string, const Target*> targets{{"lists", &kLists},
                                                     {"npy", &kNpy},
                                                     {"landmarks", &kLandmarks},
                                                     {"frames", &kFrames},
                                                     {"opencv", &kOpenCv},
                                                     {"model-bytes", &kModelBytes},
                                                     {"model-content", &kModelContent}};
  set_thread_count(1);
  for (const auto& [name, target] : targets) {
    if (std::ranges::count(arguments, "--target=" + name) == 0) continue;
    chosen_target = target;
    const std::filesystem::path corpus = cache_folder() / "corpus" / name;
    std::filesystem::create_directories(corpus);
    std::size_t number = 0;
    for (const std::string& seed : target->seeds()) write_file(corpus / ("seed" + std::to_string(number++)), seed);
  }
  require(chosen_target != nullptr, "--target=NAME names a target");
}

}  // namespace

const std::filesystem::path& cache_folder() {
  static const std::filesystem::path kFolder = std::filesystem::canonical("/proc/self/exe").parent_path();
  return kFolder;
}

std::filesystem::path scratch(const std::string& name) {
  static const testing::ScratchFolder kFolder;
  return kFolder / name;
}

std::filesystem::path scratch(const std::string& name, std::string_view bytes) {
  write_file(scratch(name), bytes);
  return scratch(name);
}

}  // namespace facespace::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  facespace::fuzz::start({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  facespace::fuzz::attempt([&] { facespace::fuzz::chosen_target->run({bytes, size}); });
  return 0;
}
